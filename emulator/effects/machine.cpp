// Fences, clocks, sleep, traps and the cluster's barrier.
#include <algorithm>
#include <atomic>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"
#include "isa/special.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t longest_sleep_nanoseconds = 1'000'000;

/// A loop that holds a fence may be waiting with plain loads, so a fence counts as a poll, though never as a repeat.
void fence(Invocation& call) {
  Context& context = call.context();
  context.signs.polled = true;
  call.announce(SyncEvent{SyncEvent::Kind::fence}, call.lanes());
  const bool leaves_cluster = call.detail() != 0;
  if (!leaves_cluster) return;
  context.contacts.polled_outside = true;
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void nanosleep(Invocation& call) {
  Context& context = call.context();
  const std::uint64_t asked = std::min(call.source(0)[first_lane(call.lanes())], longest_sleep_nanoseconds);
  context.contacts.sleep_nanoseconds =
      std::max({context.contacts.sleep_nanoseconds, static_cast<std::uint32_t>(asked), 1U});
  context.signs.polled = true;
  context.park_at_next_back_edge();
}

void trap(Invocation& call) { throw Trap(FaultKind::trap, first_lane(call.lanes()), "the kernel executed a trap"); }

void breakpoint(Invocation& call) {
  throw Trap(FaultKind::trap, first_lane(call.lanes()), "the kernel executed a breakpoint, with no debugger attached");
}

void arrive_at_cluster_barrier(Invocation& call) {
  call.announce(SyncEvent{SyncEvent::Kind::cluster_arrival}, call.lanes());
  call.context().warp->at_cluster_barrier |= call.lanes();
  call.context().note_release(false);
}

/// The barrier completes when the first waiter finds that all have arrived, and takes their marks away.
void wait_at_cluster_barrier(Invocation& call) {
  Context& context = call.context();
  const LaneMask waiting = context.warp->at_cluster_barrier & call.lanes();
  const SyncEvent departure{SyncEvent::Kind::cluster_departure};
  if (waiting != call.lanes()) call.announce(departure, call.lanes() & ~waiting);
  if (waiting == 0) return;
  const auto is_late = [](const Warp& warp) { return (warp.live & ~warp.at_cluster_barrier) != 0; };
  for (const Block& block : context.cluster->blocks) {
    if (std::ranges::none_of(block.warps, is_late)) continue;
    context.contacts.waited = true;
    return call.retry(waiting);
  }
  for (Block& block : context.cluster->blocks) {
    for (Warp& warp : block.warps) warp.at_cluster_barrier = 0;
  }
  call.announce(SyncEvent{SyncEvent::Kind::cluster_completion}, waiting);
  call.announce(departure, waiting);
  context.note_release(false);
}

}  // namespace

void read_clock(Invocation& call) {
  Context& context = call.context();
  context.signs.polled = context.contacts.read_clock = true;
  Environment& environment = context.environment();
  const std::uint64_t nanoseconds = environment.now();
  const std::uint64_t megahertz = environment.device().clock_mhz;
  const std::uint64_t cycles = nanoseconds / 1000 * megahertz + nanoseconds % 1000 * megahertz / 1000;
  using enum isa::Special;
  const auto special = static_cast<isa::Special>(call.detail());
  const bool counts_cycles = special == clock || special == clock_hi || special == clock64;
  const std::uint64_t value = counts_cycles ? cycles : environment.epoch() + nanoseconds;
  call.result(0).fill(special == clock_hi || special == globaltimer_hi ? value >> 32 : value);
}

void fail_as_unsupported(Invocation& call) {
  const ir::Unsupported& first = *call.context().routine->function->unsupported;
  const bool is_first = first.site.instruction == &call.instruction();
  throw Trap(FaultKind::unsupported, first_lane(call.lanes()),
             is_first ? first.message : "warpemu does not support this instruction");
}

std::optional<EffectChoice> find_machine_effect(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (mnemonic == "fence" || mnemonic == "membar") {
    const bool leaves_cluster = modifiers.has("gpu") || modifiers.has("gl") || modifiers.has("sys");
    return EffectChoice{fence, leaves_cluster ? 1U : 0U};
  }
  if (mnemonic == "barrier") {
    return EffectChoice{modifiers.has("arrive") ? arrive_at_cluster_barrier : wait_at_cluster_barrier};
  }
  if (mnemonic == "nanosleep") return EffectChoice{nanosleep};
  if (mnemonic == "trap") return EffectChoice{trap};
  if (mnemonic == "brkpt") return EffectChoice{breakpoint};
  // Registers are not shared out between warps, and a grid starts only when those before it in its stream have ended.
  if (mnemonic == "pmevent" || mnemonic == "setmaxnreg" || mnemonic == "griddepcontrol") return EffectChoice{};
  return std::nullopt;
}

}  // namespace warpemu::emulator
