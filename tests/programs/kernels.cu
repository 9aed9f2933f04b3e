// Device code for `warpemu run`. It keeps to what clang can compile without a toolkit.
#include <cuda_runtime.h>

#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>

__constant__ int offset = 7;

__global__ void add_offset(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += offset; }

template <class T>
__global__ void twice(T* x) {
  x[threadIdx.x] *= 2;
}
template __global__ void twice(int*);
template __global__ void twice(float*);

namespace warp {
__global__ void sum(const double* x, double* total) {
  double value = x[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  if (threadIdx.x % warpSize == 0) *total = value;
}
}  // namespace warp

extern "C" __global__ void tally(std::uint32_t* results) {
  __shared__ unsigned largest;
  if (threadIdx.x == 0) largest = 0;
  const int odd = __syncthreads_count(threadIdx.x % 2);
  atomicMax(&largest, threadIdx.x * 3);
  atomicAdd(&results[0], 2U);
  const unsigned ballot = __ballot_sync(~0U, threadIdx.x % 8 == 0);
  const int left = __shfl_up_sync(~0U, static_cast<int>(threadIdx.x), 2, 8);
  __syncthreads();
  if (threadIdx.x != 12) return;
  results[1] = odd;
  results[2] = largest;
  results[3] = __popc(ballot);
  results[4] = left;
  results[5] = atomicCAS(&results[5], 0U, 9U) + __clz(threadIdx.x) + min(threadIdx.x, 5U);
}

__global__ void lengths(const float2* points, float* out) {
  const float2 p = points[threadIdx.x];
  out[threadIdx.x] = fmaxf(sqrtf(p.x * p.x + p.y * p.y), 1.0f);
}

__global__ void greet(int n) {
  assert(n > 0);
  printf("hello %d\n", n);
}
