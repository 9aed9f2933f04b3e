// Which stream a program means by no stream.
#pragma once

namespace warpemu::cuda {

/// For its lifetime, that is this thread's own stream instead of the legacy one.
struct PerThreadDefault {
  PerThreadDefault() { is_in_force = true; }
  PerThreadDefault(const PerThreadDefault&) = delete;
  PerThreadDefault& operator=(const PerThreadDefault&) = delete;
  ~PerThreadDefault() { is_in_force = false; }

  static inline thread_local bool is_in_force = false;
};

}  // namespace warpemu::cuda
