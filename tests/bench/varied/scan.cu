// The inclusive prefix sums of each block's values: by shuffles within warps, or in OpenCL through local memory.
#define THREADS 256

#ifndef __OPENCL_VERSION__
FUNCTION u32 scan_warp(u32 value) {
#pragma unroll
  for (int reach = 1; reach < 32; reach <<= 1) {
    u32 before = __shfl_up_sync(~0u, value, reach);
    if (THREAD_X % 32 >= reach) value += before;
  }
  return value;
}
#endif

KERNEL scan(OUT(u32) sums, IN(u32) values) {
  SHARED u32 partial[THREADS];
  u32 sum = values[GLOBAL_X];
#ifdef __OPENCL_VERSION__
#pragma unroll
  for (int reach = 1; reach < THREADS; reach <<= 1) {
    partial[THREAD_X] = sum;
    BARRIER();
    if (THREAD_X >= reach) sum += partial[THREAD_X - reach];
    BARRIER();
  }
#else
  int lane = THREAD_X % 32, warp = THREAD_X / 32;
  sum = scan_warp(sum);
  if (lane == 31) partial[warp] = sum;
  BARRIER();
  if (warp == 0) partial[lane] = scan_warp(lane < THREADS / 32 ? partial[lane] : 0);
  BARRIER();
  if (warp > 0) sum += partial[warp - 1];
#endif
  sums[GLOBAL_X] = sum;
}
