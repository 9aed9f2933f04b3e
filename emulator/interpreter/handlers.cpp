// The handlers that are the same on every CPU.
#include "emulator/interpreter/handlers.hpp"

#include <cstring>
#include <type_traits>

#include "emulator/effects/invocation.hpp"
#include "isa/lane/bits.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using Reason = Pause::Reason;

/// A budget counts an effect as one step, but one that copies or clears memory can take milliseconds.
constexpr std::uint32_t effects_between_looks = 32;

template <const Step* (*Function)(const Step*, const Member&, Context&)>
const Step* for_each_member(const Step* step, Members members, Context& context) {
  const Step* next = nullptr;
  for (const Member& member : members) next = Function(step, member, context);
  return next;
}

const Step* go_back(const Step* step, Context& context) {
  const Step* target = step + step->immediate;
  context.budget += step->immediate - 1;
  return context.budget > 0 ? target : context.pause(Reason::loop, target);
}

template <bool Inverted, bool Backwards>
const Step* branch(const Step* step, Members members, Context& context) {
  const LaneMask lanes = members.front().lanes;
  const LaneMask holds = *context.at<LaneMask>(members.front().frame, step->sources[0]);
  const LaneMask taken = lanes & (Inverted ? ~holds : holds);
  if (taken == 0) return step + 1;
  if (taken != lanes) return context.pause(Reason::split, step, taken);
  return Backwards ? go_back(step, context) : step + step->immediate;
}

template <auto Function>
const Step* on_predicates(const Step* step, Members members, Context& context) {
  const Operands operands(*step, context);
  for (const Member& member : members) {
    const LaneMask a = *operands.source<LaneMask>(0, member);
    LaneMask value = 0;
    if constexpr (std::is_invocable_v<decltype(Function), LaneMask>) {
      value = Function(a);
    } else {
      value = Function(a, *operands.source<LaneMask>(1, member));
    }
    LaneMask& result = *operands.result<LaneMask>(member);
    result = isa::lane::blend(member.lanes, value, result);
  }
  return step + 1;
}

LaneMask unchanged(LaneMask mask) { return mask; }

Handler predicate_handler(Code code) {
  switch (code) {
    case Code::move: return on_predicates<unchanged>;
    case Code::bit_not: return on_predicates<isa::lane::bit_not<LaneMask>>;
    case Code::bit_and: return on_predicates<isa::lane::bit_and<LaneMask>>;
    case Code::bit_or: return on_predicates<isa::lane::bit_or<LaneMask>>;
    case Code::bit_xor: return on_predicates<isa::lane::bit_xor<LaneMask>>;
    default: return nullptr;
  }
}

const Step* run_effect(const Step* step, const Member& member, Context& context) {
  context.warp = member.warp;
  const LaneMask lanes = member.lanes;
  const ir::Op& op = *step->op;
  if (op.has_members && (context.warp->live & ~lanes) != 0) return context.pause(Reason::defer, step, lanes);
  if (++context.effects_run % effects_between_looks == 0) context.stop_if_due(first_lane(lanes));
  const Registers registers(context, *context.routine, member.frame);
  isa::Row* sources = context.rows.data();
  isa::Row* results = sources + op.sources.size();
  registers.read(op.sources, sources);
  Invocation call(*step, context, lanes, sources, results);
  op.effect(call);
  const LaneMask unfinished = call.unfinished();
  registers.write(op.results, results, lanes & ~unfinished);
  return unfinished != 0 ? context.pause(Reason::retry, step, unfinished) : context.after(step);
}

const Step* notify(const Step* step, Members members, Context& context) {
  context.observer->on_instruction(context.event(*step->op, members.front().lanes));
  return step + 1;
}

}  // namespace

bool lacks_members(const std::uint32_t* members, LaneMask lanes, const Warp& warp) {
  bool some_can_go = false;
  bool some_must_wait = false;
  for (LaneMask left = lanes; left != 0;) {
    const LaneMask mask = members[first_lane(left)];
    if ((mask & warp.live & ~lanes) != 0) return true;
    std::uint32_t differences = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) differences |= members[lane] ^ mask;
    if (differences == 0) return false;
    LaneMask users = 0;
    for (const unsigned lane : EachLane(left)) users |= members[lane] == mask ? lane_bit(lane) : 0;
    ((mask & warp.live & ~users) == 0 ? some_can_go : some_must_wait) = true;
    left &= ~users;
  }
  // Masks that contradict each other, so that none could ever go on, are for the sanitizer to report.
  return some_can_go && some_must_wait;
}

