// nvcc: -lcuda
// Where the Runtime API has rules of its own.
#include "rules.cuh"

__global__ void empty() {}

int value;
void* pointer;

void last_errors() {
  cudaStream_t other;
  MUST(cudaStreamCreate(&other));
  MUST(cudaLaunchHostFunc(
      other,
      [](void*) {
        while (__atomic_load_n(&value, __ATOMIC_ACQUIRE) == 0) usleep(100);
      },
      nullptr));
  SHOW(cudaStreamQuery(other));
  SHOW(cudaGetLastError());
  __atomic_store_n(&value, 1, __ATOMIC_RELEASE);
  MUST(cudaStreamSynchronize(other));
}

void current_contexts() {
  unsigned flags;
  MUST(cudaGetDevice(&value));
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &value));
  VALUE(value);
  MUST(cudaSetDevice(0));
  MUST(cudaDeviceReset());
  SHOW(cudaGetDevice(&value));
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &value));
  VALUE(value);
  SHOW(cudaMalloc(&pointer, 4));
  MUST(cuCtxCreate_v4(&context, nullptr, CU_CTX_SCHED_YIELD, 0));
  MUST(cudaGetDeviceFlags(&flags));
  VALUE(flags);
}

void capturing() {
  cudaGraph_t graph;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  empty<<<1, 1, 0, stream>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaSetDevice(0));
  SHOW(cudaMalloc(&pointer, 0));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaStreamEndCapture(stream, &graph));
}

void kernels() {
  cudaKernel_t kernel;
  cudaFuncAttributes attributes;
  MUST(cudaGetKernel(&kernel, empty));
  MUST(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000, 0));
  SHOW(cudaLaunchKernel((void*)empty, 1, 1, nullptr, 60000, 0));
  MUST(cudaFuncSetAttribute(empty, cudaFuncAttributeMaxDynamicSharedMemorySize, 70000));
  SHOW(cudaLaunchKernel((void*)empty, 1, 1, nullptr, 70000, 0));
  SHOW(cudaLaunchKernel((void*)kernel, 1, 1, nullptr, 70000, 0));
  MUST(cudaDeviceReset());
  MUST(cudaFuncGetAttributes(&attributes, empty));
  VALUE(attributes.maxDynamicSharedSizeBytes);
}

int main() { return run_parts({PART(last_errors), PART(current_contexts), PART(capturing), PART(kernels)}); }
