// The library's one state: a device, its primary context, and the lock that every host thread takes to use it.
#pragma once

#include <mutex>
#include <optional>

#include <warpemu/warpemu.hpp>

#include "isa/device.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {

class Driver {
 public:
  /// Reads the `WARPEMU_*` variables the first time that it succeeds.
  static void initialize();
  /// Refuses before `initialize`, and in a process forked after it, which lacks the device's threads.
  [[nodiscard]] static Driver& instance();

  [[nodiscard]] const isa::DeviceProfile& profile() const { return *profile_; }

  void retain_context();
  /// The last release resets the context.
  void release_context();
  /// Frees everything in the context and forgets its fault. It must be retained before it is used again.
  void reset_context();

  /// Of the calling thread.
  static void set_current(ContextHandle context);
  [[nodiscard]] static ContextHandle current();

  /// Calls `body` with the thread's context. Once a kernel has faulted, every call fails with that fault's status.
  ///
  /// The device tells only one waiter of a fault. Waiting under the lock means that no other thread can take the
  /// launches that were dropped for finished before the fault is noted here.
  template <class Body>
  void use_context(Body body) {
    require(current() != ContextHandle::none, Status::invalid_context);
    const std::scoped_lock lock(mutex_);
    if (!context_) throw Refusal(Status::context_is_destroyed);
    require(fault_ == Status::success, fault_);
    try {
      body(*context_);
    } catch (const KernelFault& error) {
      // What is unsupported fails the kernel that needs it, and no other.
      if (error.fault().kind != Fault::Kind::unsupported) fault_ = status_of(error.fault().kind);
      throw;
    }
  }

 private:
  explicit Driver(const Options& options);
  void destroy_context();

  Device device_;
  const isa::DeviceProfile* profile_;
  std::mutex mutex_;
  std::optional<Context> context_;
  unsigned retain_count_ = 0;
  Status fault_ = Status::success;
};

/// The frame of a call that names a device. There is one, number 0.
template <class Body>
Status with_device(int device, Body body) noexcept {
  return guarded([&] {
    Driver& driver = Driver::instance();
    require(device == 0, Status::invalid_device);
    body(driver);
  });
}

/// The frame of a call that works in the current context.
template <class Body>
Status with_context(Body body) noexcept {
  return guarded([&] { Driver::instance().use_context(body); });
}

}  // namespace warpemu::cuda
