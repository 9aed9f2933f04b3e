// What signals do to the program.
#pragma once

#include <sys/types.h>

namespace warpemu::cli {

/// A shell adds this to the number of the signal that ended a program, to give its status.
inline constexpr int shell_signal_base = 128;

/// Turns a closed pipe and a file past its size limit into failed writes, which can be reported. SIGINT,
/// SIGTERM and SIGHUP end the program once no `SignalHold` is left.
void set_up_signals();

/// Undoes that, before another program inherits it.
void restore_signals();

/// Its status as `waitpid` gives it. A signal that a `SignalHold` puts off is passed on to the child.
[[nodiscard]] int wait_for_child(pid_t child);

/// While one exists, the first Ctrl-C is only noted. The second ends the program.
class InterruptCatcher {
 public:
  InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher();

  /// Also true while a signal is put off, since the work in hand should stop then too.
  [[nodiscard]] bool caught() const;
};

}  // namespace warpemu::cli
