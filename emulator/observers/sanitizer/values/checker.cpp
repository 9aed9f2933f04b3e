// A value that has been reported counts as defined from then on, so that one bug is one finding.
#include "emulator/observers/sanitizer/values/checker.hpp"

#include <algorithm>
#include <vector>

#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/handlers.hpp"
#include "emulator/memory/address_map.hpp"
#include "emulator/observers/position.hpp"
#include "emulator/observers/sanitizer/values/propagation.hpp"
#include "emulator/observers/sanitizer/values/report.hpp"
#include "emulator/observers/sanitizer/values/shadow.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;

WarpShadow& shadow_of(const Block& block, const Warp& warp) { return BlockShadow::of(block).warps[warp.index]; }

Activation activation_of(const WarpEvent& where, std::uint32_t frame) {
  return {where.context, where.warp.frames[frame], shadow_of(where.block, where.warp).frames[frame]};
}

void open_frame(const Routine& routine, FrameTaints& taints) {
  taints.clear();
  const isa::Function& function = *routine.function->source;
  for (const ir::Value value : routine.layout.uninitialised) {
    taints.set(routine.layout.offsets[value.index], all_lanes,
               {declared_bits(function, value), {{&function}, value.index, Origin::Kind::unwritten_register}});
  }
}

void pass_words(const Activation& from, std::span<const ir::Value> words, const Activation& to,
                std::span<const ir::Value> targets, LaneMask lanes) {
  if (from.is_clean() && to.is_clean()) return;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    to.define(targets[i], lanes);
    for (const unsigned lane : EachLane(i < words.size() ? from.tainted(words[i]) & lanes : 0)) {
      to.set(targets[i], lane_bit(lane), from.taint(words[i], lane));
    }
  }
}

void grow_stacks(const ir::Op& op, const Activation& registers, const Warp& warp, WarpShadow& shadow, LaneMask lanes) {
  constexpr std::uint64_t least_padding = 8;
  shadow.stacks.resize(warp_size);
  for (const unsigned lane : EachLane(lanes)) {
    const std::uint64_t bytes =
        registers.value(op.sources[0], lane) + std::max(registers.value(op.sources[1], lane), least_padding);
    const std::uint32_t top = warp.stacks.tops[lane];
    shadow.stacks[lane].reset(top, top + std::min<std::uint64_t>(bytes, max_stack_bytes));
  }
}

/// Elements are the results of a load or an atomic, or the further sources of a store.
unsigned element_bytes(const ir::Op& op) { return std::min(8U, isa::bytes_of(op.type)); }

/// A compiler reaches a narrow atomic through the word around it, and leaves the rest of that as it is.
Taint read_element(const WarpEvent& where, const ShadowWindow& window, std::uint64_t address) {
  const ir::Op& op = *where.op;
  const unsigned bytes = element_bytes(op);
  Taint taint = window.read(address, bytes, where.site);
  const bool may_be_widened = op.is_ordered || where.launch.executable->program.may_widen_atomics;
  if (may_be_widened && bytes == sizeof(std::uint32_t) && taint.bits != low_bits(8 * bytes)) return {};
  if (isa::is_signed(op.type) && taint.bits >> (8 * bytes - 1) != 0) taint.bits |= ~low_bits(8 * bytes);
  return taint;
}

/// The taint of what an atomic is given for one of its elements. A `cas` may not store its new value, so a mere copy of
/// undefined bits there, such as padding, is not followed.
Taint operand_taint(const ir::Op& op, const Activation& registers, std::size_t element, unsigned lane) {
  const Taint first = registers.taint(op.sources[1 + element], lane);
  if (first.bits != 0 || !op.origin->modifiers.has("cas")) return first;
  const Taint swapped_in = registers.taint(op.sources[1 + op.sources.size() / 2 + element], lane);
  return swapped_in.origin.is_computed ? swapped_in : Taint{};
}

bool is_printing(const WarpEvent& where) {
  const isa::Instruction* call = where.site.instruction;
  return call != nullptr && call->form->mnemonic == "call" &&
         where.launch.executable->image->module().functions[call->operands[1].index].name == "vprintf";
}

class ValueChecker : public Checker {
 public:
  using Checker::Checker;

  /// Accesses, exchanges and returns have events of their own, which come after the guard.
  [[nodiscard]] bool watches_step(const ir::Op& op) const override {
    const bool has_event = ir::is_access(op.code) || (op.has_members && op.code != Code::effect);
    return op.guard || !(has_event || op.code == Code::ret || op.code == Code::exit);
  }

  void on_program_allocation(const Allocation& allocation) override {
    // The host writes to the other kinds unseen.
    if (allocation.kind == Allocation::Kind::buffer) shadow_allocation(allocation);
  }

