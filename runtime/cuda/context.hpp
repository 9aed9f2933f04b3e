// A context, and each thread's stack of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/queue.hpp"

namespace warpemu::cuda {

struct ImageObject;
struct Stream;

inline constexpr int least_priority = 0;
inline constexpr int greatest_priority = -5;

/// The streams that may have unfinished work.
class BusyStreams {
 public:
  void add(StreamId stream);
  void clear();
  /// All their work is done when these are.
  [[nodiscard]] std::vector<Ticket> tickets();

 private:
  std::unordered_set<StreamId> streams_;
  /// At this size the idle ones are forgotten, since a program may make streams for ever and never wait for all.
  std::size_t sweep_at_ = 0;
};

/// What a context forgets when it is destroyed.
struct ContextState {
  bool is_active = false;
  std::uint64_t id = 0;
  /// After a fault, every call that needs the device returns this.
  Status fault = Status::success;
  int cache_preference = 0;
  std::map<Limit, std::size_t> limits;
  std::unordered_set<ContextHandle> peers;

  Stream* legacy_stream = nullptr;
  std::unordered_map<std::uint64_t, Stream*> thread_streams;
  /// Texture and surface objects, by the number that kernels know them by.
  std::unordered_map<std::uint64_t, std::shared_ptr<ImageObject>> images;
  BusyStreams busy;
  /// The blocking streams that the legacy stream's next work must wait for.
  BusyStreams ahead_of_legacy;
  /// What all later work waits for, after `cuCtxWaitEvent`.
  Ticket gate;
};

/// The object stays when the context is destroyed, so a call may keep it while it waits.
struct Context : ContextState {
  ContextHandle handle{};
  int device = 0;
  bool is_primary = false;
  unsigned flags = 0;
  unsigned references = 0;

  void activate();
  /// Waits for its work, and then releases all that it owns.
  void destroy();
  /// Refuses the call if the context has been destroyed or has failed.
  void require_usable() const;
  /// Waits, and then does the same.
  void wait(std::span<const Ticket> tickets) const;
  /// The same, but refuses with `not_ready` instead of waiting.
  void query(std::span<const Ticket> tickets) const;
  void synchronize();
  /// Keeps something alive until the work that has been submitted is done.
  void keep_for_work(std::shared_ptr<const void> kept);
};

[[nodiscard]] Context& new_context(int device);
/// Refuses with `invalid_context`. No handle means the current one.
[[nodiscard]] Context& context_of(ContextHandle handle = ContextHandle::none);

[[nodiscard]] ContextHandle current_context();
void push_context(ContextHandle context);
void pop_context();

/// Unlike a thread's id, this is never used again.
[[nodiscard]] std::uint64_t thread_number();

}  // namespace warpemu::cuda
