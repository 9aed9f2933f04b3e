// Whether the emulator does what was recorded.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/cli/recordings/stage.hpp"

namespace warpemu::cli {

struct Verdict {
  enum class Kind : std::uint8_t {
    agrees,
    /// It agrees but for results that depend on scheduling.
    varies,
    differs,
    skipped,
    /// Of a whole file.
    unreadable,
  };

  Kind kind = Kind::agrees;
  /// One line, and any number of further ones.
  std::string summary;
  std::string details;
};

/// All of the text, with the control characters but for line ends escaped.
[[nodiscard]] std::string printable_lines(std::string_view text);

/// Unless `exact`, it overlooks a difference where the launch's results are shown to depend on scheduling.
[[nodiscard]] Verdict replay(const diff::Reader& reader, const diff::RecordedLaunch& launch, RecordedModules& modules,
                             const Options& options, bool exact);

}  // namespace warpemu::cli
