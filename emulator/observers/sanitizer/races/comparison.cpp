// Clusters on different host threads share the stamps of global memory without a lock. A stamp may then be lost, which
// can hide a race but never invents one.
#include "emulator/observers/sanitizer/races/comparison.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstring>
#include <thread>
#include <utility>

#include "emulator/interpreter/context.hpp"
#include "emulator/observers/position.hpp"
#include "emulator/observers/sanitizer/races/race.hpp"
#include "emulator/observers/sanitizer/races/shadow.hpp"

namespace warpemu::emulator::races {
namespace {

Stamp get(Stamp& place) { return std::atomic_ref(place).load(std::memory_order_acquire); }
void put(Stamp& place, Stamp stamp) { std::atomic_ref(place).store(stamp, std::memory_order_release); }

/// How an access leaves its stamp.
enum class Mode : std::uint8_t {
  load,
  deferred_load,
  strong_write,
  plain_write,
  started_load,
  landed_load,
  landed_write
};

/// How far a remembered access is from the one at hand.
enum class Distance : std::uint8_t { superseded, same_warp, same_block, other_block };

/// Of lanes that all load the same address, the first and the last say all.
LaneMask telling_lanes(const isa::Row& addresses, LaneMask lanes) {
  if (addresses.front() != addresses.back()) return lanes;
  std::uint64_t differences = 0;
  for (const std::uint64_t address : addresses) differences |= address ^ addresses.front();
  return differences != 0 ? lanes : lane_bit(first_lane(lanes)) | std::bit_floor(lanes);
}

class Comparison {
 public:
  Comparison(Registry& registry, ActorNotes& notes, const GlobalMemory& memory, const WarpEvent* where,
             const AccessEvent* access, const Traits& traits, unsigned warp)
      : registry_(registry),
        notes_(notes),
        clocks_(notes.clocks),
        memory_(memory),
        where_(where),
        access_(access),
        traits_(traits),
        warp_(warp),
        block_horizon_(clocks_.horizon()),
        warp_horizon_(clocks_.horizon(warp_)) {}

  /// `stamp` is that of the warp's first lane.
  template <Mode How>
  void visit_lanes(Stamp stamp) {
    const isa::Row& addresses = access_->addresses;
    const unsigned bytes = access_->bytes;
    const bool is_delivery = traits_.is_delivery;
    Shadow shadow;
    // Of neighbours that load the same address too, two are enough.
    std::uint64_t previous = ~std::uint64_t{0};
    unsigned repeats = 0;
    for (const unsigned lane : EachLane(How == Mode::load ? telling_lanes(addresses, where_->lanes) : where_->lanes)) {
      const std::uint64_t address = addresses[lane];
      if constexpr (How == Mode::load) {
        repeats = address == previous ? repeats + 1 : 0;
        previous = address;
        if (repeats >= 2) continue;
      }
      if (address - shadow.start >= shadow.size) [[unlikely]] {
        shadow = shadow_ = find_shadow(*where_, access_->space, address, clocks_);
        if (address - shadow.start >= shadow.size) continue;
      }
      visit_range<How>(shadow, address - shadow.start, bytes, is_delivery ? stamp : stamp.of_lane(lane));
    }
  }

  template <Mode How>
  void visit_transfer(std::uint64_t address, std::uint64_t bytes, Stamp stamp) {
    const Shadow shadow = shadow_ = global_shadow(memory_, address, clocks_);
    if (address - shadow.start < shadow.size) visit_range<How>(shadow, address - shadow.start, bytes, stamp);
  }

  void visit_deferred(const Shadow& shadow, const DeferredLoads::Load& load) {
    for (const unsigned lane : EachLane(load.lanes)) {
      const std::uint64_t offset = load.addresses[lane] - shadow.start;
      if (offset < shadow.size) visit_range<Mode::deferred_load>(shadow, offset, load.bytes, load.stamp.of_lane(lane));
    }
  }

 private:
  template <Mode How>
  [[gnu::always_inline]] void visit_range(const Shadow& shadow, std::uint64_t offset, std::uint64_t bytes,
                                          Stamp stamp) {
    if (bytes == word_bytes && offset % word_bytes == 0) [[likely]] {
      return visit<How>(shadow, offset / word_bytes, stamp.with_bytes(Stamp::all_bytes));
    }
    for (const std::uint64_t end = offset + std::min(bytes, shadow.size - offset); offset < end;) {
      const std::uint64_t count = std::min(word_bytes - offset % word_bytes, end - offset);
      visit<How>(shadow, offset / word_bytes, stamp.with_bytes(((1U << count) - 1) << offset % word_bytes));
      offset += count;
    }
  }

