// Preloaded before warpemu's driver, this answers as NVIDIA's does for a primary context that was reset.
extern "C" int cuCtxGetCurrent(void** context);

extern "C" [[gnu::visibility("default")]] int cuCtxGetDevice(int* device) {
  constexpr int invalid_context = 201;
  void* context = nullptr;
  *device = 0;
  return cuCtxGetCurrent(&context) == 0 && context != nullptr ? 0 : invalid_context;
}
