#include "runtime/recorder/backlog.hpp"

#include "runtime/cuda/api/memory.hpp"
#include "runtime/cuda/api/streams.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

constexpr std::uint64_t most_staged_bytes = std::uint64_t{1} << 30;
constexpr std::size_t most_staged_launches = 256;
constexpr const char* overlaps = "it overlaps other work, and may be waiting for that or be awaited by it";

/// Unlike its handle, this tells one thread's own stream from another's.
std::uint64_t identity_of(StreamHandle stream) {
  auto identity = static_cast<std::uint64_t>(stream);
  PASS_ON(cuStreamGetId, stream, &identity);
  return identity;
}

}  // namespace

bool Backlog::is_stuck() {
  const std::size_t before = done_;
  while (done_ < launches_.size() && launches_[done_].end.is_reached()) ++done_;
  return done_ == before && done_ < launches_.size();
}

void Backlog::add_overdue(Capture capture, bool is_wanted, StreamHandle stream, const Marker& end) {
  capture.mark(capture.traits().polls ? "it outlasted --patience, and may be waiting for other work or for the host"
                                      : "it outlasted --timeout");
  may_be_waiting_for_others_ = true;
  launches_.push_back({std::move(capture), is_wanted, identity_of(stream), end, end});
}

void Backlog::start(const Call& call, Capture capture, bool is_wanted) {
  may_be_waiting_for_others_ |= capture.traits().polls;
  if (may_be_waiting_for_others_) capture.mark(overlaps);
  std::byte* const staging = is_wanted ? stage(capture) : nullptr;
  const StreamHandle stream = call.config.stream;
  const Marker start = Marker::in(stream);
  if (staging != nullptr) capture.queue_copies(Capture::Moment::before, staging);
  if (call.start() != Status::success) return;
  if (staging != nullptr) capture.queue_copies(Capture::Moment::after, staging);
  launches_.push_back({std::move(capture), is_wanted, identity_of(stream), start, Marker::in(stream), staging});
}

std::byte* Backlog::stage(Capture& capture) {
  if (capture.shares_memory_with_host())
    capture.mark("it had to wait in its stream, while the host could change its memory");
  if (capture.is_marked()) return nullptr;
  const std::uint64_t bytes = 2 * capture.bytes() + 1;
  void* staging = nullptr;
  if (staged_bytes_ + bytes > most_staged_bytes || staged_launches_ == most_staged_launches ||
      PASS_ON(cuMemAllocHost_v2, &staging, bytes) != Status::success) {
    capture.mark("it had to wait in its stream, and the recorder had no more room for copies of such launches");
    return nullptr;
  }
  staged_bytes_ += bytes;
  ++staged_launches_;
  staging_.emplace_back(current_context(), staging);
  return static_cast<std::byte*>(staging);
}

void Backlog::drain(const MemoryMap& map, const Sink& sink) {
  for (std::size_t next = done_; next < launches_.size(); ++next) {
    if (!launches_[next].end.is_reached()) return;
  }
  hand_over(map, sink);
}

void Backlog::abandon(Marker::Patience patience, const MemoryMap& map, const Sink& sink) {
  for (Waiting& launch : launches_) {
    if (launch.end.wait(patience) != Status::not_ready) continue;
    launch.capture.mark("the program did not wait for it to end");
    patience = std::chrono::milliseconds(0);
  }
  hand_over(map, sink);
}

void Backlog::mark_overlaps() {
  for (Waiting& launch : launches_) {
    if (launch.staging == nullptr) continue;
    for (const Waiting& other : launches_) {
      if (other.stream == launch.stream || !launch.capture.shares_memory_with(other.capture)) continue;
      if (launch.end.precedes(other.start) || other.end.precedes(launch.start)) continue;
      launch.capture.mark("it overlaps another launch that has the same memory");
    }
  }
}

void Backlog::hand_over(const MemoryMap& map, const Sink& sink) {
  mark_overlaps();
  for (Waiting& launch : launches_) {
    const Status status = launch.end.wait(std::chrono::milliseconds(0));
    if (status != Status::success) launch.capture.mark("its context ended with " + real_driver().name_of(status));
    if (launch.staging != nullptr) launch.capture.take_copies(launch.staging, map);
    if (launch.is_wanted) sink(launch.capture);
  }
  launches_.clear();
  done_ = staged_bytes_ = staged_launches_ = 0;
  may_be_waiting_for_others_ = false;
}

void Backlog::free_staging() {
  const ContextHandle current = current_context();
  for (const auto& [context, memory] : staging_) {
    if (context == current) PASS_ON(cuMemFreeHost, memory);
  }
  forget(current);
}

void Backlog::forget(ContextHandle context) {
  std::erase_if(staging_, [&](const auto& entry) { return entry.first == context; });
}

}  // namespace warpemu::cuda::recorder
