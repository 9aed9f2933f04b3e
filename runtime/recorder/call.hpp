// A launch as a program asks for it.
#pragma once

#include <functional>

#include "runtime/cuda/api/launches.hpp"

namespace warpemu::cuda::recorder {

struct Call {
  FunctionHandle function = FunctionHandle::none;
  LaunchConfig config{};
  void** arguments = nullptr;
  void** extra = nullptr;
  /// Passes it on to the driver.
  std::function<Status()> start;
  /// For work that the recorder cannot look into: why. Without a function it is a graph.
  const char* reason = nullptr;
};

}  // namespace warpemu::cuda::recorder