  template <Mode How>
  [[gnu::always_inline]] void visit(const Shadow& shadow, std::size_t word, Stamp mine) {
    Stamp& written_place = shadow.stamps[0][word];
    Stamp& first_place = shadow.stamps[1][word];
    Stamp& second_place = shadow.stamps[2][word];
    if constexpr (How == Mode::landed_write) return put(written_place, mine);
    const Stamp written = get(written_place);
    const Stamp first = get(first_place);
    const Stamp second = first.is_empty() ? first : get(second_place);
    if constexpr (How == Mode::landed_load) {
      if (first.moment() == Stamp::in_flight) put(first_place, mine);
      return;
    }

    const Stamp floor = shadow.floor;
    constexpr bool writes = How == Mode::strong_write || How == Mode::plain_write;
    if constexpr (How == Mode::deferred_load)
      return keep_furthest(first_place, first, second_place, second, mine, floor);
    if (written >= floor) compare(written, mine, word);
    if (first >= floor && (writes || first.writes())) compare(first, mine, word);
    if (second >= floor && (writes || second.writes())) compare(second, mine, word);

    if constexpr (How == Mode::started_load) {
      put(first_place, mine);
    } else if constexpr (How == Mode::plain_write) {
      if (written >= floor && !mine.covers(written)) [[unlikely]] {
        if (mine.differs_only_in_bytes(written)) return put(written_place, mine.with_bytes(written.bytes()));
        // The earlier write still stands for the word's other bytes.
        put(first < floor ? first_place : second_place, written);
      }
      put(written_place, mine);
    } else {
      keep_furthest(first_place, first, second_place, second, mine, floor);
    }
  }

  /// Of three accesses that need no order, keeps the two that are furthest apart. With barriers alone, whatever comes
  /// after both of those comes after the third too.
  [[gnu::always_inline]] void keep_furthest(Stamp& first_place, Stamp first, Stamp& second_place, Stamp second,
                                            Stamp mine, Stamp floor) const {
    if (first < floor) return put(first_place, mine);
    if (second < floor && !clocks_.owns(first.moment())) return put(second_place, mine);
    const bool are_apart = second >= floor && first.warp() != second.warp();
    if (are_apart && floor == block_horizon_ && first.covers(mine) && second.covers(mine) && !mine.writes()) return;

    if (mine.differs_only_in_bytes(first)) return put(first_place, mine.with_bytes(first.bytes()));
    const Distance to_first = distance(first, mine, floor);
    if (to_first == Distance::superseded) return put(first_place, mine);
    const Distance to_second = distance(second, mine, floor);
    const bool is_further =
        to_first == to_second && to_first != Distance::same_warp && (to_first == Distance::other_block || !are_apart);
    const bool says_more = mine.writes() && !first.writes() && !second.writes();
    if (to_second == Distance::superseded || is_further || says_more) put(second_place, mine);
  }

  [[nodiscard, gnu::always_inline]] Distance distance(Stamp other, Stamp mine, Stamp floor) const {
    if (other < floor) return Distance::superseded;
    if (!clocks_.owns(other.moment())) return Distance::other_block;
    const bool is_same_warp = other.warp() == warp_;
    const bool is_before =
        is_same_warp ? other < warp_horizon_ || other.thread() == mine.thread() : other < block_horizon_;
    if (is_before && mine.covers(other) && (mine.writes() || !other.writes())) return Distance::superseded;
    return is_same_warp ? Distance::same_warp : Distance::same_block;
  }

  /// Settles what is common, for two accesses of which one writes.
  [[gnu::always_inline]] void compare(Stamp earlier, Stamp mine, std::size_t word) {
    if ((earlier.bytes() & mine.bytes()) == 0) return;
    const Traits& theirs = registry_.sites.traits(earlier.site());
    if (traits_.ordering.scope == Scope::device && theirs.ordering.scope == Scope::device &&
        !(traits_.ordering.is_volatile && theirs.ordering.is_volatile)) {
      return;
    }
    if (clocks_.owns(earlier.moment()) &&
        (earlier < block_horizon_ || (!theirs.is_delivery && earlier.warp() == warp_ &&
                                      (earlier < warp_horizon_ || earlier.lane() == lane_of(mine))))) {
      return;
    }
    examine(earlier, mine, word, theirs);
  }

