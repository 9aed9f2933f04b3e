// The process's CUDA state, and the ways in which a call enters it.
//
// One lock guards all of it. A call holds that lock, except while it waits for the device: one thread must be able to
// release a kernel that another waits for. Calls may call each other.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "isa/device.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/guest/output.hpp"
#include "runtime/cuda/status.hpp"

namespace warpemu::emulator {
class GlobalMemory;
class Machine;
struct Limits;
}  // namespace warpemu::emulator

namespace warpemu::internal {
class Core;
}

namespace warpemu::cuda {

inline constexpr int driver_version = 13000;

struct Device {
  /// Its number before `CUDA_VISIBLE_DEVICES` is applied.
  int slot = 0;
  Context* primary = nullptr;
};

class Driver {
 public:
  /// Makes the one driver, from the environment's settings, unless it is there.
  static void initialize();

  [[nodiscard]] internal::Core& core() const { return *core_; }
  [[nodiscard]] emulator::Machine& machine() const;
  [[nodiscard]] emulator::GlobalMemory& memory() const;
  [[nodiscard]] const isa::DeviceProfile& profile() const;
  /// Refuses with `invalid_device`.
  [[nodiscard]] Device& device(int ordinal);
  /// The limits of the device runtime are the machine's, so they last for as long as any context does.
  void restore_limits_if_unused();

  std::vector<Device> devices;
  /// The primary contexts, and the others until they are destroyed.
  std::vector<Context*> contexts;
  KernelOutput output;
  std::shared_ptr<const emulator::Fault> reported_fault;
  /// What the present call waits for at its end.
  Ticket milestone;
  std::uint64_t activations = 0;
  std::uint64_t synchronizations = 0;

 private:
  std::unique_ptr<internal::Core> core_;
  std::unique_ptr<const emulator::Limits> first_limits_;

  Driver();
};

/// Only once there is one.
[[nodiscard]] Driver& driver();

/// Lets go of the lock for its lifetime.
struct Unlocked {
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();
};

/// For its lifetime this thread runs a program's host function, and every call gets `not_permitted`.
struct InHostFunction {
  InHostFunction();
  InHostFunction(const InHostFunction&) = delete;
  InHostFunction& operator=(const InHostFunction&) = delete;
  ~InHostFunction();
};

Status run_locked(void (*run)(const void* body), const void* body) noexcept;

template <class Body>
Status with_driver(const Body& body) noexcept {
  return run_locked([](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

template <class Body>
Status with_device(int ordinal, const Body& body) noexcept {
  return with_driver([&] { body(driver().device(ordinal)); });
}

/// The context must be usable. No handle means the current one.
template <class Body>
Status with_context(ContextHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    Context& context = context_of(handle);
    context.require_usable();
    body(context);
  });
}

template <class Body>
Status with_context(const Body& body) noexcept {
  return with_context(ContextHandle::none, body);
}

}  // namespace warpemu::cuda
