// Queues of work that run beside each other and beside the host.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <warpemu/buffer.hpp>
#include <warpemu/export.hpp>
#include <warpemu/launch.hpp>
#include <warpemu/module.hpp>

namespace warpemu {

/// A point in a stream.
class WARPEMU_API Event {
 public:
  /// Whether the stream has got there.
  [[nodiscard]] bool is_done() const;
  /// Waits until it has. Throws `KernelFault` as `Device::synchronize` does.
  void synchronize() const;
  /// Waits for both events.
  [[nodiscard]] std::chrono::nanoseconds time_since(const Event& start) const;

 private:
  friend struct internal::Access;
  struct State;
  explicit Event(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

/// Work in one stream runs in order. Each call queues some and returns; it throws `InputError` for a range that does
/// not lie in its buffer, or for something of another device. Copies of a `Stream` are the same stream.
class WARPEMU_API Stream {
 public:
  /// As `Device::launch`. A launch is done when its children are.
  void launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<Argument>& arguments = {});

  /// Takes a copy of `bytes` before it returns.
  void write(const Buffer& to, std::span<const std::byte> bytes, std::size_t offset = 0);
  /// `bytes` must stay valid until the stream has got past the read.
  void read(const Buffer& from, std::span<std::byte> bytes, std::size_t offset = 0);
  void copy(const Buffer& to, const Buffer& from, std::size_t bytes, std::size_t to_offset = 0,
            std::size_t from_offset = 0);

  /// Calls `function` on a thread that runs all the device's host functions. It must not throw or wait for the device.
  void call(std::function<void()> function);

  [[nodiscard]] Event record();
  /// What is queued from now on starts only once `event` is done.
  void wait(const Event& event);

  /// Waits for this stream alone. Throws `KernelFault` as `Device::synchronize` does.
  void synchronize();

 private:
  friend struct internal::Access;
  struct State;
  explicit Stream(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace warpemu
