// nvcc: -lcuda
// What each kind of memory allows, and the checks of copies, pools and advice.
#include "rules.cuh"

// As CUDA 12 declares it.
#undef cuMemAdvise
extern "C" CUresult cuMemAdvise(CUdeviceptr, size_t, CUmem_advise, CUdevice);

CUdeviceptr address;
size_t bytes;
alignas(4096) char pages[4 * 4096];

CUdeviceptr make(int kind) {
  void* pointer = pages;
  if (kind == 0) MUST(cuMemAlloc(&address, 4096));
  if (kind == 1) MUST(cuMemAllocManaged(&address, 4096, CU_MEM_ATTACH_GLOBAL));
  if (kind == 2) MUST(cuMemAllocAsync(&address, 4096, stream));
  if (kind == 3) MUST(cuModuleGetGlobal(&address, nullptr, module, "variable"));
  if (kind == 4) MUST(cuMemAllocHost(&pointer, 4096));
  if (kind == 5) cuMemHostRegister(pages, 4096, 0);
  if (kind == 6) pointer = pages + 8192;
  return kind < 4 ? address : CUdeviceptr(pointer);
}

template <class Call>
void for_each_kind(const char* what, Call call) {
  printf("%s:", what);
  for (int kind = 0; kind < 7; ++kind) printf(" %d", call(make(kind)));
  printf("\n");
}

#define EACH(...) for_each_kind(#__VA_ARGS__, [&](CUdeviceptr p) { return __VA_ARGS__; })

int attribute(CUpointer_attribute which, CUdeviceptr pointer) {
  long long value = 0;
  const CUresult status = cuPointerGetAttribute(&value, which, pointer);
  return status != CUDA_SUCCESS ? -status : value > 9999 ? 9999 : int(value);
}

void kinds() {
  set_up();
  unsigned flags = 1;
  CUdeviceptr result;
  puts("device, managed, pooled, variable, pinned, registered, pageable");
  EACH(cuMemFree(p));
  EACH(cuMemFreeAsync(p, stream));
  EACH(cuMemFreeHost((void*)p));
  EACH(cuMemHostUnregister((void*)p));
  EACH(cuMemHostUnregister((char*)p + 1));
  EACH(cuMemHostGetDevicePointer(&result, (void*)p, 0));
  EACH(cuMemHostGetFlags(&flags, (void*)p) ? -1 : flags);
  EACH(cuMemGetAddressRange(&result, &bytes, p));
  EACH(cuMemsetD8(p, 0, 4));
  EACH(cuStreamWriteValue32(stream, p, 0, 0));
  EACH(cuStreamAttachMemAsync(stream, p, 0, CU_MEM_ATTACH_GLOBAL));
  EACH(cuPointerSetAttribute(&(flags = 0), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_CONTEXT, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_HOST_POINTER, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_IS_MANAGED, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_MAPPED, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, p));
  EACH(attribute(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, p));
  EACH(cuMemHostRegister((void*)p, 4, 0));
}

void allocations() {
  set_up();
  void* pointer;
  SHOW(cuMemAlloc(&address, 0));
  SHOW(cuMemAlloc(&address, ~size_t{0}));
  SHOW(cuMemAllocHost(&pointer, 0));
  SHOW(cuMemAllocManaged(&address, 4, CU_MEM_ATTACH_SINGLE));
  SHOW(cuMemAllocAsync(&address, 0, stream));
  SHOW(cuMemAllocAsync(&address, size_t{1} << 50, stream));
  SHOW(cuMemAllocPitch(&address, &bytes, 0, 4, 4));
  SHOW(cuMemAllocPitch(&address, &bytes, 4, 4, 2));
  SHOW(cuMemAllocPitch(&address, &bytes, size_t{1} << 31, 1, 4));
  SHOW(cuMemGetInfo(nullptr, nullptr));
  SHOW(cuMemHostRegister(pages, 0, 0));
  SHOW(cuMemHostRegister(pages + 100, 100, 0));
  SHOW(cuMemHostRegister(pages + 300, 100, 0));
  SHOW(cuMemHostRegister(pages, 8192, 0));
}

CUresult copy_rows(size_t width, size_t height, size_t pitch, size_t x = 0) {
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcHost = pages, copy.dstDevice = memory;
  copy.srcPitch = copy.dstPitch = pitch, copy.dstXInBytes = x;
  copy.WidthInBytes = width, copy.Height = height;
  return cuMemcpy2D(&copy);
}

