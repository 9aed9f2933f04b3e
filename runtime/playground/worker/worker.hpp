// A child of the server. Over the socket on its standard input it reads lines `VERB JSON`, and answers each with a
// line.
#pragma once

#include <csignal>
#include <string_view>

namespace warpemu::playground {

/// What follows `warpemu playground` in its command line.
inline constexpr std::string_view worker_operand = "internal-worker";
/// Makes it answer a move early. Unlike most, this signal does no harm to one that is not ready for it yet.
inline constexpr int stop_signal = SIGURG;

[[noreturn]] void become_worker();

}  // namespace warpemu::playground
