// nvcc: -lcuda
// The Runtime and Driver APIs share contexts, memory and kernels; what the runtime says of pointers and kernels.
#include <cstdio>

#include <cuda.h>

#include "show.cuh"

__managed__ int shared_count = 3;
__device__ int counter = 10;
extern "C" __global__ void add(char tag, int* cell, int amount) { *cell += amount + counter++; }

const char* const ptx = R"(.version 8.0
.target sm_75
.address_size 64
.global .u32 result = 5;
.entry put(.param .u32 value) {
  .reg .u32 r;
  ld.param.u32 r, [value];
  st.global.u32 [result], r;
  ret;
})";

void describe(const char* what, const void* pointer) {
  cudaPointerAttributes seen;
  CK(cudaPointerGetAttributes(&seen, pointer));
  printf("%s: type %d, device %d, on the device %d, on the host %d\n", what, seen.type, seen.device,
         seen.devicePointer && seen.devicePointer == pointer, seen.hostPointer && seen.hostPointer == pointer);
}

void pointers() {
  int *device, *pinned, *managed, local;
  CK(cudaMalloc(&device, 8));
  CK(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
  CK(cudaMallocManaged(&managed, 8));
  describe("device", device + 1);
  describe("pinned", pinned + 1);
  describe("managed", managed + 1);
  describe("__managed__", &shared_count);
  describe("local", &local);
  describe("null", nullptr);
#if CUDART_VERSION >= 13000
  CK(cudaMemAdvise(managed, 8, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeHost}));
  CK(cudaMemPrefetchAsync(managed, 8, {cudaMemLocationTypeDevice, 0}, 0));
#else
  CK(cudaMemAdvise(managed, 8, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  CK(cudaMemPrefetchAsync(managed, 8, 0));
#endif
  CK(cudaMemRangeGetAttribute(&local, 4, cudaMemRangeAttributePreferredLocation, managed, 8));
  printf("preferred location: %d\n", local);
  CK(cudaDeviceSynchronize());
  local = 4;
  SHOW(cudaMemcpyToSymbol(shared_count, &local, 4));
  CK(cudaDeviceSynchronize());
  printf("__managed__ as a symbol: %d\n", shared_count);
}

void kernels() {
  char tag = 0;
  int *cell = &shared_count, amount = 100;
  void* arguments[] = {&tag, &cell, &amount};
  const char* name;
  size_t offset, bytes;
  CK(cudaFuncGetName(&name, add));
  CK(cudaFuncGetParamInfo((void*)add, 1, &offset, &bytes));
  printf("%s has %zu bytes at %zu\n", name, bytes, offset);
  cudaFunction_t function;
  CK(cudaGetFuncBySymbol(&function, (void*)add));
  printf("the driver launches it: %d\n", cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  cudaKernel_t kernel;
  CK(cudaGetKernel(&kernel, add));
  SHOW(cudaLaunchKernel((void*)kernel, 1, 1, arguments, 0, 0));
  printf("and by its kernel: %d\n", cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
  CK(cudaDeviceSynchronize());
  printf("three launches: %d\n", shared_count);

  cudaLibrary_t library;
  void* result;
  CK(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cudaLibraryGetKernel(&kernel, library, "absent"));
  CK(cudaLibraryGetKernel(&kernel, library, "put"));
  CK(cudaLibraryGetGlobal(&result, &bytes, library, "result"));
  CK(cudaLaunchKernel((void*)kernel, 1, 1, arguments + 2, 0, 0));
  int value;
  CK(cudaMemcpy(&value, result, bytes, cudaMemcpyDeviceToHost));
  printf("from a library: %d\n", value);
  CK(cudaLibraryUnload(library));
}

void entry_points() {
  void* address;
  cudaDriverEntryPointQueryResult found;
  SHOW(cudaGetDriverEntryPointByVersion("cuMemAlloc", &address, 12000, cudaEnableDefault, &found));
  CUdeviceptr memory;
  printf("found %d, allocates %d\n", found, ((decltype(&cuMemAlloc))address)(&memory, 4));
  SHOW(cudaFree((void*)memory));
  SHOW(cudaGetDriverEntryPointByVersion("cuAbsent", &address, 12000, cudaEnableDefault, &found));
  printf("found %d, null %d\n", found, !address);
}

int counter_now() {
  int value = -1;
  CK(cudaMemcpyFromSymbol(&value, counter, 4));
  return value;
}

void contexts() {
  CUcontext primary, current, own;
  cuDevicePrimaryCtxRetain(&primary, 0);
  cuCtxGetCurrent(&current);
  printf("the runtime uses the primary context: %d, counter %d\n", current == primary, counter_now());
#if CUDA_VERSION >= 13000
  cuCtxCreate(&own, nullptr, 0, 0);
#else
  cuCtxCreate(&own, 0, 0);
#endif
  printf("another context has its own variables: %d\n", counter_now());
  cuCtxGetCurrent(&current);
  printf("and stays current: %d\n", current == own);
  cuCtxDestroy(own);
  printf("back in the first: %d\n", counter_now());
  cuDevicePrimaryCtxReset(0);
  printf("after the driver resets it: %d\n", counter_now());
}

int main() {
  pointers();
  kernels();
  entry_points();
  contexts();
}
