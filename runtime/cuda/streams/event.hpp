// An event, and the operations that record it and wait for it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/cuda/context.hpp"
#include "runtime/cuda/queue.hpp"

namespace warpemu::cuda {

struct Capture;

/// What an event stands for when it was last recorded in a capturing stream.
struct CapturePoint {
  std::weak_ptr<Capture> capture;
  std::vector<NodeHandle> nodes;
};

struct Event {
  EventHandle handle{};
  const Context* context = nullptr;
  unsigned flags = 0;
  /// Null until it is recorded.
  Ticket marker;
  std::optional<CapturePoint> captured;
};

struct EventRecord {
  std::shared_ptr<Event> event;
};

struct EventWait {
  std::shared_ptr<Event> event;
};

Ticket submit(const EventRecord& record, Slot slot);
Ticket submit(const EventWait& wait, Slot slot);

}  // namespace warpemu::cuda