  [[nodiscard]] unsigned lane_of(Stamp mine) const {
    return traits_.is_delivery ? first_lane(where_->lanes) : mine.lane();
  }

  /// Settles the rest by scopes and clocks, and reports a race.
  [[gnu::noinline]] void examine(Stamp earlier, Stamp mine, std::size_t word, const Traits& theirs) {
    const bool is_in_flight = earlier.moment() == Stamp::in_flight;
    const Actor& actor = clocks_.actor();
    const Actor* other = is_in_flight || clocks_.owns(earlier.moment()) ? &actor : actor_at(earlier.moment());
    if (other == nullptr) return;
    const unsigned lane = lane_of(mine);
    const Scope needed = other->id == actor.id             ? Scope::block
                         : other->cluster == actor.cluster ? Scope::cluster
                                                           : Scope::device;
    const Scope scope = std::min(traits_.ordering.scope, theirs.ordering.scope);
    const bool relies_on_lockstep = traits_.ordering.is_volatile && theirs.ordering.is_volatile &&
                                    needed == Scope::block && earlier.warp() == warp_;
    if (scope >= needed && !relies_on_lockstep) return;
    if (!is_in_flight && clocks_.is_after(earlier, *other, theirs.is_delivery, warp_, lane)) return;

    const Race race{where_,
                    lane,
                    actor,
                    mine,
                    *other,
                    earlier,
                    shadow_,
                    word * word_bytes + static_cast<unsigned>(std::countr_zero(earlier.bytes() & mine.bytes())),
                    scope != Scope::none && scope < needed};
    if (is_in_flight || theirs.kind != AccessKind::store || !stores_same_value(race)) report(registry_, memory_, race);
  }

  [[nodiscard]] const Actor* actor_at(Moment moment) const {
    Era& era = notes_.foreign_era;
    if (!era.holds(moment)) era = registry_.history.era_of(moment);
    return era.size != 0 ? &era.actor : nullptr;
  }

  /// Threads that all store the same value, as to a flag, leave the same memory in any order.
  [[nodiscard]] bool stores_same_value(const Race& race) const {
    if (where_ == nullptr || !is_plain_operation(*where_) || traits_.kind != AccessKind::store) return false;
    const ir::Op& op = *where_->op;
    const Registers registers(where_->context, *where_->context.routine, where_->frame);
    const auto value_of = [&](unsigned lane) {
      std::array<std::byte, 64> value{};
      const std::size_t element_bytes = access_->bytes / (op.sources.size() - 1);
      for (std::size_t i = 1; i < op.sources.size(); ++i) {
        const std::uint64_t element = registers.get(op.sources[i], lane);
        std::memcpy(&value[(i - 1) * element_bytes], &element, element_bytes);
      }
      return value;
    };
    const std::uint64_t address = access_->addresses[race.lane];
    const Stamp earlier = race.earlier;
    const auto value = value_of(race.lane);
    if (earlier.moment() == race.later.moment() && earlier.warp() == warp_ && earlier.site() == race.later.site() &&
        earlier.lane() < race.lane && (where_->lanes & lane_bit(earlier.lane())) != 0 &&
        access_->addresses[earlier.lane()] == address) {
      return value == value_of(earlier.lane());
    }
    const std::uint64_t offset = address - shadow_.start;
    const auto is_there = [&] {
      return std::memcmp(shadow_.host + offset, value.data(),
                         std::min<std::uint64_t>(access_->bytes, shadow_.size - offset)) == 0;
    };
    if (is_there()) return true;
    if (race.other.cluster == race.actor.cluster || is_reported(registry_, race)) return false;
    // Another host thread may have left its stamp and not yet its value.
    constexpr int most_naps = 100;
    for (int naps = 0; naps < most_naps && !is_there(); ++naps)
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    return is_there();
  }

