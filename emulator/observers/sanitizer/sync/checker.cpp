// A meeting goes ahead without the threads that have exited. That is a bug when such a thread has touched memory at a
// place from which it could no longer come to the meeting: it did not leave early, but went round.
#include "emulator/observers/sanitizer/sync/checker.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <fmt/core.h>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/handlers.hpp"
#include "emulator/observers/position.hpp"
#include "emulator/observers/sanitizer/sync/paths.hpp"
#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

constexpr FindingKind skipped_barrier{
    "sync", "skipped-barrier",
    "Move the barrier out of the condition or loop, so that every thread of the block reaches it."};
constexpr FindingKind divergent_barrier{"sync", "divergent-barrier",
                                        "Use one barrier that all the threads reach, in place of one in each branch."};
constexpr FindingKind member_mask{
    "sync", "member-mask", "Name exactly the lanes that come here, as __ballot_sync before the branch gives them."};

/// An operation, as one thread came to it.
struct Place {
  const ir::Function* function;
  const ir::Op* op;
  /// What the kernel itself is at: `op`, or the call that led to it.
  const ir::Op* outermost;
};

/// The last access to shared or global memory that some lanes have made since their last barrier.
struct Touch {
  Place place;
  LaneMask lanes;
  AccessKind kind;
  unsigned bytes;
};

struct WarpNotes {
  /// No lane is in two.
  std::vector<Touch> touches;
  std::array<const ir::Op*, warp_size> outermost_calls{};

  void forget_touches(LaneMask lanes) {
    for (Touch& touch : touches) touch.lanes &= ~lanes;
    std::erase_if(touches, [](const Touch& touch) { return touch.lanes == 0; });
  }
};

struct Arrival {
  Place place;
  unsigned warp;
  unsigned lane;
};

struct BarrierNotes {
  /// The first to wait for the whole block, and the latest at an aligned instruction.
  std::optional<Arrival> for_whole_block;
  std::optional<Arrival> aligned;
};

struct BlockNotes {
  std::array<WarpNotes, most_warps_per_block> warps;
  std::array<BarrierNotes, barriers_per_block> barriers;
  /// A bit for each warp of which some lanes have exited.
  std::uint32_t warps_with_exits = 0;
  std::uint64_t grid_id = 0;
  Paths paths;
};

BlockNotes& notes_of(const Block& block) { return *block.notes.find<BlockNotes>(NotePage::synchronisation); }

Place place_of(const WarpEvent& where, LaneMask lanes) {
  const ir::Op& op = *where.op;
  const std::vector<ir::Function>& functions = where.launch.executable->program.functions;
  if (where.site.function == functions.front().source) return {functions.data(), &op, &op};
  return {where.warp.frames[frame_of(where.warp, lanes)].routine->function, &op,
          notes_of(where.block).warps[where.warp.index].outermost_calls[first_lane(lanes)]};
}

/// Where calls leave it open, the answer is yes.
bool can_lead(const Launch& launch, const Block& block, const Place& from, const Place& to) {
  Paths& paths = notes_of(block).paths;
  if (paths.leads(launch.executable->program.functions.front(), from.outermost, to.outermost)) return true;
  return from.outermost == to.outermost &&
         (from.function != to.function || paths.leads(*from.function, from.op, to.op));
}

Evidence evidence_at(const Launch& launch, const Block& block, const Arrival& who, std::string what) {
  const Executable& executable = *launch.executable;
  Evidence evidence{std::move(what),
                    executable.image->shared_module(),
                    &executable.kernel(),
                    thread_of(launch, block, who.warp, who.lane),
                    {{who.place.function->source, who.place.op->origin}}};
  if (who.place.outermost != who.place.op)
    evidence.stack.push_back({&executable.kernel(), who.place.outermost->origin});
  return evidence;
}

Evidence evidence_of_touch(const Launch& launch, const Block& block, unsigned warp, const Touch& touch,
                           LaneMask lanes) {
  const char* article = touch.kind == AccessKind::atomic ? "an" : "a";
  return evidence_at(launch, block, {touch.place, warp, first_lane(lanes)},
                     fmt::format("skipped it and went on to {} {}", article, describe_access(touch.kind, touch.bytes)));
}

bool is_for_whole_block(const Launch& launch, const ir::Op& barrier) {
  return launch.executable->program.literal_of(barrier.sources[1]) == 0;
}

bool is_aligned(const isa::Instruction& barrier) {
  return barrier.form->mnemonic == "bar" || barrier.modifiers.has("aligned");
}

class SyncChecker : public Checker {
 public:
  using Checker::Checker;

  void on_block_start(const Launch& launch, const Block& block) override {
    BlockNotes& notes = block.notes.open<BlockNotes>(NotePage::synchronisation);
    for (const Warp& warp : block.warps) notes.warps[warp.index].touches.clear();
    notes.barriers = {};
    notes.warps_with_exits = 0;
    if (std::exchange(notes.grid_id, launch.facts.grid_id) != launch.facts.grid_id) notes.paths = {};
  }

  void on_call(const WarpEvent& where, std::uint32_t frame) override {
    if (where.warp.frames[frame].caller != 0) return;
    WarpNotes& notes = notes_of(where.block).warps[where.warp.index];
    for (const unsigned lane : EachLane(where.lanes)) notes.outermost_calls[lane] = where.op;
  }

