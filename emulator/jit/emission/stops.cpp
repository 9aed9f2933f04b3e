// The ways back to the interpreter.
#include <cstddef>
#include <utility>

#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {

/// A jump to the next block has no step of its own.
std::uint32_t Emitter::current_pc() const {
  const auto step = steps_.find(&function_.blocks[block_].ops[position_]);
  return step != steps_.end() ? step->second : routine_.block_starts[block_ + 1];
}

Label Emitter::hand_over(bool is_in_call) {
  return hand_over_at(current_pc(), running_, live_[position_], plan().waiting, is_in_call);
}

Label Emitter::stop_for_fault() {
  return hand_over_at(current_pc(), active_, Set(function_.registers.size()), Set(labels_.size()));
}

/// What follows is never reached, and LLVM drops it.
void Emitter::stop_here() {
  out_.jump(hand_over());
  out_.begin(out_.new_label());
}

Label Emitter::hand_over_at(std::uint32_t pc, const Term& lanes, const Set& live, const Set& waiting, bool is_in_call) {
  return out_.aside([&] {
    record_site(pc, lanes, live, waiting, is_in_call);
    save_and_leave(live, waiting);
  });
}

std::uint32_t Emitter::mask_offset(std::uint32_t block) {
  const auto [entry, is_new] = saved_masks_.try_emplace(block);
  if (is_new) entry->second = registers_.reserve(sizeof(LaneMask));
  return entry->second;
}

void Emitter::record_site(std::uint32_t pc, const Term& lanes, const Set& live, const Set& waiting, bool is_in_call) {
  Stop stop{routine_index_, {{pc, offsetof(Activation, lanes), listed(live)}}, is_in_call};
  for_each_in(waiting, [&](std::uint32_t block) {
    stop.groups.push_back({routine_.block_starts[block], mask_offset(block), listed(analysis_.block(block).live_in)});
  });
  out_.store(lanes, in_activation(offsetof(Activation, lanes)));
  out_.store(constant(i32, assembly_.legend.sites.size()), in_activation(offsetof(Activation, site)));
  assembly_.legend.sites.push_back(std::move(stop));
}

void Emitter::save_and_leave(Set live, const Set& waiting) {
  for_each_in(waiting, [&](std::uint32_t block) {
    out_.store(out_.load(i32, waiting_[block]), in_activation(mask_offset(block)));
    live |= analysis_.block(block).live_in;
    ++cost_;
  });
  for_each_in(live, [&](std::uint32_t reg) {
    registers_.save(reg);
    cost_ += analysis_.crosses_barrier(reg) ? 0 : 1;
  });
  if (routine_index_ != 0) {
    out_.store({i32, "%lanes"}, in_activation(offsetof(Activation, entered)));
    out_.store(out_.load(i32, present_), in_activation(offsetof(Activation, present)));
  }
  out_.leave(constant(i32, 1));
}

}  // namespace warpemu::emulator::jit
