// The softmax of each row by one block, with butterfly reductions as Triton writes them.
#define THREADS 128
#define ITEMS 8

#ifdef __OPENCL_VERSION__
#define REDUCE(value, combine)                                                                       \
  BARRIER();                                                                                         \
  partial[THREAD_X] = value;                                                                         \
  for (int reach = THREADS / 2; reach > 0; reach >>= 1) {                                            \
    BARRIER();                                                                                       \
    if (THREAD_X < reach) partial[THREAD_X] = combine(partial[THREAD_X], partial[THREAD_X + reach]); \
  }                                                                                                  \
  BARRIER();                                                                                         \
  value = partial[0]
#else
#define REDUCE(value, combine)                                                                             \
  for (int reach = 16; reach > 0; reach >>= 1) value = combine(value, __shfl_xor_sync(~0u, value, reach)); \
  BARRIER();                                                                                               \
  if (THREAD_X % 32 == 0) partial[THREAD_X / 32] = value;                                                  \
  BARRIER();                                                                                               \
  value = combine(combine(partial[0], partial[1]), combine(partial[2], partial[3]))
#endif

FUNCTION float plus(float a, float b) { return a + b; }

KERNEL softmax(OUT(float) weights, IN(float) scores) {
  SHARED float partial[THREADS];
  int first = BLOCK_X * THREADS * ITEMS + THREAD_X;
  float items[ITEMS], largest = -1e30f, sum = 0.0f;
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) largest = fmax(largest, items[k] = scores[first + k * THREADS]);
  REDUCE(largest, fmax);
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) sum += items[k] = exp(items[k] - largest);
  REDUCE(sum, plus);
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) weights[first + k * THREADS] = items[k] / sum;
}