void run_exchange(std::span<const Party> parties, Context& context) {
  const ir::Op& op = *parties.front().op;
  if (op.computation == nullptr) return;
  isa::Row* sources = context.rows.data();
  isa::Row* results = sources + op.sources.size();
  LaneMask active = parties.front().lanes;
  parties.front().registers.read(op.sources, sources);
  for (const Party& party : parties.subspan(1)) {
    active |= party.lanes;
    for (std::size_t i = 0; i < op.sources.size(); ++i) {
      for (const unsigned lane : EachLane(party.lanes))
        sources[i][lane] = party.registers.get(party.op->sources[i], lane);
    }
  }
  const auto compute_for = [&](LaneMask lanes) {
    op.computation({sources, results, lanes, &op.origin->modifiers, op.immediate, context.executable().cpu_level});
    for (const Party& party : parties) party.registers.write(party.op->results, results, party.lanes & lanes);
  };
  if (!op.has_members) return compute_for(active);

  // Lanes with different member masks make separate exchanges.
  const isa::Row& members = sources[op.sources.size() - 1];
  if (std::equal(members.begin() + 1, members.end(), members.begin())) return compute_for(active);
  while (active != 0) {
    const std::uint64_t mask = members[first_lane(active)];
    LaneMask alike = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) alike |= LaneMask{members[lane] == mask} << lane;
    compute_for(alike & active);
    active &= ~alike;
  }
}

namespace handlers {

const Step* guard(const Step* step, Members members, Context& context) {
  const Operands operands(*step, context);
  Member* const first = context.guarded.data();
  Member* last = first;
  for (const Member& member : members) {
    const LaneMask lanes =
        member.lanes & (*operands.source<LaneMask>(0, member) ^ static_cast<LaneMask>(step->immediate));
    *last = {member.frame, member.warp, lanes};
    last += lanes != 0 ? 1 : 0;
  }
  return last == first ? step + 2 : step[1].run(step + 1, {first, last}, context);
}

const Step* clear(const Step* step, Members members, Context& /*context*/) {
  const auto width = static_cast<ir::Width>(step->immediate);
  const std::size_t bytes = width == ir::Width::predicate ? sizeof(LaneMask)
                            : width == ir::Width::word    ? row_bytes
                                                          : 2 * row_bytes;
  for (const Member& member : members) std::memset(member.frame + step->result, 0, bytes);
  return step + 1;
}

const Step* defer(const Step* step, Members members, Context& context) {
  return context.pause(Reason::defer, step, members.front().lanes);
}

const Step* jump(const Step* step, Members /*members*/, Context& /*context*/) { return step + step->immediate; }

const Step* jump_back(const Step* step, Members /*members*/, Context& context) { return go_back(step, context); }

Handler branch_handler(bool inverted, bool backwards) {
  if (inverted) return backwards ? branch<true, true> : branch<true, false>;
  return backwards ? branch<false, true> : branch<false, false>;
}

const Step* compute(const Step* step, const Member& member, Context& context) {
  const Party party{step->op, Registers(context, *context.routine, member.frame), member.lanes};
  if (step->op->has_members &&
      lacks_members(party.registers.row<std::uint32_t>(step->op->sources.back()), member.lanes, *member.warp)) {
    return context.pause(Reason::defer, step, member.lanes);
  }
  run_exchange({&party, 1}, context);
  return step + 1;
}

Handler general_handler(const ir::Op& op) {
  // clang-format off
  switch (op.code) {
    case Code::compute: case Code::exchange: case Code::shuffle: return for_each_member<compute>;
    case Code::load: case Code::store: case Code::atomic: return for_each_member<access>;
    case Code::effect: return for_each_member<run_effect>;
    case Code::notify: return notify;
    case Code::barrier: case Code::call: case Code::ret: case Code::exit: return defer;
    default: return op.type == isa::Type::pred ? predicate_handler(op.code) : nullptr;
  }
  // clang-format on
}

}  // namespace handlers
}  // namespace warpemu::emulator
