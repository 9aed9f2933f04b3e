// y[i] = a * x[i] + y[i]. `const` with `__restrict__` lets the compiler use ld.global.nc.
extern "C" __global__ void saxpy(unsigned n, float a, const float* __restrict__ x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
