#include "runtime/recorder/real.hpp"

#include <cstdio>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/diff/recording/order.hpp"

namespace warpemu::cuda::recorder {

const diff::Driver& real_driver() {
  static const auto* const driver = new diff::Driver(diff::RecordingOrder::from_environment().driver);
  return *driver;
}

void* find_real(const char* name) noexcept {
  static const bool is_loaded = [] {
    try {
      std::ignore = real_driver();
      return true;
    } catch (const std::exception& error) {
      warn(error.what());
      return false;
    }
  }();
  return is_loaded ? real_driver().find(name) : nullptr;
}

bool is_capturing(StreamHandle stream) {
  CaptureStatus status = CaptureStatus::none;
  return PASS_ON(cuStreamIsCapturing, stream, &status) != Status::success || status != CaptureStatus::none;
}

ContextHandle current_context() {
  ContextHandle context = ContextHandle::none;
  PASS_ON(cuCtxGetCurrent, &context);
  return context;
}

void warn(std::string_view message) noexcept {
  std::fprintf(stderr, "warpemu: warning: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace warpemu::cuda::recorder
