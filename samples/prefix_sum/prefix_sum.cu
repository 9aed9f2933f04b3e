// The inclusive prefix sum of each warp's 32 values.
extern "C" __global__ void prefix_sum(unsigned* values) {
  unsigned sum = values[threadIdx.x];
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned below = __shfl_up_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 >= distance) sum += below;
  }
  values[threadIdx.x] = sum;
}
