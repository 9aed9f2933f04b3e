// Instructions in which the lanes of a warp exchange values.
#include "isa/lane/warp.hpp"

#include <bit>

#include "isa/families/families.hpp"
#include "isa/lane/bits.hpp"
#include "isa/lane/integer.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

using lane::Shuffle;

constexpr std::uint32_t word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
constexpr unsigned first_lane(LaneMask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)) % warp_size; }

/// The active lanes for which `holds(lane)` is true.
template <class Predicate>
LaneMask lanes_where(const WarpValues& values, Predicate holds) {
  LaneMask lanes = 0;
  for (unsigned i = 0; i < warp_size; ++i) lanes |= LaneMask{holds(i)} << i;
  return lanes & values.active;
}

template <Shuffle Mode>
void shuffle(const WarpValues& values) {
  for (unsigned i = 0; i < warp_size; ++i) {
    const auto source = lane::shuffle_source<Mode>(i, word(values.sources[1][i]), word(values.sources[2][i]));
    values.results[0][i] = values.sources[0][source.lane];
    values.results[1][i] = source.in_range;
  }
}

Computation select_shfl(const Instruction& instruction) {
  if (instruction.modifiers.has("up")) return {shuffle<Shuffle::up>};
  if (instruction.modifiers.has("down")) return {shuffle<Shuffle::down>};
  if (instruction.modifiers.has("bfly")) return {shuffle<Shuffle::bfly>};
  return {shuffle<Shuffle::idx>};
}

LaneMask ballot(const WarpValues& values) {
  return lanes_where(values, [&](unsigned i) { return (values.sources[0][i] & 1) != 0; });
}

void vote_ballot(const WarpValues& values) { values.results[0].fill(ballot(values)); }
void vote_all(const WarpValues& values) { values.results[0].fill(ballot(values) == values.active); }
void vote_any(const WarpValues& values) { values.results[0].fill(ballot(values) != 0); }
void vote_uni(const WarpValues& values) {
  const LaneMask ayes = ballot(values);
  values.results[0].fill(ayes == 0 || ayes == values.active);
}

Computation select_vote(const Instruction& instruction) {
  if (instruction.modifiers.has("all")) return {vote_all};
  if (instruction.modifiers.has("any")) return {vote_any};
  if (instruction.modifiers.has("uni")) return {vote_uni};
  return {vote_ballot};
}

/// `detail` masks the bits that are compared.
LaneMask peers_of(const WarpValues& values, unsigned lane) {
  const Row& a = values.sources[0];
  return lanes_where(values, [&](unsigned i) { return ((a[i] ^ a[lane]) & values.detail) == 0; });
}

void match_any(const WarpValues& values) {
  for (LaneMask left = values.active; left != 0;) {
    const LaneMask peers = peers_of(values, first_lane(left));
    for (LaneMask each = peers; each != 0; each &= each - 1) values.results[0][first_lane(each)] = peers;
    left &= ~peers;
  }
}

void match_all(const WarpValues& values) {
  const bool agree = peers_of(values, first_lane(values.active)) == values.active;
  values.results[0].fill(agree ? values.active : 0);
  values.results[1].fill(agree);
}

Computation select_match(const Instruction& instruction) {
  return {instruction.modifiers.has("any") ? match_any : match_all,
          ~std::uint64_t{0} >> (64 - bits_of(instruction.modifiers.type()))};
}

template <class T, T (*Combine)(T, T)>
void reduce(const WarpValues& values) {
  const Row& a = values.sources[0];
  auto total = static_cast<T>(a[first_lane(values.active)]);
  for (LaneMask left = values.active & (values.active - 1); left != 0; left &= left - 1) {
    total = Combine(total, static_cast<T>(a[first_lane(left)]));
  }
  values.results[0].fill(static_cast<std::uint32_t>(total));
}

Computation select_redux(const Instruction& instruction) {
  using S = std::int32_t;
  using U = std::uint32_t;
  const Modifiers& modifiers = instruction.modifiers;
  const bool sign = is_signed(modifiers.type());
  if (modifiers.has("min")) return {sign ? reduce<S, lane::min> : reduce<U, lane::min>};
  if (modifiers.has("max")) return {sign ? reduce<S, lane::max> : reduce<U, lane::max>};
  if (modifiers.has("and")) return {reduce<U, lane::bit_and>};
  if (modifiers.has("or")) return {reduce<U, lane::bit_or>};
  if (modifiers.has("xor")) return {reduce<U, lane::bit_xor>};
  return {reduce<U, lane::add>};
}