  Registry& registry_;
  ActorNotes& notes_;
  const Clocks& clocks_;
  const GlobalMemory& memory_;
  /// Both are null for a transfer.
  const WarpEvent* where_;
  const AccessEvent* access_;
  Traits traits_;
  unsigned warp_;
  Stamp block_horizon_;
  Stamp warp_horizon_;
  /// For reports, a copy of the one at hand. The loops keep their own, which can stay in registers.
  Shadow shadow_;
};

/// Says whether the access can wait. If it may write shared memory, those that have waited leave their stamps first.
bool defer(Registry& registry, ActorNotes& notes, const WarpEvent& where, const AccessEvent& access,
           const NumberedSite& site) {
  DeferredLoads& deferred = notes.deferred;
  if (std::exchange(deferred.horizon, notes.clocks.horizon()) != notes.clocks.horizon()) {
    deferred.loads.clear();
    deferred.is_open = where.launch.facts.blocks_per_cluster == 1 && !notes.has_had_copies;
  }
  if (!deferred.is_open) return false;
  const bool only_loads = access.kind == AccessKind::load && access.timing == Timing::at_once;
  if (only_loads && access.space != isa::Space::shared) return false;
  if (only_loads && deferred.loads.size() < DeferredLoads::most) {
    const unsigned warp = where.warp.index;
    DeferredLoads::Load& load = deferred.loads.emplace_back(
        Stamp(notes.clocks.touch(warp), warp * warp_size, false, site.number), where.lanes, access.bytes);
    std::ranges::transform(access.addresses, load.addresses.begin(),
                           [](std::uint64_t address) { return static_cast<std::uint32_t>(address); });
    return true;
  }
  deferred.is_open = false;
  if (deferred.loads.empty()) return false;
  const Shadow shadow = find_shadow(where, isa::Space::shared, where.block.facts.shared_origin, notes.clocks);
  for (const DeferredLoads::Load& load : deferred.loads) {
    Comparison(registry, notes, *where.context.memory, nullptr, nullptr, {}, load.stamp.warp())
        .visit_deferred(shadow, load);
  }
  return false;
}

}  // namespace

void check_access(Registry& registry, const WarpEvent& where, const AccessEvent& access, const NumberedSite& site) {
  ActorNotes& notes = notes_of(where.block);
  if (access.space != isa::Space::global && defer(registry, notes, where, access, site)) return;
  const Traits& traits = site.traits;
  Comparison comparison(registry, notes, *where.context.memory, &where, &access, traits, where.warp.index);
  const bool writes = access.kind != AccessKind::load;
  const unsigned warp = where.warp.index;
  const auto stamp_at = [&](Moment moment) {
    return Stamp(moment, traits.is_delivery ? mbarrier_tag(access.mbarrier) : warp * warp_size, writes, site.number);
  };
  if (access.timing == Timing::at_once) [[likely]] {
    const Stamp stamp = stamp_at(notes.clocks.touch(warp));
    if (!writes) return comparison.visit_lanes<Mode::load>(stamp);
    if (traits.ordering.scope != Scope::none) return comparison.visit_lanes<Mode::strong_write>(stamp);
    return comparison.visit_lanes<Mode::plain_write>(stamp);
  }

  // An asynchronous copy is compared when it starts, and conflicts with everything until it has landed.
  const Block* owner = find_shadow(where, access.space, access.addresses[first_lane(where.lanes)], notes.clocks).block;
  if (owner == nullptr || access.kind == AccessKind::atomic) return;
  if (access.timing == Timing::started) {
    notes_of(*owner).has_had_copies = true;
    const Stamp stamp = stamp_at(Stamp::in_flight);
    return writes ? comparison.visit_lanes<Mode::plain_write>(stamp)
                  : comparison.visit_lanes<Mode::started_load>(stamp);
  }
  const Stamp stamp = stamp_at(traits.is_delivery ? notes_of(*owner).clocks.deliver() : notes.clocks.touch(warp));
  writes ? comparison.visit_lanes<Mode::landed_write>(stamp) : comparison.visit_lanes<Mode::landed_load>(stamp);
}

void check_transfer(Registry& registry, ActorNotes& transfer, const GlobalMemory& memory, std::uint64_t address,
                    std::uint64_t bytes, const NumberedSite& site) {
  Comparison comparison(registry, transfer, memory, nullptr, nullptr, site.traits, 0);
  const bool writes = site.traits.kind != AccessKind::load;
  const Stamp stamp(transfer.clocks.touch(0), 0, writes, site.number);
  writes ? comparison.visit_transfer<Mode::plain_write>(address, bytes, stamp)
         : comparison.visit_transfer<Mode::load>(address, bytes, stamp);
}

}  // namespace warpemu::emulator::races