  void on_allocate(const Allocation& allocation) override {
    if (allocation.kind == Allocation::Kind::heap) shadow_allocation(allocation);
  }

  void on_copy(const CopyEvent& copy) override { shadow_copy(copy); }

  void on_block_start(const Launch& launch, const Block& block) override {
    BlockShadow& shadow = block.notes.open<BlockShadow>(NotePage::values);
    const ir::SharedLayout& layout = launch.executable->program.shared;
    // What the device reserves, below the kernel's variables, counts as defined.
    shadow.shared.reset(0, 0);
    shadow.shared.reset(layout.static_begin, std::size_t{layout.dynamic_begin} + launch.facts.dynamic_shared_bytes);
    if (shadow.warps.size() < block.warps.size()) shadow.warps.resize(block.warps.size());
    for (const Warp& warp : block.warps)
      open_frame(launch.executable->routines.front(), shadow.warps[warp.index].frames[0]);
  }

  void on_call(const WarpEvent& where, std::uint32_t frame) override {
    std::vector<FrameTaints>& frames = shadow_of(where.block, where.warp).frames;
    if (frame >= frames.size()) frames.resize(frame + 1);
    const Frame& callee = where.warp.frames[frame];
    open_frame(*callee.routine, frames[frame]);
    pass_words(activation_of(where, callee.caller), std::span(where.op->sources).subspan(1),
               activation_of(where, frame), callee.routine->enter->results, where.lanes);
  }

  void on_return(const WarpEvent& where, std::uint32_t frame) override {
    const Frame& callee = where.warp.frames[frame];
    const Activation caller = activation_of(where, callee.caller);
    pass_words(activation_of(where, frame), where.op->sources, caller,
               caller.routine().steps[callee.call_pc].op->results, where.lanes);
  }

  void on_step(const Step& step, Members members, const Context& context) override {
    const ir::Op& op = *step.op;
    BlockShadow& shadow = BlockShadow::of(*context.block);
    const bool is_in_kernel = context.routine == context.executable().routines.data();
    const bool may_taint = op.code == Code::shuffle || op.effect == allocate_on_stack;
    for (const Member& member : members) {
      const std::uint32_t frame = is_in_kernel ? 0 : frame_of(*member.warp, member.lanes);
      FrameTaints& taints = shadow.warps[member.warp->index].frames[frame];
      if (taints.is_clean() && !may_taint) continue;
      // A short way for what `propagate` would find of clean sources.
      if (!may_taint && !op.guard && ir::is_pure(op.code) && op.results.size() == 1 && op.sources.size() <= 3) {
        LaneMask tainted = 0;
        for (std::size_t i = 0; i < op.sources.size(); ++i) tainted |= taints.lanes(step.sources[i]);
        if ((tainted & member.lanes) == 0) {
          taints.define(step.result, member.lanes);
          continue;
        }
      }
      const WarpEvent where{
          *context.launch, *context.block, *member.warp, {context.routine->function->source, op.origin},
          member.lanes,    context,        &op};
      follow(where, Activation(context, member.warp->frames[frame], taints));
    }
  }