/// The ISA leaves the choice open; an H100 picks the lowest lane.
void elect(const WarpValues& values) {
  const unsigned leader = first_lane(values.active);
  values.results[0].fill(leader);
  values.results[1].fill(0);
  values.results[1][leader] = 1;
}

void active_mask(const WarpValues& values) { values.results[0].fill(values.active); }

template <WarpFunction Function>
Computation always(const Instruction& /*instruction*/) {
  return {Function};
}

using enum Cooperation;

// clang-format off
constexpr Page pages[] = {
    {.name = "shfl",
     .help = "Each lane reads `a` from another lane: `b` below it, `b` above it, at its own number xor `b`, or lane "
             "`b`. `c` bounds the segment, and `p` says whether the source lay inside it.",
     .example = "shfl.sync.down.b32 %r2, %r1, 16, 31, 0xffffffff;",
     .where = ".mode = .up .down .bfly .idx",
     .forms = {
         {"shfl.sync.mode.b32 d{|p}, a, b, c, membermask", "membermask: u32", "ptx 6.0 sm_30", Unit::warp, select_shfl, member_mask},
         {"shfl.mode.b32 d{|p}, a, b, c", "", "ptx 3.0 sm_30; until ptx 6.4 sm_70", Unit::warp, select_shfl, active_lanes},
     }},
    {.name = "vote",
     .help = "Whether a predicate holds in all lanes, in any, or alike in all; `.ballot` gives one bit a lane.",
     .example = "vote.sync.ballot.b32 %r1, %p1, 0xffffffff;",
     .where = ".mode = .all .any .uni; membermask: u32",
     .forms = {
         {"vote.sync.mode.pred d, {!}a, membermask", "", "ptx 6.0 sm_30", Unit::warp, select_vote, member_mask},
         {"vote.sync.ballot.b32 d, {!}a, membermask", "", "ptx 6.0 sm_30", Unit::warp, select_vote, member_mask},
         {"vote.mode.pred d, {!}a", "", "ptx 1.2 sm_12; until ptx 6.4 sm_70", Unit::warp, select_vote, active_lanes},
         {"vote.ballot.b32 d, {!}a", "", "ptx 2.0 sm_20; until ptx 6.4 sm_70", Unit::warp, select_vote, active_lanes},
     }},
    {.name = "match",
     .help = "`.any` gives each lane the mask of the lanes that hold its value. `.all` gives the whole mask if every "
             "lane holds the same value, and otherwise zero.",
     .example = "match.any.sync.b32 %r2, %r1, 0xffffffff;",
     .where = ".type = .b32 .b64; membermask: u32",
     .needs = "ptx 6.0 sm_70",
     .forms = {
         {"match.any.sync.type d, a, membermask", "d: u32", "", Unit::warp, select_match, member_mask},
         {"match.all.sync.type d{|p}, a, membermask", "d: u32 sink; p: sink", "", Unit::warp, select_match, member_mask},
     }},
    {.name = "redux",
     .help = "Combines `a` over the lanes of the mask, and gives each of them the result.",
     .example = "redux.sync.add.s32 %r2, %r1, 0xffffffff;",
     .where = "membermask: u32",
     .needs = "ptx 7.0 sm_80",
     .forms = {
         {"redux.sync(.add|.min|.max)(.u32|.s32) d, a, membermask", "", "", Unit::warp, select_redux, member_mask},
         {"redux.sync(.and|.or|.xor).b32 d, a, membermask", "d, a: u32", "", Unit::warp, select_redux, member_mask},
     }},
    {.name = "elect",
     .help = "Picks one lane of the mask. `d` is its number, and `p` is true in that lane alone.",
     .example = "elect.sync _|%p1, 0xffffffff;",
     .forms = {
         {"elect.sync d|p, membermask", "d: u32 sink; membermask: u32", "ptx 8.0 sm_90", Unit::warp, always<elect>, member_mask},
     }},
    {.name = "activemask",
     .help = "The lanes that run this instruction together.",
     .example = "activemask.b32 %r1;",
     .forms = {
         {"activemask.b32 d", "", "ptx 6.2 sm_30", Unit::warp, always<active_mask>, active_lanes},
     }},
};
// clang-format on

}  // namespace

constinit const Family warp = {"Exchange within a warp", pages};

}  // namespace warpemu::isa::families