CUresult copy_box(size_t width, size_t pitch, size_t x = 0) {
  CUDA_MEMCPY3D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcHost = pages, copy.dstDevice = memory;
  copy.srcPitch = copy.dstPitch = pitch, copy.dstXInBytes = x;
  copy.WidthInBytes = width, copy.Height = copy.Depth = 1;
  return cuMemcpy3D(&copy);
}

CUresult copy_batch(size_t count, int order, size_t hint_count, size_t first, size_t size = 4) {
  CUdeviceptr to = memory, from = memory + 8;
  CUmemcpyAttributes hints = {CUmemcpySrcAccessOrder(order)};
  return cuMemcpyBatchAsync(&to, &from, &size, count, &hints, &first, hint_count, stream);
}

void copies() {
  set_up();
  SHOW(copy_rows(16, 2, 0));
  SHOW(copy_rows(16, 2, 8));
  SHOW(copy_rows(16, 1, 8));
  SHOW(copy_rows(16, 2, 16, 8));
  SHOW(copy_rows(16, 1, 16, 8));
  SHOW(copy_rows(0, 2, 8));
  SHOW(copy_box(16, 0));
  SHOW(copy_box(16, 8));
  SHOW(copy_box(16, 16, 8));
  SHOW(cuMemsetD16(memory + 1, 0, 1));
  SHOW(cuMemsetD32(memory + 2, 0, 0));
  SHOW(cuMemsetD2D32(memory, 18, 0, 4, 2));
  SHOW(cuMemsetD2D32(memory, 2, 0, 4, 1));
  SHOW(copy_batch(1, 1, 1, 0));
  SHOW(copy_batch(0, 1, 1, 0));
  SHOW(copy_batch(1, 0, 1, 0));
  SHOW(copy_batch(1, 4, 1, 0));
  SHOW(copy_batch(1, 1, 0, 0));
  SHOW(copy_batch(1, 1, 1, 1));
  SHOW(copy_batch(1, 1, 1, 0, 0));
}

void pools_and_advice() {
  set_up();
  CUmemoryPool pool;
  CUmemPoolProps properties = {
      CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 99}};
  cuuint64_t count = 1;
  SHOW(cuMemPoolCreate(&pool, &properties));
  SHOW(cuDeviceGetDefaultMemPool(&pool, 99));
  SHOW(cuDeviceGetMemPool(&pool, 99));
  properties.location.id = 0;
  properties.maxSize = 1 << 20;
  MUST(cuMemPoolCreate(&pool, &properties));
  SHOW(cuDeviceSetMemPool(99, pool));
  SHOW(cuMemAllocFromPoolAsync(&address, 2 << 20, pool, stream));
  SHOW(cuMemAllocFromPoolAsync(&address, 30 << 20, pool, stream));
  SHOW(cuMemAllocFromPoolAsync(&address, 1 << 20, pool, stream));
  SHOW(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &count));
  const CUmemAccessDesc reading = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
  SHOW(cuMemPoolSetAccess(pool, &reading, 1));
  SHOW(cuMemPoolDestroy(nullptr));
  const CUdeviceptr managed = make(1);
  const CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE}, absent = {CU_MEM_LOCATION_TYPE_DEVICE, 99};
  SHOW(cuMemPrefetchAsync_v2(managed, 0, device, 0, stream));
  SHOW(cuMemPrefetchAsync_v2(managed, 4, absent, 0, stream));
  SHOW(cuMemPrefetchAsync_v2(managed, 4, {}, 0, stream));
  SHOW(cuMemAdvise_v2(managed, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, absent));
  SHOW(cuMemAdvise_v2(managed, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, {}));
  SHOW(cuMemAdvise_v2(managed, 4, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, absent));
  SHOW(cuMemAdvise_v2(managed, 4, CU_MEM_ADVISE_SET_ACCESSED_BY, absent));
  SHOW(cuMemAdvise_v2(managed, 4, CU_MEM_ADVISE_SET_ACCESSED_BY, {CU_MEM_LOCATION_TYPE_HOST_NUMA}));

  SHOW(cuMemAdvise(managed, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, 99));
  SHOW(cuMemAdvise(managed, 4, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 99));
  SHOW(cuMemAdvise(managed, 4, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, 99));
  SHOW(cuMemAdvise(managed, 4, CU_MEM_ADVISE_SET_ACCESSED_BY, 99));
  SHOW(cuStreamAttachMemAsync(nullptr, managed, 0, CU_MEM_ATTACH_SINGLE));
  SHOW(cuStreamAttachMemAsync(stream, managed, 4, CU_MEM_ATTACH_SINGLE));
}

int main() { return run_parts({PART(kinds), PART(allocations), PART(copies), PART(pools_and_advice)}); }
