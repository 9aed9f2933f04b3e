// The observers that options ask for, and where their reports go.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <warpemu/options.hpp>

namespace warpemu::emulator {
class Observer;
class Poison;
}  // namespace warpemu::emulator

namespace warpemu::internal {

class ProfileReports;
class Sanitizer;

/// Unless `finish` or `discard` comes first, it finishes when it is destroyed or else when the process exits. Text and
/// complaints then go to standard error.
class Tools {
 public:
  /// Throws `InputError` for a file that cannot be written. A `guest`, which watches warps, comes after the tools.
  explicit Tools(const Options& options, emulator::Observer* guest = nullptr);
  ~Tools();

  /// Null when no tool is asked for.
  [[nodiscard]] emulator::Observer* observer() const;

  /// Each is null unless the options ask for it.
  [[nodiscard]] Sanitizer* sanitizer() const;
  [[nodiscard]] const emulator::Poison* poison() const;
  [[nodiscard]] ProfileReports* profile() const;

  /// Prints the reports and completes the files; later work goes unseen. Throws `InputError` if a file was lost.
  void finish(const std::function<void(std::string_view)>& print);
  /// Prints nothing, and leaves older files as they are.
  void discard();

  class Set;

 private:
  std::unique_ptr<Set> set_;
};

}  // namespace warpemu::internal
