#include "runtime/cli/system/signals.hpp"

#include <atomic>
#include <csignal>

#include "runtime/api/output_file.hpp"

namespace warpemu::cli {
namespace {

std::atomic<bool> catching = false;
std::atomic<bool> interrupted = false;
sighandler_t inherited_pipe_action = SIG_DFL;
sighandler_t inherited_size_action = SIG_DFL;

void on_signal(int signal) {
  if (signal == SIGINT && catching && !interrupted.exchange(true)) return;
  internal::OutputFile::remove_draft();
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

InterruptCatcher::InterruptCatcher() {
  interrupted = false;
  catching = true;
}

InterruptCatcher::~InterruptCatcher() { catching = false; }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it means something only while a catcher exists.
bool InterruptCatcher::caught() const { return interrupted; }

}  // namespace warpemu::cli
