// `cp.async`, which copies up to 16 bytes a thread, and the ways to wait for it.
#include <cstring>

#include <fmt/core.h>

#include "emulator/effects/asynchronous/thread.hpp"
#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/transfers/landing.hpp"
#include "emulator/interpreter/transfers/mbarrier.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

/// What the operand after the size is.
enum class Limit : std::uint8_t { none, length, skip };

std::uint32_t bytes_to_read(const AsyncThread& thread, Limit limit, std::uint32_t size) {
  if (limit == Limit::none) return size;
  if (limit == Limit::skip) return thread.word(3) != 0 ? 0 : size;
  if (thread.word(3) > size) thread.refuse(fmt::format("a copy of {} bytes cannot read {}", size, thread.word(3)));
  return thread.word(3);
}

template <std::uint32_t Size>
void copy(Invocation& call) {
  Context& context = call.context();
  const auto limit = call.detail<Limit>();
  ThreadCopies copies{.issuer = AsyncThread(call, 0).issuer(), .bytes = Size};
  copies.issuer.lanes = call.lanes();
  if (context.observer != nullptr) {
    std::array<LaneMask, Size + 1> readers{};
    for (const unsigned lane : call.each_lane()) readers[bytes_to_read({call, lane}, limit, Size)] |= lane_bit(lane);
    for (unsigned bytes = 1; bytes <= Size; ++bytes) {
      if (readers[bytes] != 0) call.announce({AccessKind::load, Space::global, call.source(1), bytes}, readers[bytes]);
    }
  }
  for (const unsigned lane : call.each_lane()) {
    const AsyncThread thread(call, lane);
    const std::uint32_t target = thread.word(0);
    const bool is_plain = target % Size == 0 && context.shared.holds(target - context.shared.start, Size);
    copies.targets[lane] = is_plain ? target - context.block->facts.shared_origin
                                    : thread.shared(AccessKind::store, target, Size, Size, Owner::own_block).offset;
    const std::uint32_t length = bytes_to_read(thread, limit, Size);
    if (length == 0) continue;
    const std::byte* source = call.access({AccessKind::load, Space::global, thread.source(1), length, Size, lane});
    if (length == Size) {
      std::memcpy(copies.data[lane].data(), source, Size);
    } else {
      std::memcpy(copies.data[lane].data(), source, length);
    }
  }
  start_copies(context, copies);
}

void commit(Invocation& call) { ++call.context().warp->transfers.groups; }

void wait_for_groups(Invocation& call) { land_groups(call.context(), call.detail()); }

void wait_for_all(Invocation& call) {
  commit(call);
  land_groups(call.context(), 0);
}

/// Lanes that name the same barrier arrive together.
template <bool Increments>
void arrive_when_landed(Invocation& call) {
  Context& context = call.context();
  for (LaneMask left = call.lanes(); left != 0;) {
    const AsyncThread thread(call, first_lane(left));
    const SharedPlace place = thread.mbarrier(thread.source(0), Owner::own_block);
    Delivery delivery{.issuer = thread.issuer(),
                      .barrier = place.offset,
                      .arrives = true,
                      .awaited_copies = context.warp->transfers.copies_started};
    for (const unsigned lane : EachLane(left)) {
      if (call.source(0)[lane] == thread.source(0)) delivery.issuer.lanes |= lane_bit(lane);
    }
    left &= ~delivery.issuer.lanes;
    if (Increments) {
      announce_range(context, delivery.issuer, AccessKind::atomic, Space::shared, place.address(),
                     sizeof(std::uint64_t));
      Mbarrier barrier = Mbarrier::at(place.host());
      barrier.add_arrivals(static_cast<std::uint32_t>(std::popcount(delivery.issuer.lanes)), thread.lane());
      barrier.store(place.host());
    }
    start_delivery(context, *place.block, std::move(delivery));
  }
}

}  // namespace

std::optional<EffectChoice> find_thread_copy_effect(const isa::Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (instruction.form->mnemonic != "cp" || modifiers.has("bulk")) return std::nullopt;
  if (modifiers.has("commit_group")) return EffectChoice{commit};
  if (modifiers.has("wait_group")) return EffectChoice{wait_for_groups, instruction.operands[0].value};
  if (modifiers.has("wait_all")) return EffectChoice{wait_for_all};
  if (modifiers.has("arrive")) {
    return EffectChoice{modifiers.has("noinc") ? arrive_when_landed<false> : arrive_when_landed<true>};
  }
  const std::uint64_t size = instruction.operands[2].value;
  const isa::Operand& fourth = instruction.operands[3];
  const Limit limit = fourth.kind == isa::Operand::Kind::absent ? Limit::none
                      : fourth.type == isa::Type::pred          ? Limit::skip
                                                                : Limit::length;
  return EffectChoice{size == 4 ? copy<4> : size == 8 ? copy<8> : copy<16>, as_detail(limit)};
}

}  // namespace warpemu::emulator
