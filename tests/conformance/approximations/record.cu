// Runs the approximate instructions on a real GPU, and prints their digests or their raw results.
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

#include "digest.hpp"

namespace {

using namespace warpemu::conformance;

/// In the order of the cases in `execute`.
constexpr const char* forms[] = {
    "rcp.approx.f32",       "rcp.approx.ftz.f32",   "sqrt.approx.f32",     "sqrt.approx.ftz.f32", "rsqrt.approx.f32",
    "rsqrt.approx.ftz.f32", "sin.approx.f32",       "sin.approx.ftz.f32",  "cos.approx.f32",      "cos.approx.ftz.f32",
    "lg2.approx.f32",       "lg2.approx.ftz.f32",   "ex2.approx.f32",      "ex2.approx.ftz.f32",  "tanh.approx.f32",
    "div.approx.f32",       "div.approx.ftz.f32",   "div.full.f32",        "div.full.ftz.f32",    "rcp.approx.ftz.f64",
    "rsqrt.approx.f64",     "rsqrt.approx.ftz.f64", "ex2.approx.f16",      "ex2.approx.ftz.bf16", "tanh.approx.f16",
    "tanh.approx.bf16",
};

__device__ std::uint64_t execute(unsigned form, std::uint32_t index) {
  const std::uint32_t dividend = filler(index);
  const std::uint64_t wide = f64_operand(index);
  const auto narrow = static_cast<std::uint16_t>(index);
  std::uint16_t h = 0;
  std::uint32_t r = 0;
  std::uint64_t l = 0;
  // clang-format off
  switch (form) {
    case 0: asm("rcp.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 1: asm("rcp.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 2: asm("sqrt.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 3: asm("sqrt.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 4: asm("rsqrt.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 5: asm("rsqrt.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 6: asm("sin.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 7: asm("sin.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 8: asm("cos.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 9: asm("cos.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 10: asm("lg2.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 11: asm("lg2.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 12: asm("ex2.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 13: asm("ex2.approx.ftz.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 14: asm("tanh.approx.f32 %0, %1;" : "=r"(r) : "r"(index)); break;
    case 15: asm("div.approx.f32 %0, %1, %2;" : "=r"(r) : "r"(dividend), "r"(index)); break;
    case 16: asm("div.approx.ftz.f32 %0, %1, %2;" : "=r"(r) : "r"(dividend), "r"(index)); break;
    case 17: asm("div.full.f32 %0, %1, %2;" : "=r"(r) : "r"(dividend), "r"(index)); break;
    case 18: asm("div.full.ftz.f32 %0, %1, %2;" : "=r"(r) : "r"(dividend), "r"(index)); break;
    case 19: asm("rcp.approx.ftz.f64 %0, %1;" : "=l"(l) : "l"(wide)); break;
    case 20: asm("rsqrt.approx.f64 %0, %1;" : "=l"(l) : "l"(wide)); break;
    case 21: asm("rsqrt.approx.ftz.f64 %0, %1;" : "=l"(l) : "l"(wide)); break;
    case 22: asm("ex2.approx.f16 %0, %1;" : "=h"(h) : "h"(narrow)); break;
    case 23: asm("ex2.approx.ftz.bf16 %0, %1;" : "=h"(h) : "h"(narrow)); break;
    case 24: asm("tanh.approx.f16 %0, %1;" : "=h"(h) : "h"(narrow)); break;
    case 25: asm("tanh.approx.bf16 %0, %1;" : "=h"(h) : "h"(narrow)); break;
  }
  // clang-format on
  return l | r | h;
}

/// Stores each result where `results` is given, and adds the digest to `digest` otherwise.
__global__ void run(unsigned form, Sweep sweep, unsigned long long* results, unsigned long long* digest) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < sweep.count; i += gridDim.x * blockDim.x) {
    const auto index = static_cast<std::uint32_t>(sweep.first + i * sweep.stride);
    const std::uint64_t result = execute(form, index);
    sum += digest_term(index, result);
    if (results != nullptr) {
      results[i] = result;
    }
  }
  atomicAdd(digest, sum);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

/// The digest of a sweep, followed by its results if they are wanted.
std::vector<unsigned long long> measure(unsigned form, Sweep sweep, bool with_results) {
  std::vector<unsigned long long> words(1 + (with_results ? std::size_t{sweep.count} : 0));
  const std::size_t bytes = words.size() * sizeof words[0];
  unsigned long long* device = nullptr;
  check(cudaMalloc(&device, bytes));
  check(cudaMemset(device, 0, bytes));
  run<<<512, 256>>>(form, sweep, with_results ? device + 1 : nullptr, device);
  check(cudaGetLastError());
  check(cudaMemcpy(words.data(), device, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(device));
  return words;
}

void print_digests() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  std::printf("# Version 1, from an %s: a form, then the digest of each of its sweeps.\n", properties.name);
  for (unsigned form = 0; form < std::size(forms); ++form) {
    std::printf("%s", forms[form]);
    for (const Sweep& sweep : sweeps(has_blocks(forms[form]))) std::printf(" %016llx", measure(form, sweep, false)[0]);
    std::printf("\n");
  }
}

void write_results(const std::string& name, Sweep sweep) {
  for (unsigned form = 0; form < std::size(forms); ++form) {
    if (name == forms[form]) {
      std::fwrite(measure(form, sweep, true).data() + 1, sizeof(std::uint64_t), sweep.count, stdout);
      return;
    }
  }
  throw std::runtime_error("no form is called " + name);
}

std::uint32_t number(const std::string& text) { return static_cast<std::uint32_t>(std::stoul(text, nullptr, 0)); }

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  if (args.size() == 1 && args[0] == "digests") {
    print_digests();
  } else if (args.size() == 5 && args[0] == "results") {
    write_results(args[1], {number(args[2]), number(args[3]), number(args[4])});
  } else {
    throw std::runtime_error("usage: record digests | record results FORM FIRST COUNT STRIDE");
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "record: %s\n", error.what());
  return EXIT_FAILURE;
}
