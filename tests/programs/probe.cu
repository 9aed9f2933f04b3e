// Squares four numbers on the device, or makes the mistake that its argument names.
#include <cuda_runtime.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef FIRST
#define FIRST 1
#endif

__global__ void square(int* x) { x[threadIdx.x] = (FIRST + threadIdx.x) * (FIRST + threadIdx.x); }

void own_handler(int) { _exit(42); }

int main(int argc, char** argv) {
  const auto asked = [&](const char* word) { return argc > 1 && strstr(argv[1], word) != nullptr; };
  if (asked("handler")) signal(SIGSEGV, own_handler);
  int* x = nullptr;
  int squares[4] = {};
  cudaError_t status = cudaMalloc(&x, sizeof squares);
  if (status == cudaSuccess) {
    square<<<1, asked("overrun") ? 5 : 4>>>(x);
    status = cudaGetLastError();
  }
  if (asked("read")) return x[1];
  if (asked("write")) x[1] = 0;
  if (asked("null")) *static_cast<volatile int*>(nullptr) = 0;
  if (status == cudaSuccess) status = cudaMemcpy(squares, x, sizeof squares, cudaMemcpyDeviceToHost);
  if (status != cudaSuccess) {
    printf("%s\n", cudaGetErrorName(status));
    return 3;
  }
  printf("%d %d %d %d\n", squares[0], squares[1], squares[2], squares[3]);
}
