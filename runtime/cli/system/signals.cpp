#include "runtime/cli/system/signals.hpp"

#include <atomic>
#include <csignal>

#include <sys/wait.h>

#include "runtime/api/descriptor.hpp"
#include "runtime/api/signal_hold.hpp"

namespace warpemu::cli {
namespace {

using internal::SignalHold;

std::atomic<pid_t> awaited_child = 0;
std::atomic<bool> catching = false;
std::atomic<bool> interrupted = false;
sighandler_t inherited_pipe_action = SIG_DFL;
sighandler_t inherited_size_action = SIG_DFL;

void on_signal(int signal) {
  if (signal == SIGINT && catching && !interrupted.exchange(true)) return;
  if (SignalHold::put_off(signal)) {
    if (const pid_t child = awaited_child; child != 0) ::kill(child, signal);
    return;
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void set_up_signals() {
  inherited_pipe_action = std::signal(SIGPIPE, SIG_IGN);
  inherited_size_action = std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What `nohup` or a shell's `&` asked to ignore stays ignored.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void restore_signals() {
  std::signal(SIGPIPE, inherited_pipe_action);
  std::signal(SIGXFSZ, inherited_size_action);
}

int wait_for_child(pid_t child) {
  awaited_child = child;
  if (const int signal = SignalHold::pending(); signal != 0) ::kill(child, signal);
  // Until the child is reaped, its number cannot pass to another process.
  siginfo_t ending{};
  internal::retry([&] { return ::waitid(P_PID, child, &ending, WEXITED | WNOWAIT); });
  awaited_child = 0;
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

InterruptCatcher::InterruptCatcher() {
  interrupted = false;
  catching = true;
}

InterruptCatcher::~InterruptCatcher() { catching = false; }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it means something only while a catcher exists.
bool InterruptCatcher::caught() const { return interrupted || SignalHold::pending() != 0; }

}  // namespace warpemu::cli
