// With other.cu: names that two units share, and private ones that they both have.
#include <cstdio>

extern __device__ int shared;
extern __managed__ int managed;
extern __constant__ int constant;
__device__ int plus_own(int value);
__global__ void child(int value);
void launch_own();

static __device__ int own = 1;
static __global__ void report() {
  printf("%d %d %d %d\n", plus_own(own), shared, managed, constant);
  child<<<1, 1>>>(2);
}

int main() {
  const int nine = 9;
  managed = 4;
  cudaMemcpyToSymbol(shared, &nine, sizeof nine);
  cudaMemcpyToSymbol(own, &nine, sizeof nine);
  report<<<1, 1>>>();
  child<<<1, 1>>>(3);
  launch_own();
  return cudaDeviceSynchronize();
}