  void on_exit(const WarpEvent& where) override { notes_of(where.block).warps_with_exits |= 1U << where.warp.index; }

  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    if (!is_plain_operation(where)) return;
    const isa::Space space = access.space != isa::Space::generic
                                 ? access.space
                                 : resolve_generic(where.launch, access.addresses[first_lane(where.lanes)]).space;
    if (space == isa::Space::local || space == isa::Space::param) return;
    WarpNotes& notes = notes_of(where.block).warps[where.warp.index];
    const bool are_same_lanes = !notes.touches.empty() && notes.touches.back().lanes == where.lanes;
    if (!are_same_lanes) notes.forget_touches(where.lanes);
    Touch& touch = are_same_lanes ? notes.touches.back() : notes.touches.emplace_back();
    touch = {place_of(where, where.lanes), where.lanes, access.kind, access.bytes};
  }

  void on_barrier_arrival(const WarpEvent& where, unsigned number, bool /*waits*/) override {
    BlockNotes& notes = notes_of(where.block);
    notes.warps[where.warp.index].forget_touches(where.lanes);
    BarrierNotes& barrier = notes.barriers[number];
    const Arrival arrival{place_of(where, where.lanes), where.warp.index, first_lane(where.lanes)};
    const bool is_whole = is_for_whole_block(where.launch, *where.op);
    if (is_whole && !barrier.for_whole_block) barrier.for_whole_block = arrival;
    if (!is_aligned(*where.op->origin)) return;
    const std::optional<Arrival> other = std::exchange(barrier.aligned, arrival);
    if (!other || (other->place.op == where.op && other->place.outermost == arrival.place.outermost)) return;
    // With a thread count, a barrier is meant to join warps that have different jobs.
    if (!is_whole && other->warp != arrival.warp) return;
    const auto [first, second] = std::minmax(where.op->origin, other->place.op->origin, std::less{});
    findings().report(divergent_barrier, {first, second}, [&] {
      return Finding{.message = fmt::format("threads meet at aligned barrier {} from different places", number),
                     .evidence = {evidence_of(where, arrival.lane, "arrival"),
                                  evidence_at(where.launch, where.block, *other, "arrival")}};
    });
  }

  void on_barrier(const Launch& launch, const Block& block, unsigned number, std::uint32_t /*warps*/) override {
    BlockNotes& notes = notes_of(block);
    const std::optional<Arrival> arrival = std::exchange(notes.barriers[number], {}).for_whole_block;
    if (!arrival) return;
    for (const unsigned warp : EachLane(std::exchange(notes.warps_with_exits, 0))) {
      for (const Touch& touch : std::exchange(notes.warps[warp].touches, {})) {
        if (can_lead(launch, block, touch.place, arrival->place)) continue;
        findings().report(skipped_barrier, {arrival->place.op->origin}, [&] {
          return Finding{.message = "some threads of the block skip this barrier and go on to touch memory",
                         .evidence = {evidence_at(launch, block, *arrival, "arrival"),
                                      evidence_of_touch(launch, block, warp, touch, touch.lanes)}};
        });
      }
    }
  }

  void on_exchange(const WarpEvent& where, std::span<const Party> parties) override {
    std::array<LaneMask, warp_size> masks{};
    for (const Party& party : parties) {
      const auto* row = party.registers.row<LaneMask>(party.op->sources.back());
      if (party.lanes == all_lanes) {
        std::copy_n(row, warp_size, masks.begin());
      } else {
        for (const unsigned lane : EachLane(party.lanes)) masks[lane] = row[lane];
      }
    }
    for (LaneMask left = where.lanes; left != 0;) {
      const LaneMask mask = masks[first_lane(left)];
      LaneMask alike = left;
      if (std::ranges::count(masks, mask) != warp_size) {
        for (const unsigned lane : EachLane(left)) alike &= masks[lane] == mask ? all_lanes : ~lane_bit(lane);
      }
      if (mask != alike) check_mask(where, mask, alike, parties.front().lanes);
      left &= ~alike;
    }
  }

 private:
  /// `users` are the lanes that have come with this mask.
  void check_mask(const WarpEvent& where, LaneMask mask, LaneMask users, LaneMask first_party) {
    const auto report = [&](LaneMask blamed, const char* text, LaneMask lanes, const Touch* touch = nullptr) {
      findings().report(member_mask, {where.site.instruction}, [&] {
        Finding finding{.message = fmt::format(fmt::runtime(text), mask, lanes),
                        .evidence = {evidence_of(where, first_lane(blamed), "exchange")}};
        if (touch == nullptr) return finding;
        finding.evidence.push_back(evidence_of_touch(where.launch, where.block, where.warp.index, *touch, lanes));
        return finding;
      });
    };
    if (const LaneMask unnamed = users & ~mask; unnamed != 0) {
      return report(unnamed, "member mask {:#010x} leaves out lanes {:#010x}, which use it", unnamed);
    }
    if (const LaneMask others = mask & where.warp.live & ~users; others != 0) {
      return report(users, "member mask {:#010x} names lanes {:#010x}, which use another", others);
    }
    const Place here = place_of(where, first_party);
    for (const Touch& touch : notes_of(where.block).warps[where.warp.index].touches) {
      const LaneMask absent = touch.lanes & mask & ~users;
      // A mask may name lanes that have exited, so only code that follows the exchange shows that they went round it.
      if (absent == 0 || can_lead(where.launch, where.block, touch.place, here) ||
          !can_lead(where.launch, where.block, here, touch.place)) {
        continue;
      }
      return report(users, "member mask {:#010x} names lanes {:#010x}, which never come here", absent, &touch);
    }
  }
};

}  // namespace

std::unique_ptr<Checker> make_sync_checker(Findings& findings) { return std::make_unique<SyncChecker>(findings); }

}  // namespace warpemu::emulator
