// `cp.async`, which copies up to 16 bytes a thread, and the ways to wait for it.
#include <array>
#include <bit>
#include <cstring>
#include <utility>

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

template <std::uint32_t Size, Limit Kind>
std::uint32_t bytes_to_read(const AsyncThread& thread) {
  if (Kind == Limit::none) return Size;
  if (Kind == Limit::skip) return thread.word(3) != 0 ? 0 : Size;
  if (thread.word(3) > Size) thread.refuse(fmt::format("a copy of {} bytes cannot read {}", Size, thread.word(3)));
  return thread.word(3);
}

template <std::uint32_t Size, Limit Kind>
void announce_loads(Invocation& call) {
  std::array<LaneMask, Size + 1> readers{};
  for (const unsigned lane : call.each_lane()) readers[bytes_to_read<Size, Kind>({call, lane})] |= lane_bit(lane);
  for (unsigned bytes = 1; bytes <= Size; ++bytes) {
    if (readers[bytes] != 0) call.announce({AccessKind::load, Space::global, call.source(1), bytes}, readers[bytes]);
  }
}

/// Pipelines spend much of their time here, so lanes that stay in the memory of the lane before are checked inline.
template <std::uint32_t Size, Limit Kind>
void copy(Invocation& call) {
  Context& context = call.context();
  if (context.observer != nullptr) announce_loads<Size, Kind>(call);
  ThreadCopies& copies = start_copies(context);
  copies.issuer = AsyncThread(call, 0).issuer();
  copies.issuer.lanes = call.lanes();
  copies.bytes = Size;

  const Region shared = context.shared;
  const std::uint32_t origin = context.block->facts.shared_origin;
  const isa::Row& targets = call.source(0);
  const isa::Row& sources = call.source(1);
  Region global;
  for (const unsigned lane : call.each_lane()) {
    const auto target = static_cast<std::uint32_t>(targets[lane]);
    if (target % Size != 0 || !shared.holds(target - shared.start, Size)) [[unlikely]] {
      static_cast<void>(AsyncThread(call, lane).shared(AccessKind::store, target, Size, Size, Owner::own_block));
    }
    copies.targets[lane] = target - origin;

    const std::uint64_t source = sources[lane];
    const std::uint32_t length = bytes_to_read<Size, Kind>({call, lane});
    std::byte* const data = copies.data[lane].data();
    if (length == Size && source % Size == 0 && global.holds(source - global.start, Size)) [[likely]] {
      std::memcpy(data, global.host + (source - global.start), Size);
    } else if (length != 0) {
      std::memcpy(data, call.access({AccessKind::load, Space::global, source, length, Size, lane}), length);
      global = global_region(context, source, false);
    }
  }
  if (context.observer != nullptr) announce_start(context, copies);
}

template <Limit Kind>
Effect copy_of_size(std::uint64_t size) {
  return size == 4 ? copy<4, Kind> : size == 8 ? copy<8, Kind> : copy<16, Kind>;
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
  if (fourth.kind == isa::Operand::Kind::absent) return EffectChoice{copy_of_size<Limit::none>(size)};
  return EffectChoice{fourth.type == isa::Type::pred ? copy_of_size<Limit::skip>(size)
                                                     : copy_of_size<Limit::length>(size)};
}

}  // namespace warpemu::emulator
