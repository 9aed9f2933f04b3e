#include "runtime/cuda/queue.hpp"

#include <chrono>
#include <utility>

#include "emulator/machine.hpp"
#include "emulator/scheduler/threads.hpp"
#include "runtime/api/report.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/reports.hpp"

namespace warpemu::cuda {
namespace {

emulator::Scheduler& scheduler() { return driver().machine().scheduler(); }

Ticket submit(Slot slot, emulator::Work work) {
  return scheduler().submit(slot.stream, std::move(work), slot.after, &driver().milestone);
}

/// The machine stops as a whole, so every context fails.
void notice(std::shared_ptr<const emulator::Fault> fault) {
  if (fault == nullptr || fault == driver().reported_fault) return;
  driver().output.flush();
  for (Context* context : driver().contexts) {
    if (context->is_active && context->fault == Status::success) context->fault = status_of(*fault);
  }
  report(internal::render(*fault, "error"));
  driver().reported_fault = std::move(fault);
}

bool wait(std::span<const Ticket> tickets, emulator::Scheduler::Patience patience) {
  // A host function that waited would wait for itself.
  require(!emulator::is_own_thread(), Status::not_permitted);
  bool is_over = false;
  {
    const Unlocked unlocked;
    is_over = scheduler().wait(tickets, patience);
  }
  notice(scheduler().fault());
  return is_over;
}

void note_synchronization() {
  driver().output.flush();
  ++driver().synchronizations;
}

}  // namespace

StreamId new_stream_id() { return scheduler().new_stream(); }
Ticket last_in(StreamId stream) { return scheduler().last_in(stream); }

Ticket submit_marker(Slot slot) { return submit(slot, emulator::Marker{}); }
Ticket submit_grid(Slot slot, emulator::LaunchRequest&& request) { return submit(slot, std::move(request)); }

Ticket submit_transfer(Slot slot, std::string_view name, std::function<void()> run) {
  return submit(slot, emulator::Transfer{name, std::move(run)});
}

void announce_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  driver().machine().environment().announce_copy(to, from, bytes);
}

Ticket submit_host_function(Slot slot, std::function<void(Status)> run) {
  return submit(slot, emulator::HostFunction{[run = std::move(run)](bool after_fault) {
                  driver().output.flush();
                  const auto fault = after_fault ? scheduler().fault() : nullptr;
                  run(fault ? status_of(*fault) : Status::success);
                }});
}

Ticket keep_until(Slot slot, std::shared_ptr<const void> kept) {
  return submit_transfer(slot, "free", [kept = std::move(kept)] {});
}

void pace(Ticket milestone) { driver().milestone = std::move(milestone); }

void wait_for_pace() {
  const Ticket milestone = std::move(driver().milestone);
  if (milestone == nullptr || emulator::is_own_thread()) return;
  const Unlocked unlocked;
  scheduler().wait(milestone);
}

void wait_for(std::span<const Ticket> tickets) {
  driver().milestone = nullptr;
  wait(tickets, std::nullopt);
  note_synchronization();
}

void wait_for_all() { wait_for(scheduler().last_in_all_streams()); }

bool is_done(std::span<const Ticket> tickets) {
  if (!wait(tickets, std::chrono::nanoseconds::zero())) return false;
  note_synchronization();
  return true;
}

void recover_from_fault() {
  if (scheduler().fault() == nullptr) return;
  wait_for_all();
  const Unlocked unlocked;
  std::ignore = scheduler().clear_fault();
}

std::optional<std::uint64_t> time_of(const Ticket& marker) { return scheduler().time_of(marker); }

}  // namespace warpemu::cuda
