// What the tests of libcuda.so.1 start from. They call it as a CUDA program does. Outside the suite "emulated", what
// they expect was confirmed against NVIDIA's driver 580 on an H200, with each case in a process of its own.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cuda/api/modules.hpp"

namespace warpemu::cuda {

using enum Status;
using Words = std::vector<std::uint32_t>;

extern const char* const ptx;

/// A fresh context with the module above, four zeroed words on the device, a flag on the host, and a blocking stream.
struct Program {
  explicit Program(int ordinal = 0);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] FunctionHandle function(const char* name) const;
  /// Each thread's word becomes `word * factor + amount`.
  Status launch(std::uint32_t factor, std::uint32_t amount, StreamHandle in = {}, DeviceAddress values = 0,
                unsigned threads = 4, unsigned shared_bytes = 0) const;
  /// Blocks a stream until `release`.
  void block(StreamHandle in) const;
  void release() const;
  [[nodiscard]] std::uint32_t first_word() const;

  int device;
  ContextHandle context{};
  ModuleHandle module{};
  FunctionHandle affine{};
  DeviceAddress words = 0;
  void* flag = nullptr;
  StreamHandle stream{};
};

[[nodiscard]] Words download(DeviceAddress address, std::size_t count = 4);
[[nodiscard]] DeviceAddress address_of(const void* pointer);
[[nodiscard]] StreamHandle new_stream(unsigned flags = 0);
[[nodiscard]] EventHandle new_event(unsigned flags = 0);

/// What a call gives back through its first parameter.
template <class Result, class... Parameters, class... Arguments>
[[nodiscard]] Result result_of(Status (*call)(Result*, Parameters...) noexcept, Arguments... arguments) {
  Result result{};
  REQUIRE(call(&result, arguments...) == success);
  return result;
}

/// What `body` writes to a file descriptor.
[[nodiscard]] std::string written_to(int descriptor, const std::function<void()>& body);

}  // namespace warpemu::cuda
