#include "runtime/api/signal_hold.hpp"

#include <atomic>
#include <csignal>

#include <warpemu/error.hpp>

namespace warpemu::internal {
namespace {

/// The count of holds times `one_hold`, plus the pending signal. In one word, no signal can slip past the last hold.
constinit std::atomic<int> state = 0;
constexpr int one_hold = 256;

}  // namespace

SignalHold::SignalHold() { state += one_hold; }

SignalHold::~SignalHold() {
  int left = state -= one_hold;
  if (left > 0 && left < one_hold && state.compare_exchange_strong(left, 0)) std::raise(left);
}

bool SignalHold::put_off(int signal) noexcept {
  int seen = state;
  while (seen >= one_hold && seen % one_hold == 0 && !state.compare_exchange_weak(seen, seen + signal)) {
  }
  return seen >= one_hold;
}

int SignalHold::pending() noexcept { return state % one_hold; }

void SignalHold::check() {
  if (pending() != 0) throw Error("interrupted");
}

}  // namespace warpemu::internal
