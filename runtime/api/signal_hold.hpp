// Putting off the end of the program until it has cleared up.
#pragma once

namespace warpemu::internal {

/// While any exists, a signal that would end the `warpemu` command is only noted. It comes again when the last has
/// gone, so their owners must not wait for anything but a child that gets the signal too. A user's program keeps its
/// own handlers, and there a hold does nothing.
class SignalHold {
 public:
  SignalHold();
  SignalHold(const SignalHold&) = delete;
  SignalHold& operator=(const SignalHold&) = delete;
  ~SignalHold();

  /// For the handler. Says whether there is a hold.
  [[nodiscard]] static bool put_off(int signal) noexcept;
  /// The signal that is waiting, or 0.
  [[nodiscard]] static int pending() noexcept;
  /// Throws `Error` if there is one, so that long work unwinds.
  static void check();
};

}  // namespace warpemu::internal
