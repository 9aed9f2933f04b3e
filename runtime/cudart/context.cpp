#include "runtime/cudart/context.hpp"

#include <algorithm>
#include <map>
#include <mutex>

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

  bool has(ContextHandle context) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(contexts_, [&](const auto& entry) { return entry.second == context; });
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

/// The driver still tells the device of a primary context that was reset.
bool was_reset(int device) {
  unsigned flags = 0;
  int is_active = 1;
  cuDevicePrimaryCtxGetState(device, &flags, &is_active);
  return is_active == 0 && primaries().has(current_context());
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
  const Status status = cuCtxGetDevice(&device);
  if (status == Status::invalid_context) return preferred_device;
  check(status);
  return device;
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
