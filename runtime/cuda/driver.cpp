// The life of the driver and of its primary context.
#include "runtime/cuda/driver.hpp"

#include <atomic>

#include <pthread.h>

namespace warpemu::cuda {
namespace {

// Nothing here has a destructor and the driver is never deleted, since programs call from their static destructors.
std::atomic<Driver*> the_driver = nullptr;
std::atomic<bool> forked = false;
thread_local ContextHandle current_context = ContextHandle::none;

}  // namespace

void Driver::initialize() {
  // Before anything that locks: a child may have inherited a lock whose holder stayed behind.
  require(!forked, Status::not_initialized);
  [[maybe_unused]] static const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  static auto* const driver = new Driver(Options::from_environment());
  the_driver = driver;
}

Driver& Driver::instance() {
  Driver* driver = the_driver;
  require(driver != nullptr && !forked, Status::not_initialized);
  return *driver;
}

Driver::Driver(const Options& options) : device_(options), profile_(isa::find_device(options.device)) {}

void Driver::retain_context() {
  const std::scoped_lock lock(mutex_);
  if (!context_) context_.emplace(device_);
  ++retain_count_;
}

void Driver::release_context() {
  const std::scoped_lock lock(mutex_);
  require(retain_count_ > 0, Status::invalid_context);
  if (--retain_count_ == 0) destroy_context();
}

void Driver::reset_context() {
  const std::scoped_lock lock(mutex_);
  destroy_context();
}

void Driver::destroy_context() {
  try {
    device_.synchronize();
  } catch (const KernelFault& error) {
    report(error.what());
  }
  context_.reset();
  fault_ = Status::success;
}

void Driver::set_current(ContextHandle context) {
  require(context == ContextHandle::none || context == ContextHandle::primary, Status::invalid_context);
  current_context = context;
}

ContextHandle Driver::current() { return current_context; }

}  // namespace warpemu::cuda
