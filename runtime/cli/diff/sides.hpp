// The two sides that `diff` and `fuzz` compare.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cli/command.hpp"
#include "runtime/cli/job/execution.hpp"
#include "runtime/diff/gpu/driver.hpp"

namespace warpemu::cli {

/// What runs a job, or once ran it.
struct Side {
  /// What reports call it: `emulator`, `GPU`, `jit`, `other.ptx`.
  std::string name;
  Job job;
  std::optional<diff::Driver> gpu;
  /// For the GPU's compiler.
  bool optimises = true;
  /// Empty unless it is one.
  std::filesystem::path recording;

  [[nodiscard]] bool is_emulator() const { return !gpu && recording.empty(); }
};

/// The first is always the emulator.
struct Sides {
  Side ours;
  Side theirs;
};

[[nodiscard]] Option against_option();

/// What `--against` says.
class Opponent {
 public:
  /// Refuses what it does not know, and a GPU that is not there.
  explicit Opponent(const Invocation& invocation);

  [[nodiscard]] bool has_files() const { return !ptx_.empty() || !recording_.empty(); }
  /// `ours`, changed as they ask.
  [[nodiscard]] Options their_options(Options ours) const;
  [[nodiscard]] Sides sides_of(Job job) const;

 private:
  void add(const std::string& word, const Origin& origin);

  std::vector<std::string> words_;
  bool wants_gpu_ = false;
  std::optional<diff::Driver> gpu_;
  std::filesystem::path recording_;
  std::vector<Text> ptx_;
  Invocation::Values settings_;
};

/// A job on both sides, with its buffers at the same addresses if they can be, so that pointers in them compare equal.
/// The sides must outlive it.
struct Trials {
  /// Throws for bad input. Runs nothing.
  explicit Trials(const Sides& sides);

  void run();

  std::unique_ptr<Execution> theirs;
  std::unique_ptr<Execution> ours;
  Ending their_ending;
  Ending our_ending;
};

}  // namespace warpemu::cli
