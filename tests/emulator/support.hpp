// Small kernels for tests, run through the public API.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <warpemu/warpemu.hpp>

namespace warpemu::test {

using Words = std::vector<std::uint32_t>;

/// An entry with the parameters `(out, n)`, all on one line but for `body`. On entry `%out` and `%n` hold them, `%t`
/// and `%b` are the thread's and the block's x, `%i` counts through the grid, and `%mine` points at word `%i` of `out`.
inline std::string entry(std::string_view name, std::string_view body) {
  return ".visible .entry " + std::string(name) +
         "(.param .u64 out, .param .u32 n) { .reg .pred %p<8>; .reg .b32 %r<16>, %n, %t, %b, %i; "
         ".reg .b64 %rd<8>, %out, %mine; ld.param.u64 %out, [out]; ld.param.u32 %n, [n]; mov.u32 %t, %tid.x; "
         "mov.u32 %b, %ctaid.x; mov.u32 %i, %ntid.x; mad.lo.u32 %i, %b, %i, %t; mad.wide.u32 %mine, %i, 4, %out; " +
         std::string(body) + "\n}\n";
}

/// In the pattern, `{0}` counts up and `{1}` is one more.
inline std::string repeated(unsigned count, std::string_view pattern) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1) + '\n';
  return text;
}

/// The ways of scheduling under which every correct kernel must give the same results.
inline std::vector<Options> schedules() {
  return {{.threads = 1},       {.threads = 2},      {.threads = 16}, {.threads = 2, .engine = Engine::jit},
          {.schedule_seed = 1}, {.schedule_seed = 2}};
}

inline std::string describe(const Options& options) {
  return options.schedule_seed
             ? "seed " + std::to_string(*options.schedule_seed)
             : std::to_string(options.threads) + (options.engine == Engine::jit ? " threads, jit" : " threads");
}

/// A device with one module and one zeroed buffer, called `out`.
struct Rig {
  Rig(const std::string& ptx, std::size_t words, const Options& options = {})
      : device(options), module(device.load(ptx, "test.ptx")), out(device.allocate(4 * words, "out")) {}

  void launch(const LaunchShape& shape, std::uint32_t n = 0, std::string_view kernel = "k") {
    device.launch(module.kernel(kernel), shape, {out, n});
  }

  Words run(const LaunchShape& shape, std::uint32_t n = 0) {
    launch(shape, n);
    return out.read<std::uint32_t>();
  }

  /// Of the work so far.
  KernelFault fault() {
    try {
      device.synchronize();
    } catch (const KernelFault& caught) {
      return caught;
    }
    FAIL("there was no fault");
    return {"", {}};
  }

  Device device;
  Module module;
  Buffer out;
};

inline bool mentions(const std::exception& error, std::string_view text) {
  return std::string_view(error.what()).find(text) != std::string_view::npos;
}

}  // namespace warpemu::test

/// Shows the whole message when the text is not in it.
#define CHECK_MENTIONS(error, text) CHECK_MESSAGE(::warpemu::test::mentions(error, text), std::string((error).what()))
