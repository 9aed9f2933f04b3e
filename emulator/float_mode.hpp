// Keeps the emulator's arithmetic apart from the floating-point mode of the program that it runs in.
#pragma once

#include <cfenv>
#include <optional>

namespace warpemu::emulator {

/// For its lifetime the calling thread rounds to nearest, keeps subnormals and traps nothing.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if (is_in_force()) return;
    std::fegetenv(&programs_.emplace());
    std::fesetenv(FE_DFL_ENV);
  }

  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

  ~DefaultFloatMode() {
    if (programs_) std::fesetenv(&*programs_);
  }

 private:
  /// Saving a whole environment would be a good part of a launch.
  static bool is_in_force() {
#ifdef __x86_64__
    constexpr unsigned raised_flags = 0x3f;
    constexpr unsigned initial_control = 0x1f80;
    return (__builtin_ia32_stmxcsr() & ~raised_flags) == initial_control;
#else
    return false;
#endif
  }

  std::optional<std::fenv_t> programs_;
};

}  // namespace warpemu::emulator
