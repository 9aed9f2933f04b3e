// A command of the program: its options, its help and its work.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpemu/options.hpp>

#include "runtime/cli/status.hpp"

namespace warpemu::cli {

struct Option {
  /// Without dashes. `quiet,q` also has a short form.
  std::string_view name;
  /// What help calls its value; empty for a flag.
  std::string_view placeholder;
  std::string_view help;
  bool repeats = false;
};

/// What a user gave a command.
class Invocation {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  explicit Invocation(Values values) : values_(std::move(values)) {}

  [[nodiscard]] bool has(std::string_view option) const { return values_.contains(option); }
  [[nodiscard]] std::span<const std::string> all(std::string_view option) const;
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
  /// The words that belong to no option.
  [[nodiscard]] std::span<const std::string> operands() const { return all(""); }

  [[nodiscard]] Invocation without(const std::string& option) const;

  /// `options`, changed by those of `internal::settings()` that were given.
  [[nodiscard]] Options apply_settings(Options options) const;

 private:
  Values values_;
};

struct Command {
  std::string_view name;
  /// A line for the list of commands.
  std::string_view summary;
  /// What help says before and after the options.
  std::string_view usage;
  std::string_view examples;
  std::vector<Option> options;
  /// Its first operand starts another program's command line, which is passed on untouched.
  bool wraps_a_command = false;
  /// Or it does so unless that operand is one of its own.
  bool (*owns_operand)(const std::string& operand) = [](const std::string&) { return false; };
  /// Which of `internal::settings()` it takes.
  bool (*takes_setting)(std::string_view option) = [](std::string_view) { return false; };
  Status (*run)(const Invocation& invocation) = nullptr;
};

/// Parses the words after the command's name, and runs it or prints its help.
[[nodiscard]] Status invoke(const Command& command, const std::vector<std::string>& words);

/// Reports the exception being handled, and says how it should end the program.
[[nodiscard]] Status report_exception();

[[nodiscard]] Command run_command();
[[nodiscard]] Command debug_command();
[[nodiscard]] Command exec_command();
[[nodiscard]] Command env_command();
[[nodiscard]] Command record_command();
[[nodiscard]] Command replay_command();
[[nodiscard]] Command diff_command();
[[nodiscard]] Command fuzz_command();
[[nodiscard]] Command check_command();
[[nodiscard]] Command devices_command();
[[nodiscard]] Command occupancy_command();
[[nodiscard]] Command isa_command();
[[nodiscard]] Command playground_command();

}  // namespace warpemu::cli
