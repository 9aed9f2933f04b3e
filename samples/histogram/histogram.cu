// Counts bytes into 16 bins by their upper four bits, first in each block's shared memory.
extern "C" __global__ void histogram(unsigned n, const unsigned char* bytes, unsigned* bins) {
  __shared__ unsigned block_bins[16];
  if (threadIdx.x < 16) block_bins[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&block_bins[bytes[i] >> 4], 1);
  }
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}
