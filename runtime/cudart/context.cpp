#include "runtime/cudart/context.hpp"

#include <map>
#include <mutex>
#include <optional>

#include "runtime/cuda/api/devices.hpp"

namespace warpemu::cudart {
namespace {

/// The primary contexts that the runtime has retained. A reset empties one, but its handle stays.
class Primaries {
 public:
  ContextHandle retain(int device) {
    unsigned flags = 0;
    int is_active = 0;
    const std::scoped_lock lock(mutex_);
    check(cuDevicePrimaryCtxGetState(device, &flags, &is_active));
    ContextHandle& context = contexts_[device];
    if (!is_active || context == ContextHandle::none) check(cuDevicePrimaryCtxRetain(&context, device));
    return context;
  }

  std::optional<int> device_of(ContextHandle context) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [device, primary] : contexts_) {
      if (primary == context) return device;
    }
    return std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::map<int, ContextHandle> contexts_;
};

/// Never destroyed: programs call CUDA from their static destructors.
Primaries& primaries() {
  static auto* const instance = new Primaries;
  return *instance;
}

/// NVIDIA's driver, which does the work under `warpemu record`, still tells the device of a context that was reset.
bool was_reset(int device) {
  unsigned flags = 0;
  int is_active = 1;
  cuDevicePrimaryCtxGetState(device, &flags, &is_active);
  return is_active == 0 && primaries().device_of(current_context()).has_value();
}

constinit thread_local int preferred_device = 0;

}  // namespace

void initialise() { check(cuInit(0)); }

void require_context() {
  int device = 0;
  if (cuCtxGetDevice(&device) == Status::success && !was_reset(device)) return;
  initialise();
  check(cuCtxSetCurrent(primary_context(current_device())));
}

int current_device() {
  int device = 0;
  if (cuCtxGetDevice(&device) == Status::success) return device;
  const ContextHandle context = current_context();
  if (context == ContextHandle::none) return preferred_device;
  // A primary context comes back after a reset. One that the program created and destroyed does not.
  const std::optional<int> owner = primaries().device_of(context);
  require(owner.has_value(), Status::context_is_destroyed);
  return *owner;
}

ContextHandle current_context() {
  ContextHandle context{};
  check(cuCtxGetCurrent(&context));
  return context;
}

ContextHandle primary_context(int device) { return primaries().retain(device); }

void require_device(int device) {
  int handle = 0;
  check(cuDeviceGet(&handle, device));
}

void prefer_device(int device) { preferred_device = device; }

}  // namespace warpemu::cudart
