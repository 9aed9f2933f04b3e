// nvcc: -lcuda
// `exhaustion KIND [SPARE_MIB]` takes memory until CUDA refuses, gives it back, and goes on. With SPARE_MIB, the host
// refuses first, as under `ulimit -v`.
#include <vector>

#include <sys/resource.h>

#include "support.cuh"

struct Kind {
  cudaError_t (*take)(void** memory, size_t bytes);
  cudaError_t (*give_back)(void* memory);
};

cudaError_t take_array(void** array, size_t bytes) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
  const size_t width = std::min<size_t>(bytes, 65536);
  return cudaMallocArray(reinterpret_cast<cudaArray_t*>(array), &format, width, bytes / width);
}

const std::map<std::string, Kind> kinds = {
    {"device", {cudaMalloc, cudaFree}},
    {"managed", {[](void** memory, size_t bytes) { return cudaMallocManaged(memory, bytes); }, cudaFree}},
    {"pinned", {cudaMallocHost, cudaFreeHost}},
    {"pooled",
     {[](void** memory, size_t bytes) { return cudaMallocAsync(memory, bytes, 0); },
      [](void* memory) { return cudaFreeAsync(memory, 0); }}},
    {"array", {take_array, [](void* array) { return cudaFreeArray(cudaArray_t(array)); }}},
};

size_t free_bytes() {
  size_t free, total;
  OK(cudaMemGetInfo(&free, &total));
  return free;
}

// Nothing touches the memory, so the host only gives addresses.
size_t exhaust(const Kind& kind, std::vector<void*>& taken) {
  size_t total = 0;
  for (size_t bytes = size_t{1} << 32; bytes >= 4096; bytes /= 2) {
    void* memory;
    for (; kind.take(&memory, bytes) == cudaSuccess; total += bytes) taken.push_back(memory);
    GIVES(cudaErrorMemoryAllocation, cudaGetLastError());
  }
  return total;
}

void check_that_the_host_has_more() {
  void *pinned, *managed;
  OK(cudaMallocHost(&pinned, 1 << 20));
  OK(cudaMallocManaged(&managed, 1 << 20));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
}

int main(int count, char** arguments) {
  const Kind& kind = kinds.at(arguments[1]);
  const bool host_is_tight = count > 2;
  const size_t free_at_first = free_bytes();
  std::vector<void*> taken;
  taken.reserve(100000);
  if (host_is_tight) {
    const rlim_t most = footprint().mapped_bytes + (atol(arguments[2]) << 20);
    const rlimit limit = {most, most};
    OK(setrlimit(RLIMIT_AS, &limit));
  }
  for (int round = 0; round < 3; ++round) {
    GIVES(true, exhaust(kind, taken) > 100 << 20);
    if (!host_is_tight && free_bytes() < 1 << 20) check_that_the_host_has_more();
    for (; !taken.empty(); taken.pop_back()) OK(kind.give_back(taken.back()));
    OK(cudaDeviceSynchronize());
    GIVES(true, free_bytes() == free_at_first);
    check_that_kernels_run();
  }
}
