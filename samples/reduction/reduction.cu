// The sum of an array: by thread, then by warp, then with one atomic for each warp.
extern "C" __global__ void reduction(unsigned n, const unsigned* values, unsigned* total) {
  unsigned sum = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += values[i];
  for (unsigned distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
