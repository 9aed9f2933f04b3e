// The source that calls.ptx stands for.
__device__ unsigned triangle(unsigned n) {
  if (n == 0) return 0;
  return n + triangle(n - 1);
}

__forceinline__ __device__ float twice(float x) { return x + x; }

__global__ void mirror(float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = twice(triangle(threadIdx.x % 4));
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
