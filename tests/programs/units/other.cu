// The second unit of main.cu, and by itself a library to load and unload.
#include <cstdio>

__device__ int shared = 5;
__managed__ int managed = 1;
__constant__ int constant = 8;

static __device__ int own = 100;
static __global__ void report() { printf("other %d\n", own++); }

__device__ int plus_own(int value) { return value + own; }
__global__ void child(int value) { printf("child %d\n", value); }
void launch_own() { report<<<1, 1>>>(); }

extern "C" int run() {
  launch_own();
  return cudaDeviceSynchronize();
}
