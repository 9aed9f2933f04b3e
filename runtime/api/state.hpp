// What is behind the API's handles. Each keeps the core alive, and lets go of it last.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <warpemu/warpemu.hpp>

#include "runtime/api/core.hpp"

namespace warpemu {

struct [[gnu::visibility("hidden")]] Device::State {
  std::shared_ptr<internal::Core> core;
  Stream stream;
};

struct [[gnu::visibility("hidden")]] Buffer::State {
  State(std::shared_ptr<internal::Core> of_core, std::shared_ptr<emulator::LoadedModule> of_module, std::uint64_t start,
        std::size_t bytes);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  /// Throws `InputError` for a range that does not lie in the buffer.
  [[nodiscard]] std::byte* host_range(std::size_t offset, std::size_t bytes) const;

  std::shared_ptr<internal::Core> core;
  /// Null unless it is a variable.
  std::shared_ptr<emulator::LoadedModule> module;
  std::uint64_t address;
  std::size_t size;
};

struct [[gnu::visibility("hidden")]] Module::State {
  std::shared_ptr<internal::Core> core;
  internal::LoadedPtx ptx;
};

struct [[gnu::visibility("hidden")]] Kernel::State {
  /// Throws `KernelFault` when the kernel needs something unsupported.
  [[nodiscard]] const emulator::Executable& executable() const;
  /// The same, and `InputError` for a shape in which the device cannot run it.
  [[nodiscard]] emulator::Shape fit(const LaunchShape& shape) const;

  std::shared_ptr<internal::Core> core;
  std::shared_ptr<emulator::LoadedModule> module;
  std::uint32_t index;
  std::vector<Parameter> parameters;
};

struct [[gnu::visibility("hidden")]] Stream::State {
  std::shared_ptr<internal::Core> core;
  emulator::StreamId id;
  /// Whether a call blocks when the host is thousands of launches ahead.
  bool is_paced = true;
};

struct [[gnu::visibility("hidden")]] Event::State {
  std::shared_ptr<internal::Core> core;
  emulator::Ticket marker;
};

struct internal::Access {
  template <class Handle, class... Parts>
  [[nodiscard]] static Handle make(Parts&&... parts) {
    return Handle(std::shared_ptr<typename Handle::State>(new typename Handle::State{std::forward<Parts>(parts)...}));
  }

  /// A device with a further observer, if it is not null, which must outlive it.
  [[nodiscard]] static Device watched_device(const Options& options, emulator::Observer* guest);

  template <class Handle>
  [[nodiscard]] static const auto& state(const Handle& handle) {
    return *handle.state_;
  }

  template <class Handle>
  [[nodiscard]] static Core& core(const Handle& handle) {
    return *handle.state_->core;
  }
};

}  // namespace warpemu
