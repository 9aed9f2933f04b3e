// What running kernels share with each other and with the host.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>

#include "emulator/memory/global_memory.hpp"
#include "emulator/memory/heap.hpp"
#include "emulator/memory/parameter_buffers.hpp"
#include "emulator/memory/texture_table.hpp"
#include "emulator/observers/observer.hpp"
#include "emulator/settings.hpp"

namespace warpemu::emulator {

class Environment {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// The observer, if any, must outlive the environment.
  Environment(const Settings& settings, Observer* observer);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// For `Scheduler::set_limits`.
  void set_limits(const Limits& limits) { settings_.limits = limits; }
  [[nodiscard]] const isa::DeviceProfile& device() const { return *settings_.device; }
  [[nodiscard]] Observer* observer() const { return observer_; }
  /// The observer, if it watches warps.
  [[nodiscard]] Observer* warp_observer() const { return warp_observer_; }
  [[nodiscard]] GlobalMemory& memory() { return memory_; }
  [[nodiscard]] Heap& heap() { return heap_; }
  [[nodiscard]] ParameterBuffers& parameter_buffers() { return parameter_buffers_; }
  [[nodiscard]] TextureTable& textures() { return textures_; }

  /// A read-only copy in device memory, made once. `text` must live for ever. Throws `std::bad_alloc`.
  [[nodiscard]] std::uint64_t address_of_text(std::string_view text);

  /// Tells the observer, if there is one, of a copy or a fill that the host or a transfer is about to make.
  void announce_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) const;
  /// Says which transfer this thread runs from now on, if any.
  static void set_running_transfer(const Notes* task);

  /// What kernels print goes to standard output, unless a sink is set.
  void redirect_output(Sink sink);
  void print(std::string_view text);

  /// Nanoseconds since the machine started; later at every call. Under a schedule seed, time passes only here and in
  /// `sleep`, so that it is reproducible.
  [[nodiscard]] std::uint64_t now();
  /// What `%globaltimer` shows when the machine starts.
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  void sleep(std::uint64_t nanoseconds) { latest_time_ += settings_.schedule_seed ? nanoseconds : 0; }

 private:
  Settings settings_;
  Observer* observer_;
  Observer* warp_observer_;
  GlobalMemory memory_;
  Heap heap_;
  ParameterBuffers parameter_buffers_{memory_};
  std::mutex texts_mutex_;
  std::map<std::string_view, std::uint64_t> texts_;
  TextureTable textures_;
  std::mutex output_mutex_;
  Sink sink_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t epoch_ = 0;
  std::atomic<std::uint64_t> latest_time_ = 0;
};

}  // namespace warpemu::emulator
