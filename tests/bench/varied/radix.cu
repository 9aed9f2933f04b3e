// One stable pass of a radix sort over each block's keys: ranks from matches and ballots, then scattered stores.
// OpenCL has neither, and finds a key's peers through local atomics.
#define THREADS 256
#define WARPS (THREADS / 32)
#define DIGITS 32
#ifdef __OPENCL_VERSION__
#define COUNT_BITS popcount
#else
#define COUNT_BITS __popc
#endif

KERNEL radix(OUT(u32) sorted, IN(u32) keys, int shift) {
  SHARED u32 peers_of[WARPS][DIGITS], starts[WARPS][DIGITS], totals[DIGITS];
  int lane = THREAD_X % 32, warp = THREAD_X / 32;
  u32 key = keys[GLOBAL_X], digit = key >> shift & (DIGITS - 1), lower_lanes = (1u << lane) - 1;
  peers_of[warp][lane] = 0;
#ifdef __OPENCL_VERSION__
  BARRIER();
  atomic_or(&peers_of[warp][digit], 1u << lane);
  BARRIER();
  u32 peers = peers_of[warp][digit];
#else
  u32 peers = __match_any_sync(~0u, digit >> 3);
#pragma unroll
  for (int bit = 0; bit < 3; ++bit) {
    u32 set = __ballot_sync(~0u, digit >> bit & 1);
    peers &= digit >> bit & 1 ? set : ~set;
  }
  __syncwarp();
  if ((peers & lower_lanes) == 0) peers_of[warp][digit] = peers;
  BARRIER();
#endif
  if (warp == 0) {
    u32 total = 0;
    for (int w = 0; w < WARPS; ++w) starts[w][lane] = total, total += COUNT_BITS(peers_of[w][lane]);
    totals[lane] = total;
  }
  BARRIER();
  if (THREAD_X == 0)
    for (u32 d = 0, start = 0, total; d < DIGITS; ++d) total = totals[d], totals[d] = start, start += total;
  BARRIER();
  sorted[BLOCK_X * THREADS + totals[digit] + starts[warp][digit] + COUNT_BITS(peers & lower_lanes)] = key;
}
