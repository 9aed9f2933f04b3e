// nvcc: --default-stream per-thread
// With per-thread default streams, stream 0 neither waits for other streams nor holds them up, and can be captured.
#include <cstdio>
#include <thread>

#include "show.cuh"

__global__ void wait_for(volatile int* flag) {
  while (!*flag) {
  }
}
__global__ void store(int* cell, int value) { *cell = value; }

int main() {
  int *flag, *cell, value = 0;
  CK(cudaMallocHost(&flag, 4));
  CK(cudaMalloc(&cell, 4));
  *flag = 1;
  // Loading a kernel may wait for the device, so both are loaded before one spins.
  wait_for<<<1, 1>>>(flag);
  store<<<1, 1>>>(cell, 1);
  CK(cudaDeviceSynchronize());

  *flag = 0;
  wait_for<<<1, 1>>>(flag);
  printf("this thread's stream: %s\n", cudaGetErrorName(cudaStreamQuery(0)));
  printf("by its name: %s\n", cudaGetErrorName(cudaStreamQuery(cudaStreamPerThread)));
  printf("the last error: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
  cudaSetDevice(-1);
  std::thread([&] {
    printf("another thread's last error: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
    printf("another thread's stream: %s\n", cudaGetErrorName(cudaStreamQuery(0)));
    CK(cudaMemset(cell, 0, 4));
    store<<<1, 1>>>(cell, 42);
    CK(cudaMemcpy(&value, cell, 4, cudaMemcpyDeviceToHost));
    printf("it copies while the first spins: %d\n", value);
    CK(cudaMemset2D(cell, 4, 1, 4, 1));
    CK(cudaMemcpy2D(&value, 4, cell, 4, 4, 1, cudaMemcpyDeviceToHost));
    printf("in two dimensions too: %x\n", value);
    *(volatile int*)flag = 1;
  }).join();
  SHOW(cudaStreamSynchronize(0));

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  store<<<1, 1>>>(cell, 7);
  CK(cudaStreamEndCapture(0, &graph));
  CK(cudaGraphInstantiate(&executable, graph));
  CK(cudaGraphLaunch(executable, 0));
  CK(cudaStreamAddCallback(
      0, [](cudaStream_t, cudaError_t status, void*) { printf("callback: %s\n", cudaGetErrorName(status)); }, 0, 0));
  CK(cudaMemcpy(&value, cell, 4, cudaMemcpyDeviceToHost));
  printf("captured: %d\n", value);
}
