// What signals do to the program.
#pragma once

namespace warpemu::cli {

/// Turns a closed pipe and a file past its size limit into failed writes, which can be reported.
void set_up_signals();

/// Undoes that, before another program inherits it.
void restore_signals();

/// While one exists, the first Ctrl-C is only noted. The second ends the program at once.
class InterruptCatcher {
 public:
  InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher();

  [[nodiscard]] bool caught() const;
};

}  // namespace warpemu::cli
