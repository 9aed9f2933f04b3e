// nvcc:
// Calls before and after main, and a launch among the arguments of another.
// The expected output is not a recording: it follows from the programming guide.
#include <cstdio>

#include "../common.cuh"

__global__ void append(int* number, int) {
  if (threadIdx.x == 0) *number = *number * 10 + blockDim.x;
}

struct Number {
  Number() {
    CK(cudaMalloc(&cell, 4));
    CK(cudaMemset(cell, 0, 4));
    append<<<1, 1>>>(cell, 0);
  }
  ~Number() { cudaFree(cell); }
  int* cell;
} number;

int inner() {
  append<<<1, 2>>>(number.cell, 0);
  return 0;
}

int main() {
  int value;
  append<<<1, 3>>>(number.cell, inner());
  CK(cudaMemcpy(&value, number.cell, 4, cudaMemcpyDeviceToHost));
  printf("%d\n", value);
}
