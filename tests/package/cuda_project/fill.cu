// fill THREADS LABEL: so many threads fill 32 elements.
#include <cstdio>
#include <cstdlib>

__global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }

int main(int, char** argv) {
  int* values = nullptr;
  int last = 0;
  cudaMalloc(&values, 32 * sizeof(int));
  fill<<<1, std::atoi(argv[1])>>>(values);
  const cudaError_t status = cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%s: %s, %d\n", argv[2], cudaGetErrorName(status), last);
  cudaFree(values);
}
