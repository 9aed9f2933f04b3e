#include "runtime/cli/schedules.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/api/settings.hpp"
#include "runtime/api/signal_hold.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t most_schedules = 1'000'000;

struct Outcome {
  std::optional<std::uint64_t> seed;
  File output = File::scratch("the output of a run", 0);
  File digests = File::scratch("the results of a run", 0);
  int status = 0;
};

std::uint64_t parse_count(const std::string& text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size() || count == 0 || count > most_schedules) {
    refuse("--schedules: expected a number of runs from 1 to {}, not {}", most_schedules, quote(text));
  }
  return count;
}

struct LineDifference {
  std::uint64_t number;
  /// Empty past the end.
  std::optional<std::string> usual;
  std::optional<std::string> other;
};

std::optional<LineDifference> first_difference(const File& usual, const File& other) {
  std::ifstream usual_lines(usual.descriptor().path());
  std::ifstream other_lines(other.descriptor().path());
  const auto next = [](std::ifstream& lines) {
    std::string line;
    return std::getline(lines, line) ? std::optional(line) : std::nullopt;
  };
  for (std::uint64_t number = 1;; ++number) {
    LineDifference lines{number, next(usual_lines), next(other_lines)};
    if (lines.usual != lines.other) return lines;
    if (!lines.usual) return std::nullopt;
  }
}

std::optional<std::string> describe_difference(const Outcome& usual, const Outcome& other) {
  if (const auto lines = first_difference(usual.output, other.output)) {
    const auto show = [](const std::optional<std::string>& line) { return line ? quote(*line) : "missing"; };
    return fmt::format("line {} of the output is {}, not {}", lines->number, show(lines->other), show(lines->usual));
  }
  if (usual.status != other.status) return fmt::format("the exit status is {}, not {}", other.status, usual.status);
  const auto lines = first_difference(usual.digests, other.digests);
  if (!lines) return std::nullopt;
  const std::string line = lines->usual.value_or(lines->other.value_or(""));
  return fmt::format("{} ends with other values", quote(line.substr(0, line.rfind(' '))));
}

/// Says whether this is the child. Otherwise the child has ended.
bool fork_trial(Outcome& outcome, off_t input_start) {
  // The child may have files to remove, so it must get a signal and outlive it.
  const internal::SignalHold hold;
  const pid_t child = ::fork();
  if (child < 0) refuse("cannot start a process: {}", std::strerror(errno));
  if (child != 0) {
    const int status = wait_for_child(child);
    outcome.status = WIFSIGNALED(status) ? shell_signal_base + WTERMSIG(status) : WEXITSTATUS(status);
    return false;
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  // Every run must read the same, and only a file can be read again.
  input_start >= 0 ? ::lseek(STDIN_FILENO, input_start, SEEK_SET) : ::dup2(nothing, STDIN_FILENO);
  ::dup2(outcome.output.descriptor().number(), STDOUT_FILENO);
  if (outcome.seed) ::dup2(nothing, STDERR_FILENO);
  return true;
}

[[noreturn]] void conclude(const Outcome& usual, std::span<const std::unique_ptr<Outcome>> others,
                           std::uint64_t count) {
  const File& output = usual.output;
  for (std::uint64_t at = 0; at < output.size(); at += chunk_bytes) console::print(output.read_some(at, chunk_bytes));
  console::finish();
  if (usual.status == static_cast<int>(Status::bad_input) && others.front()->status == usual.status) {
    std::_Exit(usual.status);
  }
  for (const std::unique_ptr<Outcome>& other : others) {
    const std::optional<std::string> difference = describe_difference(usual, *other);
    if (!difference) continue;
    console::report_error(fmt::format("under seed {0}, {1}\nnote: to see that run, use --schedule-seed {0} --poison",
                                      other->seed.value_or(0), *difference));
    std::_Exit(std::max(usual.status, static_cast<int>(Status::failure)));
  }
  console::report(fmt::format("warpemu: the results are the same under {}", counted(count, "seed")));
  std::_Exit(usual.status);
}

}  // namespace

Option schedules_option() {
  return {"schedules", "N", "Also run under seeds 1 to N with --poison, and name one whose results differ."};
}

void Trial::adapt(Options& options) const {
  if (!seed) return;
  options.schedule_seed = seed;
  options.poison = true;
  options.profile = false;
  internal::drop_outputs(options);
}

void Trial::adapt_environment() const {
  if (!seed) return;
  ::setenv("WARPEMU_SCHEDULE_SEED", std::to_string(*seed).c_str(), 1);
  ::setenv("WARPEMU_POISON", "1", 1);
  ::unsetenv("WARPEMU_REPORTS");
  ::unsetenv("WARPEMU_PROFILE");
  for (const internal::Setting& setting : internal::settings()) {
    if (setting.output != nullptr) ::unsetenv(std::string(setting.variable).c_str());
  }
}

Trial fork_trials(const Invocation& invocation) {
  const std::optional<std::string> text = invocation.value("schedules");
  if (!text) return {};
  const std::uint64_t count = parse_count(*text);
  const off_t input_start = ::isatty(STDIN_FILENO) != 0 ? -1 : ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  console::flush();
  std::signal(SIGCHLD, SIG_DFL);
  const auto trial_of = [](const Outcome& outcome) {
    return Trial{outcome.seed,
                 fmt::format("/proc/self/fd/{}", ::fcntl(outcome.digests.descriptor().number(), F_DUPFD_CLOEXEC, 3))};
  };

  // Of two seeded runs that differ, one differs from the ordinary run, so no more are needed.
  std::vector<std::unique_ptr<Outcome>> kept;
  for (std::uint64_t seed = 1; seed <= count && kept.size() < 2; ++seed) {
    auto outcome = std::make_unique<Outcome>();
    outcome->seed = seed;
    if (fork_trial(*outcome, input_start)) return trial_of(*outcome);
    if (kept.empty() || describe_difference(*kept.front(), *outcome)) kept.push_back(std::move(outcome));
  }
  Outcome usual;
  if (fork_trial(usual, input_start)) return trial_of(usual);
  conclude(usual, kept, count);
}

}  // namespace warpemu::cli
