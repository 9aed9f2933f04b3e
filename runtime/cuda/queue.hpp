// Handing work to the scheduler and waiting for it, without ever blocking while the driver's lock is held.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/cuda/api/types.hpp"

namespace warpemu::emulator {
struct LaunchRequest;
struct Task;
}  // namespace warpemu::emulator

namespace warpemu::cuda {

using StreamId = std::uint64_t;
inline constexpr StreamId no_stream = 0;
/// Stands for submitted work. Null is work that has long been done.
using Ticket = std::shared_ptr<emulator::Task>;

/// A place for work: at the end of a stream, and after other work.
struct Slot {
  StreamId stream = no_stream;
  std::span<const Ticket> after;
};

[[nodiscard]] StreamId new_stream_id();
/// Null when the stream is idle.
[[nodiscard]] Ticket last_in(StreamId stream);

// Work runs, and is destroyed, without the driver's lock.
Ticket submit_marker(Slot slot);
Ticket submit_grid(Slot slot, emulator::LaunchRequest&& request);
/// `name` must live for ever, and `run` must not block.
Ticket submit_transfer(Slot slot, std::string_view name, std::function<void()> run);
/// For tools, from a transfer that is about to copy. An address is 0 for pageable memory and for the source of a fill.
void announce_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);
/// `run` is told of any fault so far.
Ticket submit_host_function(Slot slot, std::function<void(Status)> run);
Ticket keep_until(Slot slot, std::shared_ptr<const void> kept);

/// Makes the present call wait at its end, which keeps the host from getting too far ahead.
void pace(Ticket milestone);
void wait_for_pace();

// These let go of the lock meanwhile, so an object that was found before may be gone afterwards. They are also the only
// places where a fault is noticed, so that the call which first returns it does not depend on timing.
void wait_for(std::span<const Ticket> tickets);
void wait_for_all();
[[nodiscard]] bool is_done(std::span<const Ticket> tickets);
/// Lets work run again. The contexts that have failed stay so.
void recover_from_fault();

/// In nanoseconds; empty until the marker is reached.
[[nodiscard]] std::optional<std::uint64_t> time_of(const Ticket& marker);

}  // namespace warpemu::cuda
