#include "runtime/debugger/engine/live.hpp"

#include <algorithm>
#include <array>

#include "emulator/lowering/announcements.hpp"
#include "isa/lane/warp.hpp"

namespace warpemu::debugger {

using isa::LaneMask;

bool is_followed(const emulator::ir::Op& op) {
  return emulator::announces_results(op) || op.code == emulator::ir::Code::shuffle;
}

const emulator::Group& group_with(const emulator::Warp& warp, LaneMask lanes) {
  return *std::ranges::find_if(warp.groups, [&](const emulator::Group& group) { return (group.lanes & lanes) != 0; });
}

LaneMask passing_lanes(const emulator::ir::Op& notify, const emulator::Context& context, LaneMask lanes) {
  if (notify.origin == nullptr || !notify.origin->guard) return lanes;
  emulator::Frame& frame = context.warp->frames[group_with(*context.warp, lanes).frame];
  const LaneMask holds = *emulator::Registers(context, frame).row<LaneMask>(notify.sources.front());
  return lanes & (notify.origin->guard->negated ? ~holds : holds);
}

const isa::Instruction* instruction_at(const emulator::Routine& routine, std::uint32_t pc) {
  for (const emulator::Step* step = &routine.steps[pc];;) {
    const emulator::ir::Op& op = *step->op;
    const bool leaves = op.code == emulator::ir::Code::ret || op.code == emulator::ir::Code::exit;
    if (step->pace == emulator::Pace::jump) {
      step += step->immediate;
    } else if (emulator::announces_results(op) || (op.origin == nullptr && !leaves)) {
      ++step;
    } else {
      return op.origin;
    }
  }
}

std::uint32_t barrier_of(const emulator::Launch& launch, const emulator::Warp& warp, const emulator::Group& group) {
  const emulator::Frame& frame = warp.frames[group.frame];
  const std::int32_t place = frame.routine->steps[group.pc].sources[0];
  const std::byte* base =
      place < 0 ? launch.invariants.data() + launch.executable->literals.size() : frame.registers.data();
  return reinterpret_cast<const std::uint32_t*>(base + place)[emulator::first_lane(group.lanes)];
}

isa::Row shuffle_sources(const emulator::ir::Op& shuffle, const emulator::Registers& registers) {
  using isa::lane::shuffle_source;
  using enum isa::lane::Shuffle;
  constexpr std::array by_mode = {shuffle_source<up>, shuffle_source<down>, shuffle_source<bfly>, shuffle_source<idx>};
  isa::Row sources;
  for (unsigned lane = 0; lane < isa::warp_size; ++lane) {
    const auto operand = [&](std::size_t i) {
      return static_cast<std::uint32_t>(registers.get(shuffle.sources[i], lane));
    };
    sources[lane] = by_mode[shuffle.immediate](lane, operand(1), operand(2)).lane;
  }
  return sources;
}

}  // namespace warpemu::debugger
