// `mbarrier`. A wait that finds its phase incomplete first lands what is on its way to the barrier.
#include "emulator/effects/asynchronous/thread.hpp"
#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/transfers/landing.hpp"
#include "emulator/interpreter/transfers/mbarrier.hpp"

namespace warpemu::emulator {
namespace {

constexpr unsigned barrier_bytes = sizeof(std::uint64_t);

struct Arrival {
  bool has_count;
  bool expects_bytes;
  bool drops;
  bool must_not_complete;
};

void announce(const Invocation& call, AccessKind kind) {
  call.announce(
      {kind, call.instruction().modifiers.space == isa::Space::generic ? isa::Space::generic : isa::Space::shared,
       call.source(0), barrier_bytes},
      call.lanes());
}

/// Has each lane in turn change its barrier.
template <void (*Change)(const AsyncThread&, const SharedPlace&), AccessKind Kind = AccessKind::atomic>
void change_each(Invocation& call) {
  announce(call, Kind);
  for (const unsigned lane : call.each_lane()) {
    const AsyncThread thread(call, lane);
    Change(thread, thread.mbarrier(thread.source(0), Owner::any_block));
  }
  call.context().note_release(false);
}

void init(const AsyncThread& thread, const SharedPlace& place) {
  Mbarrier::expecting(thread.word(1), thread.lane()).store(place.host());
}

void invalidate(const AsyncThread& thread, const SharedPlace& place) {
  land_deliveries(thread.context(), *place.block, place.offset);
  Mbarrier barrier = Mbarrier::at(place.host());
  barrier.invalidate();
  barrier.store(place.host());
}

template <int Sign>
void add_bytes(const AsyncThread& thread, const SharedPlace& place) {
  Mbarrier barrier = Mbarrier::at(place.host());
  barrier.add_bytes(Sign * std::int64_t{thread.word(1)}, thread.lane());
  barrier.store(place.host());
}

void arrive(const AsyncThread& thread, const SharedPlace& place) {
  const auto arrival = thread.call().detail<Arrival>();
  const std::uint32_t count = arrival.has_count ? thread.word(1) : 1;
  Mbarrier barrier = Mbarrier::at(place.host());
  // The arrival may belong to the next phase, if only copies that nobody has waited for keep this one open.
  if (!place.block->transfers.deliveries.empty() && barrier.pending_arrivals() < count) {
    land_deliveries(thread.context(), *place.block, place.offset);
    barrier = Mbarrier::at(place.host());
  }
  const Mbarrier before = barrier;
  thread.call().announce({SyncEvent::Kind::mbarrier_arrival, place.block, place.offset, before.parity()},
                         lane_bit(thread.lane()));
  if (arrival.expects_bytes) barrier.add_bytes(thread.word(1), thread.lane());
  if (arrival.drops) barrier.drop(count, thread.lane());
  barrier.arrive(count, thread.lane());
  if (arrival.must_not_complete && barrier.parity() != before.parity()) {
    throw Trap(FaultKind::trap, thread.lane(), "an arrival with .noComplete completed the mbarrier's phase");
  }
  barrier.store(place.host());
  thread.call().result(0)[thread.lane()] = before.bits();
}

/// `try_wait` says no at once too: its caller loops, and the loop is parked.
template <bool ByParity>
void test(Invocation& call) {
  Context& context = call.context();
  announce(call, AccessKind::load);
  LaneMask waiting = 0;
  std::uint64_t sight = 0;
  for (LaneMask left = call.lanes(); left != 0;) {
    const AsyncThread thread(call, first_lane(left));
    const std::uint64_t address = thread.source(0);
    const std::uint64_t phase = thread.source(1);
    const SharedPlace place = thread.shared(AccessKind::load, address, barrier_bytes, barrier_bytes, Owner::own_block);
    const bool parity = ByParity ? (phase & 1) != 0 : Mbarrier(phase).parity();
    if (Mbarrier::at(place.host()).parity() == parity) land_deliveries(context, *place.block, place.offset);
    const Mbarrier barrier = Mbarrier::at(place.host());
    const bool is_complete = barrier.parity() != parity;

    LaneMask alike = 0;
    for (const unsigned lane : EachLane(left)) {
      if (call.source(0)[lane] != address || call.source(1)[lane] != phase) break;
      call.result(0)[lane] = is_complete ? 1 : 0;
      alike |= lane_bit(lane);
    }
    left &= ~alike;
    if (is_complete) {
      call.announce({SyncEvent::Kind::mbarrier_departure, place.block, place.offset, parity}, alike);
      continue;
    }
    if (waiting == 0)
      context.warp->last_poll = {thread.issuer().site, isa::Space::shared, place.address(), barrier.bits()};
    waiting |= alike;
    sight = mix_hash(mix_hash(sight, place.offset), barrier.bits());
  }
  if (waiting != 0) context.note_poll(&call.step(), mix_hash(sight, waiting), false);
}

void pending_count(const AsyncThread& thread) {
  thread.call().result(0)[thread.lane()] = static_cast<std::uint64_t>(Mbarrier(thread.source(0)).pending_arrivals());
}

}  // namespace

std::optional<EffectChoice> find_mbarrier_effect(const isa::Instruction& instruction) {
  if (instruction.form->mnemonic != "mbarrier") return std::nullopt;
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (modifiers.has("arrive") || modifiers.has("arrive_drop")) {
    const bool expects_bytes = modifiers.has("expect_tx");
    const Arrival arrival{.has_count = !expects_bytes && instruction.operands[2].kind != isa::Operand::Kind::absent,
                          .expects_bytes = expects_bytes,
                          .drops = modifiers.has("arrive_drop"),
                          .must_not_complete = modifiers.has("noComplete")};
    return EffectChoice{change_each<arrive>, as_detail(arrival)};
  }
  if (modifiers.has("init")) return EffectChoice{change_each<init, AccessKind::store>};
  if (modifiers.has("inval")) return EffectChoice{change_each<invalidate, AccessKind::store>};
  if (modifiers.has("expect_tx")) return EffectChoice{change_each<add_bytes<1>>};
  if (modifiers.has("complete_tx")) return EffectChoice{change_each<add_bytes<-1>>};
  if (modifiers.has("pending_count")) return EffectChoice{for_each_thread<pending_count>};
  return EffectChoice{modifiers.has("parity") ? test<true> : test<false>};
}

}  // namespace warpemu::emulator
