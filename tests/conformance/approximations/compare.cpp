// Compares warpemu's approximate instructions with the digests that a GPU recorded.
#include <array>
#include <bit>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "isa/lane/approximate.hpp"
#include "tests/conformance/approximations/digest.hpp"

namespace warpemu::conformance {
namespace {

namespace lane = isa::lane;
namespace numerics = isa::numerics;

std::uint64_t apply(float (*function)(float), std::uint32_t index) {
  return lane::to_bits(function(std::bit_cast<float>(index)));
}

std::uint64_t apply(float (*function)(float, float), std::uint32_t index) {
  return lane::to_bits(function(std::bit_cast<float>(filler(index)), std::bit_cast<float>(index)));
}

std::uint64_t apply(double (*function)(double), std::uint32_t index) {
  return lane::to_bits(function(std::bit_cast<double>(f64_operand(index))));
}

template <numerics::Format F>
std::uint64_t apply(numerics::Float16<F> (*function)(numerics::Float16<F>), std::uint32_t index) {
  return function({static_cast<std::uint16_t>(index)}).bits;
}

/// Goes a warp at a time, so that the compiler vectorises the function as it does in an engine.
template <auto Function>
[[gnu::flatten]] std::uint64_t digest(Sweep sweep) {
  std::uint64_t sum = 0;
  std::array<std::uint64_t, 32> results{};
  for (std::uint32_t done = 0; done < sweep.count; done += results.size()) {
    const auto index = [&](std::uint32_t i) { return sweep.first + (done + i) * sweep.stride; };
    for (std::uint32_t i = 0; i < results.size(); ++i) results[i] = apply(Function, index(i));
    for (std::uint32_t i = 0; i < results.size(); ++i) sum += digest_term(index(i), results[i]);
  }
  return sum;
}

using Digest = std::uint64_t (*)(Sweep);

std::map<std::string, Digest> forms() {
  return {
      {"rcp.approx.f32", digest<lane::rcp_approx>},
      {"rcp.approx.ftz.f32", digest<lane::rcp_approx_ftz>},
      {"sqrt.approx.f32", digest<lane::sqrt_approx>},
      {"sqrt.approx.ftz.f32", digest<lane::sqrt_approx_ftz>},
      {"rsqrt.approx.f32", digest<lane::rsqrt_approx>},
      {"rsqrt.approx.ftz.f32", digest<lane::rsqrt_approx_ftz>},
      {"sin.approx.f32", digest<lane::sin_approx>},
      {"sin.approx.ftz.f32", digest<lane::sin_approx>},
      {"cos.approx.f32", digest<lane::cos_approx>},
      {"cos.approx.ftz.f32", digest<lane::cos_approx>},
      {"lg2.approx.f32", digest<lane::lg2_approx>},
      {"lg2.approx.ftz.f32", digest<lane::lg2_approx_ftz>},
      {"ex2.approx.f32", digest<lane::ex2_approx>},
      {"ex2.approx.ftz.f32", digest<lane::ex2_approx_ftz>},
      {"tanh.approx.f32", digest<lane::tanh_approx>},
      {"div.approx.f32", digest<lane::div_by_factors<false, false>>},
      {"div.approx.ftz.f32", digest<lane::div_by_factors<false, true>>},
      {"div.full.f32", digest<lane::div_by_factors<true, false>>},
      {"div.full.ftz.f32", digest<lane::div_by_factors<true, true>>},
      {"rcp.approx.ftz.f64", digest<lane::rcp_approx_ftz_f64>},
      {"rsqrt.approx.f64", digest<lane::rsqrt_approx_f64>},
      {"rsqrt.approx.ftz.f64", digest<lane::rsqrt_approx_ftz_f64>},
      {"ex2.approx.f16", digest<lane::approx_16<lane::ex2_approx_ftz, numerics::f16>>},
      {"ex2.approx.ftz.bf16", digest<lane::approx_16<lane::ex2_approx_ftz, numerics::bf16>>},
      {"tanh.approx.f16", digest<lane::approx_16<lane::tanh_approx, numerics::f16>>},
      {"tanh.approx.bf16", digest<lane::approx_16<lane::tanh_approx, numerics::bf16>>},
  };
}

/// Each form's digests, in the order of `sweeps`.
std::map<std::string, std::vector<std::uint64_t>> read_digests(std::istream& file) {
  std::map<std::string, std::vector<std::uint64_t>> digests;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string form;
    words >> form >> std::hex;
    for (std::uint64_t value = 0; words >> value;) digests[form].push_back(value);
  }
  return digests;
}

/// Reports each sweep whose digest differs, with the arguments that make the recorder print its results.
bool agrees(const std::string& form, Digest compute, const std::vector<std::uint64_t>& recorded, bool exhaustive) {
  const std::vector<Sweep> wanted = sweeps(exhaustive && has_blocks(form));
  if (recorded.size() < wanted.size()) {
    std::cout << form << ": digests are missing\n";
    return false;
  }
  std::vector<std::future<std::uint64_t>> computed;
  computed.reserve(wanted.size());
  for (const Sweep& sweep : wanted) computed.push_back(std::async(std::launch::async, compute, sweep));
  std::uint64_t inputs = 0;
  bool same = true;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    inputs += wanted[i].count;
    if (computed[i].get() == recorded[i]) continue;
    std::cout << std::hex << std::showbase << "differs: " << form << ' ' << wanted[i].first << ' ' << wanted[i].count
              << ' ' << wanted[i].stride << std::dec << '\n';
    same = false;
  }
  if (same) std::cout << form << " agrees on " << inputs << " results\n" << std::flush;
  return same;
}

int compare(const std::vector<std::string>& args) {
  const bool exhaustive = args.size() == 2 && args[1] == "--exhaustive";
  std::ifstream file(args.size() == 1 || exhaustive ? args[0] : "");
  if (!file) {
    std::cerr << "usage: compare_approximations DIGESTS [--exhaustive], where DIGESTS is a readable file\n";
    return 2;
  }
  auto recorded = read_digests(file);
  bool passed = true;
  for (const auto& [form, compute] : forms()) passed &= agrees(form, compute, recorded[form], exhaustive);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace warpemu::conformance

int main(int argc, char** argv) { return warpemu::conformance::compare({argv + 1, argv + argc}); }
