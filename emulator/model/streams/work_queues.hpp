// When a device would run the work of several streams, given how long each piece takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/device.hpp"

namespace warpemu::emulator {

/// A piece of the host's work.
struct Activity {
  /// What it needs of the device. Events, waits and host functions need nothing.
  enum class Engine : std::uint8_t { none, multiprocessors, copy_to_device, copy_to_host };

  Engine engine = Engine::none;
  std::string name;
  std::uint64_t stream = 0;
  /// Earlier ones that must be done first, by index, the previous one of its stream among them.
  std::vector<std::size_t> after;
  /// What it takes alone.
  double seconds = 0;
  /// How many it then keeps busy, up to all. With fewer, it is slower in proportion.
  unsigned multiprocessors = 1;
  /// A graph's node is in none of the program's streams, and has a number of its own.
  bool is_in_stream = true;
};

struct Period {
  double start = 0;
  double end = 0;
};

/// One for each activity, in seconds. The activities are in the order in which the host queued them, all at time zero.
///
/// The multiprocessors and each copy engine have `work_queues` queues, which streams get in turn. Only the head of a
/// queue can start, so it holds up other streams' work behind it. Older grids get free multiprocessors first.
[[nodiscard]] std::vector<Period> play_queues(std::span<const Activity> activities, const isa::DeviceProfile& device,
                                              unsigned work_queues);

}  // namespace warpemu::emulator
