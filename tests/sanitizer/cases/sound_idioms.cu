// Correct code that looks suspicious. None of it may have a finding.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

struct Padded {
  char tag;
  double value;
  short count;
  unsigned low : 3, high : 9;
};

__device__ __noinline__ Padded make_padded(int n) {
  Padded padded;
  padded.tag = char(n);
  padded.value = n;
  padded.count = short(n);
  padded.low = n;
  padded.high = n;
  return padded;
}

__global__ void copy_padding(Padded* out) {
  __shared__ Padded staged[64];
  staged[threadIdx.x] = make_padded(threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

__global__ void set_fields(Padded* fresh, int* out) {
  Padded& own = fresh[threadIdx.x];
  own.high = threadIdx.x;
  own.tag = 1;
  __syncthreads();
  const Padded other = fresh[63 - threadIdx.x];
  if (other.high > 5 && other.tag != 0) out[threadIdx.x] = other.high + other.tag;
}

__global__ void unused_halo(int* out, int n) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t < n) tile[t] = t;
  __syncthreads();
  const int next = tile[(t + 1) % 64] * 3;
  out[t] = t + 1 < n && next > 6 ? next : 0;
}

__global__ void idle_threads_leave(int* out) {
  __shared__ int sums[64];
  const int t = threadIdx.x;
  sums[t] = t;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t >= half) return;
    sums[t] += sums[t + half];
    __syncthreads();
  }
  *out = sums[0];
}

__global__ void partial_warp(int* out, int n) {
  const int t = threadIdx.x;
  const unsigned mask = __ballot_sync(~0U, t < n);
  if (t >= n) return;
  int value = t;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(mask, value, distance);
    if (t % 32 + distance < __popc(mask)) value += other;
  }
  out[t] = value;
}

__global__ void groups(int* out) {
  const int t = threadIdx.x;
  int value = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), t, cg::plus<int>());
  value += cg::reduce(cg::tiled_partition<64>(cg::this_thread_block()), float(t), cg::plus<float>());
  if (t % 3 == 1) {
    const auto group = cg::coalesced_threads();
    value += cg::reduce(group, float(t), cg::plus<float>()) + cg::exclusive_scan(group, t) + group.shfl_up(t, 1);
  }
  out[t] = value;
}

__global__ void narrow_atomics(unsigned short* counts, __half* sums) {
  __shared__ unsigned short flags[3];
  if (threadIdx.x == 0) {
    counts[1] = flags[2] = 0;
    sums[0] = 0;
  }
  __syncthreads();
  atomicCAS(&counts[1], 0, 1);
  atomicCAS(&flags[2], 0, 1);
  atomicAdd(sums, __half(1));
}

__global__ void two_buffers(int* out, int rounds) {
  __shared__ int even[64], odd[64];
  int *from = even, *to = odd;
  from[threadIdx.x] = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    to[threadIdx.x] = from[(threadIdx.x + 1) % 64];
    int* const swapped = from;
    from = to;
    to = swapped;
  }
  out[threadIdx.x] = from[threadIdx.x];
}

__device__ __noinline__ int sum_backwards(const int* end, size_t count) {
  int sum = 0;
  while (count-- > 0) sum += *--end;
  return sum;
}

__global__ void past_the_end(int* out, int count) {
  int values[8];
  for (int i = 0; i < count; ++i) values[7 - i] = i;
  out[threadIdx.x] = sum_backwards(values + 8, count);
}

/// Never written, so that each kernel starts from undefined memory.
template <class T>
struct Fresh {
  Fresh() { cudaMalloc(&pointer, 64 * sizeof(T)); }
  ~Fresh() { cudaFree(pointer); }
  operator T*() const { return pointer; }

  T* pointer = nullptr;
};

// run:
int main() {
  copy_padding<<<1, 64>>>(Fresh<Padded>());
  set_fields<<<1, 64>>>(Fresh<Padded>(), Fresh<int>());
  unused_halo<<<1, 64>>>(Fresh<int>(), 50);
  idle_threads_leave<<<1, 64>>>(Fresh<int>());
  partial_warp<<<1, 64>>>(Fresh<int>(), 45);
  groups<<<1, 64>>>(Fresh<int>());
  narrow_atomics<<<1, 64>>>(Fresh<unsigned short>(), Fresh<__half>());
  two_buffers<<<1, 64>>>(Fresh<int>(), 5);
  past_the_end<<<1, 64>>>(Fresh<int>(), 5);
  return cudaDeviceSynchronize();
}
