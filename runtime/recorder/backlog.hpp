// Launches that were unfinished when the recorder had to let the program go on.
#pragma once

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "runtime/recorder/capture.hpp"
#include "runtime/recorder/marker.hpp"

namespace warpemu::cuda::recorder {

/// The recorder adds no order among these, since any might be waiting for the program or for a later one. Their copies
/// go into their own streams, and their times show afterwards whether they had their memory to themselves.
class Backlog {
 public:
  using Sink = std::function<void(Capture&)>;

  [[nodiscard]] bool is_empty() const { return launches_.empty(); }
  /// Whether the launch that was oldest at the last look is still not done, so that waiting again makes little sense.
  [[nodiscard]] bool is_stuck();

  /// Takes a launch that polls and has outlasted all patience.
  void add_overdue(Capture capture, bool is_wanted, StreamHandle stream, const Marker& end);
  /// Starts a launch behind unfinished work. Only if it `is_wanted` does it go to a sink later.
  void start(const Call& call, Capture capture, bool is_wanted);

  /// Hands all launches to `sink`, if all are done.
  void drain(const MemoryMap& map, const Sink& sink);
  /// The same, but marks those that are not done even after some patience.
  void abandon(Marker::Patience patience, const MemoryMap& map, const Sink& sink);

  /// Freeing pinned memory waits for the device, so this is only for a current context that is idle.
  void free_staging();
  void forget(ContextHandle context);

 private:
  struct Waiting {
    Capture capture;
    bool is_wanted;
    std::uint64_t stream;
    Marker start;
    Marker end;
    std::byte* staging = nullptr;
  };

  [[nodiscard]] std::byte* stage(Capture& capture);
  void mark_overlaps();
  void hand_over(const MemoryMap& map, const Sink& sink);

  std::deque<Waiting> launches_;
  /// So many at the front are known to be done.
  std::size_t done_ = 0;
  std::uint64_t staged_bytes_ = 0;
  std::size_t staged_launches_ = 0;
  bool may_be_waiting_for_others_ = false;
  std::vector<std::pair<ContextHandle, void*>> staging_;
};

}  // namespace warpemu::cuda::recorder
