// The options that set up the emulator, listed once for the command line and the environment.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <warpemu/options.hpp>

#include "runtime/api/devices.hpp"

namespace warpemu::internal {

struct Setting {
  std::string_view option;       ///< `max-regs`
  std::string_view variable;     ///< `WARPEMU_MAX_REGS`
  std::string_view placeholder;  ///< `N`; empty for a flag, which stands for `true`; `[=N]` for either.
  std::string_view help;
  /// Throws `InputError`, saying what is expected, for a bad value. The caller adds the option's or variable's name.
  void (*apply)(Options& options, std::string_view value);
  /// Null unless it names a file that a tool writes.
  std::string Options::* output = nullptr;

  /// Whether `value` is a path, to read or to write.
  [[nodiscard]] bool names_file(std::string_view value) const;
};

[[nodiscard]] std::span<const Setting> settings();

/// So that a further run leaves the files of the first alone.
void drop_outputs(Options& options);

/// For a machine that is not the one that the user asked to watch.
[[nodiscard]] Options without_tools(Options options);

/// Throws `InputError` for a number that no setting would have let through.
void check_ranges(const Options& options);

}  // namespace warpemu::internal
