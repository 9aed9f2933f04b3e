// What can be queued in a stream.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <variant>

#include "emulator/launch.hpp"

namespace warpemu::emulator {

/// A stream is only a number: the scheduler knows of one for as long as it has work.
using StreamId = std::uint64_t;
/// Work in no stream waits for nothing but what is named.
inline constexpr StreamId no_stream = 0;

struct Task;
/// Stands for submitted work, and serves as an event. Null is work that has long been done.
using Ticket = std::shared_ptr<Task>;

/// Does nothing, once all before it is done.
struct Marker {};

/// A copy, a fill or anything else that is short and never blocks. It runs on a worker, and may throw a `Fault`.
/// Allocations that it looks up stay intact until it returns.
struct Transfer {
  /// For traces. It must live for ever.
  std::string_view name;
  std::function<void()> run;
};

/// Runs on a thread of its own, and may block. Unlike other work, it also runs after a fault, and is told so.
struct HostFunction {
  std::function<void(bool after_fault)> run;
};

/// A launch must have no `Misfit`, and the arguments of its kernel.
using Work = std::variant<Marker, LaunchRequest, Transfer, HostFunction>;

}  // namespace warpemu::emulator