  void on_exchange(const WarpEvent& where, std::span<const Party> parties) override {
    const auto party_of = [&](const Party& party) {
      return ExchangeParty{party.op, activation_of(where, frame_of(where.warp, party.lanes)), party.lanes};
    };
    if (parties.size() == 1) return propagate_between_lanes(std::array{party_of(parties.front())});
    std::vector<ExchangeParty> all;
    for (const Party& party : parties) all.push_back(party_of(party));
    propagate_between_lanes(all);
  }

  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    // Effects move data that is not followed, so what they write counts as defined.
    if (!is_plain_operation(where)) {
      if (access.kind != AccessKind::load) return define_memory(where, access, where.lanes);
      if (is_printing(where)) check_printed(where, access);
      return;
    }
    const Activation registers = activation_of(where, frame_of(where.warp, where.lanes));
    if (!registers.is_clean()) require_defined(where, registers, where.op->sources[0], where.lanes, Use::address);
    switch (access.kind) {
      case AccessKind::load: return load(where, access, registers);
      case AccessKind::store: return store(where, access, registers);
      case AccessKind::atomic: return update(where, access, registers);
    }
  }

 private:
  void require_defined(const WarpEvent& where, const Activation& registers, ir::Value value, LaneMask lanes, Use use) {
    const LaneMask tainted = registers.tainted(value) & lanes;
    if (tainted == 0) return;
    report_use(findings(), where, tainted, use, registers.taint(value, first_lane(tainted)).origin);
    registers.define(value, tainted);
  }

  void check_printed(const WarpEvent& where, const AccessEvent& access) {
    for (const unsigned lane : EachLane(find_undefined(where, access))) {
      const Taint taint = find_window(where, access, lane).read(access.addresses[lane], access.bytes, where.site);
      report_use(findings(), where, lane_bit(lane), Use::print, taint.origin);
    }
  }

  void follow(const WarpEvent& where, const Activation& registers) {
    const ir::Op& op = *where.op;
    LaneMask lanes = where.lanes;
    if (op.guard) {
      require_defined(where, registers, op.guard->predicate, lanes, Use::branch);
      for (const unsigned lane : EachLane(lanes)) {
        if ((registers.value(op.guard->predicate, lane) != 0) == op.guard->negated) lanes &= ~lane_bit(lane);
      }
      if (lanes == 0) return;
    }
    switch (op.code) {
      case Code::call:
      case Code::branch:
      case Code::branch_table: return require_defined(where, registers, op.sources[0], lanes, Use::branch);
      case Code::exchange:
      case Code::shuffle:
        if (!op.has_members) propagate_between_lanes(std::array{ExchangeParty{&op, registers, lanes}});
        return;
      case Code::effect:
        if (op.effect == allocate_on_stack)
          grow_stacks(op, registers, where.warp, shadow_of(where.block, where.warp), lanes);
        return registers.define_results(op, lanes);
      default:
        if (ir::is_pure(op.code) || op.code == Code::barrier) propagate(op, registers, lanes);
    }
  }

  static void load(const WarpEvent& where, const AccessEvent& access, const Activation& registers) {
    const ir::Op& op = *where.op;
    if (!registers.is_clean()) registers.define_results(op, where.lanes);
    for (const unsigned lane : EachLane(find_undefined(where, access))) {
      const ShadowWindow window = find_window(where, access, lane);
      for (std::size_t i = 0; i < op.results.size(); ++i) {
        registers.set(op.results[i], lane_bit(lane),
                      read_element(where, window, access.addresses[lane] + i * element_bytes(op)));
      }
    }
  }

  static LaneMask lanes_with_tainted_data(const WarpEvent& where, const Activation& registers) {
    if (registers.is_clean()) return 0;
    LaneMask tainted = 0;
    for (const ir::Value source : std::span(where.op->sources).subspan(1)) tainted |= registers.tainted(source);
    return tainted & where.lanes;
  }

  void write(const WarpEvent& where, unsigned lane, const ShadowWindow& window, std::uint64_t address, Taint taint) {
    const unsigned bytes = element_bytes(*where.op);
    taint.bits &= low_bits(8 * bytes);
    if (taint.bits != 0 && taint.origin.is_computed && window.space == isa::Space::global) {
      report_use(findings(), where, lane_bit(lane), Use::store, taint.origin);
      taint = {};
    }
    window.write(address, bytes, taint);
  }

  void store(const WarpEvent& where, const AccessEvent& access, const Activation& registers) {
    const ir::Op& op = *where.op;
    const LaneMask tainted = lanes_with_tainted_data(where, registers);
    define_memory(where, access, where.lanes & ~tainted);
    for (const unsigned lane : EachLane(tainted)) {
      const ShadowWindow window = find_window(where, access, lane);
      for (std::size_t i = 0; i + 1 < op.sources.size(); ++i) {
        write(where, lane, window, access.addresses[lane] + i * element_bytes(op),
              registers.taint(op.sources[1 + i], lane));
      }
    }
  }

  /// An exchange copies. Any other atomic computes from what it finds and what it is given.
  void update(const WarpEvent& where, const AccessEvent& access, const Activation& registers) {
    const ir::Op& op = *where.op;
    const LaneMask tainted = lanes_with_tainted_data(where, registers) | find_undefined(where, access);
    registers.define_results(op, where.lanes & ~tainted);
    const unsigned bytes = element_bytes(op);
    for (const unsigned lane : EachLane(tainted)) {
      const ShadowWindow window = find_window(where, access, lane);
      const bool copies = op.origin->modifiers.has("exch");
      for (std::size_t i = 0; i < access.bytes / bytes; ++i) {
        const std::uint64_t address = access.addresses[lane] + i * bytes;
        Taint old = read_element(where, window, address);
        Taint fresh = copies || old.bits == 0 ? operand_taint(op, registers, i, lane) : old;
        if (!copies && fresh.bits != 0) {
          fresh.bits = low_bits(64);
          fresh.origin.is_computed = true;
          if (window.space == isa::Space::global) old = {};
        }
        write(where, lane, window, address, fresh);
        if (i < op.results.size()) registers.set(op.results[i], lane_bit(lane), old);
      }
    }
  }
};

}  // namespace

std::unique_ptr<Checker> make_value_checker(Findings& findings) { return std::make_unique<ValueChecker>(findings); }

}  // namespace warpemu::emulator
