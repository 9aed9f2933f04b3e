// nvcc:
// The error codes that the Runtime API gives for mistakes with devices, kernels, symbols, copies and events.
#include <cstdio>

#include "show.cuh"

// Their header comes in a package of its own.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

__device__ int table[4] = {1, 2, 3, 4};
__global__ void nothing() {}
void not_a_kernel() {}
int not_a_symbol;

void devices() {
  int value;
  size_t limit;
  unsigned flags;
  cudaDeviceProp properties;
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaGetDeviceProperties(&properties, 99));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  SHOW(cudaDeviceGetLimit(&limit, cudaLimit(99)));
  CK(cudaGetDeviceFlags(&flags));
  printf("flags at first: %u\n", flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  SHOW(cudaSetDeviceFlags(1 << 20));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  CK(cudaGetDeviceFlags(&flags));
  printf("flags once set: %u\n", flags);
  SHOW(cudaInitDevice(99, 0, 0));
  SHOW(cudaInitDevice(0, 0, 0));
  int absent = 99;
  SHOW(cudaSetValidDevices(&absent, 1));
  SHOW(cudaSetValidDevices(nullptr, 0));
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  printf("its own peer: %d\n", value);
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(99, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaProfilerStart());
  SHOW(cudaProfilerStop());
  printf("%s, %s\n", cudaGetErrorName(cudaError_t(12345)), cudaGetErrorString(cudaError_t(12345)));
}

void kernels() {
  int blocks;
  cudaFuncAttributes attributes;
  SHOW(cudaLaunchKernel((void*)not_a_kernel, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((void*)nullptr, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((void*)nothing, 1, 1, nullptr, 1ull << 32, 0));
  SHOW(cudaLaunchCooperativeKernel((void*)nothing, 1 << 20, 1024, nullptr, 0, 0));
  SHOW(cudaFuncGetAttributes(&attributes, (void*)not_a_kernel));
  SHOW(cudaFuncGetAttributes(nullptr, nothing));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttribute(0), 1));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (void*)not_a_kernel, 32, 0));
}

void symbols(int* device) {
  int host[8] = {};
  void* address;
  SHOW(cudaGetSymbolAddress(&address, not_a_symbol));
  SHOW(cudaGetSymbolAddress(&address, (const void*)nullptr));
  SHOW(cudaMemcpyToSymbol("table", host, 4));
  SHOW(cudaMemcpyToSymbol(not_a_symbol, host, 0));
  SHOW(cudaMemcpyToSymbol(table, host, 20));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToHost));
  SHOW(cudaMemcpyFromSymbol(device, table, 8, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyToSymbol(table, device, 8, 0, cudaMemcpyDefault));
  CK(cudaMemcpyFromSymbol(host, table, 16));
  printf("table: %d %d %d %d\n", host[0], host[1], host[2], host[3]);
}

void copies(int* device) {
  int host[64] = {7}, other[64] = {};
  SHOW(cudaMemcpy(other, host, 4, cudaMemcpyHostToHost));
  printf("copied: %d\n", other[0]);
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(device, device + 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, device + 8, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(other, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 0, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 16, host, 8, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 0, host, 0, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(nullptr, 16, nullptr, 16, 0, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 16, host, 16, 16, 2, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy2D(host, 16, device, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset3D(make_cudaPitchedPtr(device, 16, 16, 2), 0, make_cudaExtent(16, 3, 2)));
  SHOW(cudaMemset3D(make_cudaPitchedPtr(device, 16, 16, 2), 0, make_cudaExtent(16, 2, 0)));
  cudaMemcpy3DParms box = {};
  box.extent = make_cudaExtent(16, 2, 2);
  box.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(nullptr));
  SHOW(cudaMemcpy3D(&box));
  box.srcPtr = make_cudaPitchedPtr(host, 16, 16, 2);
  box.dstPtr = make_cudaPitchedPtr(device, 8, 8, 2);
  SHOW(cudaMemcpy3D(&box));
  box.dstPtr = make_cudaPitchedPtr(device, 16, 16, 1);
  SHOW(cudaMemcpy3D(&box));
  SHOW(cudaMemcpyPeer(device, 99, device + 8, 0, 4));
  SHOW(cudaMemcpyPeer(device, 0, device + 8, 0, 4));
}

void allocations(int* device) {
  void* memory = device;
  size_t pitch = 1;
  int host[4];
  SHOW(cudaMalloc(nullptr, 4));
  SHOW(cudaMallocHost(&memory, 0));
  printf("null: %d\n", !memory);
  memory = device;
  SHOW(cudaMallocManaged(&memory, 0));
  printf("null: %d\n", !memory);
  memory = device;
  SHOW(cudaMallocPitch(&memory, &pitch, 0, 4));
  printf("null: %d, pitch %zu\n", !memory, pitch);
  memory = device;
  SHOW(cudaMallocAsync(&memory, 0, 0));
  printf("null: %d\n", !memory);
  memory = device;
  SHOW(cudaMalloc(&memory, 1ull << 50));
  printf("null: %d\n", !memory);
  SHOW(cudaMallocManaged(&memory, 4, 0));
  SHOW(cudaHostAlloc(&memory, 4, 64));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeAsync(nullptr, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostGetDevicePointer(&memory, host, 0));
}

void events() {
  cudaEvent_t unused, untimed;
  cudaStream_t stream;
  float milliseconds;
  SHOW(cudaStreamCreateWithFlags(&stream, 8));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaEventCreateWithFlags(&unused, 64));
  SHOW(cudaEventRecord(nullptr));
  CK(cudaEventCreate(&unused));
  CK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventQuery(unused));
  SHOW(cudaEventElapsedTime(&milliseconds, unused, unused));
  CK(cudaEventRecord(untimed));
  CK(cudaEventSynchronize(untimed));
  SHOW(cudaEventElapsedTime(&milliseconds, untimed, untimed));
  SHOW(cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
}

int main() {
  devices();
  kernels();
  int* device;
  CK(cudaMalloc(&device, 256));
  symbols(device);
  allocations(device);
  events();
  copies(device);
}
