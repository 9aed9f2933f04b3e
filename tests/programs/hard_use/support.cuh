// What the programs of this folder share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include <cuda.h>
#include <unistd.h>

inline void expect(int status, int wanted, const char* call, int line) {
  if (status == wanted) return;
  fprintf(stderr, "line %d: %s gave %d, not %d\n", line, call, status, wanted);
  _exit(1);
}

#define GIVES(wanted, ...) expect(__VA_ARGS__, wanted, #__VA_ARGS__, __LINE__)
#define OK(...) GIVES(0, __VA_ARGS__)

using Scenarios = std::map<std::string, void (*)()>;
#define SCENARIO(name) {#name, name}

__global__ void add(unsigned* sum, unsigned amount) { atomicAdd(sum, amount); }

struct Sum {
  Sum() {
    OK(cudaMalloc(&cell, sizeof *cell));
    OK(cudaMemset(cell, 0, sizeof *cell));
  }
  ~Sum() { cudaFree(cell); }

  unsigned get() const {
    unsigned value = 0;
    OK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }

  unsigned* cell;
};

inline void check_that_kernels_run() {
  const Sum sum;
  add<<<2, 3>>>(sum.cell, 7);
  GIVES(42, sum.get());
}

struct Footprint {
  long mapped_bytes;
  long resident_bytes;
};

inline Footprint footprint() {
  long mapped = 0, resident = 0;
  FILE* const file = fopen("/proc/self/statm", "r");
  GIVES(2, fscanf(file, "%ld %ld", &mapped, &resident));
  fclose(file);
  return {mapped * getpagesize(), resident * getpagesize()};
}
