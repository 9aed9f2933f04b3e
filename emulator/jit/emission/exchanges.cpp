// Operations between lanes: `bar.warp.sync`, votes, and shuffles whose pattern is a constant or a broadcast.
#include <cstddef>

#include "emulator/jit/emission/emitter.hpp"
#include "emulator/lowering/shuffles.hpp"
#include "isa/lane/warp.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;
using isa::lane::Shuffle;

constexpr std::uint64_t whole_warp_bounds = warp_size - 1;

}  // namespace

bool Emitter::emit_exchange(const ir::Op& op) {
  const auto shape_of = [&](std::size_t source) { return analysis_.shape_of(op.sources[source]); };
  const bool only_meets = op.code == Code::exchange && op.computation == nullptr;
  const bool is_fixed = op.code == Code::shuffle && shape_of(1).constant && shape_of(2).constant;
  const bool broadcasts = op.code == Code::shuffle && static_cast<Shuffle>(op.immediate) == Shuffle::idx &&
                          shape_of(1).is_uniform() && shape_of(2).constant == whole_warp_bounds;
  if (!only_meets && !is_fixed && !broadcasts && !analysis_.is_plain_vote(op)) return false;
  if (op.has_members && !shape_of(op.sources.size() - 1).is_uniform()) {
    if (!is_fixed || !active_.is_constant()) return false;
  } else if (op.has_members && !active_.is_constant()) {
    // Members that are live but not here must be waited for, which the interpreter does.
    const Held members = registers_.read(op.sources.back());
    const Term elsewhere =
        out_.binary("and", out_.load(i32, of_warp(offsetof(Interface, live), sizeof(LaneMask))), out_.invert(active_));
    out_.expect(out_.compare("eq", out_.binary("and", elsewhere, members.parts[0]), 0), hand_over());
  }
  if (is_fixed) {
    emit_fixed_shuffle(op, static_cast<std::uint32_t>(*shape_of(1).constant),
                       static_cast<std::uint32_t>(*shape_of(2).constant));
  } else if (broadcasts) {
    const Term lane = out_.binary("and", registers_.read(op.sources[1]).parts[0], warp_size - 1);
    write_result(op, 0, {Shape::uniform(), {out_.extract(registers_.read_row(op.sources[0]), lane)}});
    write_result(op, 1, {Shape::uniform(), {constant(i1, 1)}});
  } else if (!only_meets) {
    write_result(op, 0, {Shape::uniform(), {vote_of(op)}});
  }
  return true;
}

void Emitter::emit_fixed_shuffle(const ir::Op& op, std::uint32_t distance, std::uint32_t bounds) {
  std::vector<std::uint64_t> lanes;
  LaneMask in_range = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const isa::lane::ShuffleSource source = shuffle_source(op, lane, distance, bounds);
    lanes.push_back(source.lane);
    in_range |= source.in_range ? lane_bit(lane) : 0;
  }
  if (op.has_members && !analysis_.shape_of(op.sources.back()).is_uniform()) {
    // A lane with another mask is here for an exchange of its own, and its value may not be the one that is meant.
    const Term masks = registers_.read_row(op.sources.back());
    const Term strangers = out_.reinterpret(out_.compare("ne", out_.shuffle(masks, masks, lanes), masks), i32);
    out_.expect(out_.compare("eq", strangers, 0), hand_over());
  }
  const Term row = registers_.read_row(op.sources[0]);
  write_result(op, 0, {Shape::varying(), {out_.shuffle(row, row, lanes)}});
  write_result(op, 1, {Shape::varying(), {constant(i32, in_range)}});
}

Term Emitter::vote_of(const ir::Op& op) {
  if (op.sources.empty()) return active_;
  const isa::Modifiers& modifiers = op.origin->modifiers;
  const Term ayes = out_.binary("and", registers_.read_row(op.sources[0]), active_);
  if (modifiers.has("ballot")) return ayes;
  if (modifiers.has("any")) return out_.compare("ne", ayes, 0);
  const Term all = out_.compare("eq", ayes, active_);
  return modifiers.has("all") ? all : out_.binary("or", all, out_.compare("eq", ayes, 0));
}

}  // namespace warpemu::emulator::jit
