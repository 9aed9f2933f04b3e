#include "runtime/cuda/context.hpp"

#include <atomic>
#include <utility>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

/// Without a destructor, since static destructors run after the main thread's have.
struct StackEntry {
  ContextHandle context = ContextHandle::none;
  StackEntry* below = nullptr;
};

thread_local StackEntry stack_top;

}  // namespace

void BusyStreams::add(StreamId stream) {
  constexpr std::size_t least_swept = 64;
  if (streams_.insert(stream).second && streams_.size() > sweep_at_) sweep_at_ = 2 * tickets().size() + least_swept;
}

void BusyStreams::clear() {
  // Clearing even an empty set visits every bucket.
  if (!streams_.empty()) streams_ = {};
}

std::vector<Ticket> BusyStreams::tickets() {
  std::vector<Ticket> tickets;
  std::erase_if(streams_, [&](StreamId stream) {
    Ticket last = last_in(stream);
    if (last == nullptr) return true;
    tickets.push_back(std::move(last));
    return false;
  });
  return tickets;
}

void Context::activate() {
  if (is_active) return;
  recover_from_fault();
  // Another thread may have come first meanwhile.
  if (!std::exchange(is_active, true)) id = ++driver().activations;
}

void Context::destroy() {
  if (!is_active) return;
  wait_for(busy.tickets());
  abandon_captures(*this);
  table::erase_all_of(handle);
  release_regions_of(handle);
  static_cast<ContextState&>(*this) = {};
  for (Context* other : driver().contexts) other->peers.erase(handle);
  if (!is_primary) std::erase(driver().contexts, this);
  driver().restore_limits_if_unused();
}

void Context::require_usable() const {
  require(is_active, Status::context_is_destroyed);
  check(fault);
}

void Context::wait(std::span<const Ticket> tickets) const {
  wait_for(tickets);
  require_usable();
}

void Context::query(std::span<const Ticket> tickets) const {
  const bool is_ready = is_done(tickets);
  require_usable();
  require(is_ready, Status::not_ready);
}

void Context::synchronize() {
  refuse_if_capturing(*this);
  wait(busy.tickets());
}

void Context::keep_for_work(std::shared_ptr<const void> kept) {
  const std::vector<Ticket> work = busy.tickets();
  if (!work.empty()) keep_until({no_stream, work}, std::move(kept));
}

Context& new_context(int device) {
  Context& context = publish(Context{.device = device});
  driver().contexts.push_back(&context);
  return context;
}

Context& context_of(ContextHandle handle) {
  return get<Context>(handle != ContextHandle::none ? handle : stack_top.context, Status::invalid_context);
}

ContextHandle current_context() { return stack_top.context; }

void push_context(ContextHandle context) {
  stack_top = {context, stack_top.context != ContextHandle::none ? new StackEntry(stack_top) : nullptr};
}

void pop_context() {
  const std::unique_ptr<StackEntry> below(stack_top.below);
  stack_top = below ? *below : StackEntry{};
}

std::uint64_t thread_number() {
  static constinit std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t number = ++threads;
  return number;
}

}  // namespace warpemu::cuda
