#include "runtime/cli/exec/supervision.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/api/sanitizer/journal.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/sanitizer/suppressions.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/system/process.hpp"
#include "runtime/cli/system/signals.hpp"

namespace warpemu::cli {
namespace {

using internal::Journal;

sigset_t relayed_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
    ::sigaddset(&signals, number);
  }
  return signals;
}

/// Passes on what other processes send. What the terminal sends reaches the child by itself.
int wait_for(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (::sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code <= 0) {
      ::kill(child, signal.si_signo);
    }
  }
  return status;
}

[[noreturn]] void die_of(int number) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(number, SIG_DFL);
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, number);
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  std::_Exit(shell_signal_base + number);
}

}  // namespace

std::optional<int> fork_and_wait() {
  console::flush();
  const sigset_t signals = relayed_signals();
  sigset_t old_signals;
  ::sigprocmask(SIG_BLOCK, &signals, &old_signals);
  const auto old_child_handler = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = ::fork();
  if (child < 0) refuse("cannot start a process: {}", std::strerror(errno));
  if (child != 0) return wait_for(child, signals);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGCHLD, old_child_handler);
  ::sigprocmask(SIG_SETMASK, &old_signals, nullptr);
  return std::nullopt;
}

void end_as_child_did(int status, Status for_success) {
  if (WIFSIGNALED(status)) die_of(WTERMSIG(status));
  std::_Exit(WEXITSTATUS(status) == 0 ? static_cast<int>(for_success) : WEXITSTATUS(status));
}

void supervise(const Options& options) {
  if (!internal::Sanitizer::is_asked_for(options)) return;
  // A bad file is better refused here than as an error code in the program.
  const internal::Suppressions suppressions(options.suppressions);
  Journal journal(options, Journal::inherited());
  std::optional<ScratchFolder> folder(std::in_place);
  const std::filesystem::path file = folder->path() / "findings";
  write_file(file, "");

  const std::optional<int> status = fork_and_wait();
  if (!status) {
    ::setenv(Journal::variable, file.c_str(), 1);
    ::unsetenv("WARPEMU_SANITIZE_JSON");
    ::unsetenv("WARPEMU_SANITIZE_SARIF");
    return folder->leave();
  }
  journal.adopt(file);
  folder.reset();
  journal.finish();
  end_as_child_did(*status, journal.is_empty() ? Status::success : Status::failure);
}

}  // namespace warpemu::cli
