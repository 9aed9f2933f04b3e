// `--schedules`: runs a job or a program again under several seeds, and compares what comes out.
#pragma once

#include <filesystem>
#include <optional>

#include <warpemu/options.hpp>

#include "runtime/cli/command.hpp"

namespace warpemu::cli {

[[nodiscard]] Option schedules_option();

/// One of the runs, in a process of its own. Its standard output and exit status are compared with the others'.
struct Trial {
  /// Empty for the ordinary run, which comes last, and whose output and files the user gets.
  std::optional<std::uint64_t> seed;
  /// For further results to compare, a line each: `NAME HASH`. Empty when there is only the ordinary run.
  std::filesystem::path digests;

  /// Gives a seeded run its seed and poison, and keeps it from writing the tools' files.
  void adapt(Options& options) const;
  /// The same through the environment.
  void adapt_environment() const;
};

/// Without the option it just returns. With it, it returns once in each of several child processes, and then ends this
/// one as the ordinary run ended, or with a failure if a seed made a difference.
[[nodiscard]] Trial fork_trials(const Invocation& invocation);

}  // namespace warpemu::cli
