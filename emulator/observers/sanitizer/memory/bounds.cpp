#include "emulator/observers/sanitizer/memory/bounds.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/addressing.hpp"
#include "emulator/observers/position.hpp"
#include "emulator/observers/sanitizer/address_span.hpp"
#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

constexpr FindingKind overrun{"memory", "overrun",
                              "Check the index against the array's length, or make the array longer."};

/// Through more calls than this a pointer is not followed, so that deep recursion stays linear.
constexpr int most_calls_followed = 8;
constexpr std::uint64_t shared_offset_mask = (std::uint64_t{1} << shared_rank_shift) - 1;

/// Of an instruction's several addresses, only the first of a plain `cp.async` is known to be the one in its space.
Provenance provenance_of_address(const isa::Module& module, const Provenances& provenances,
                                 const isa::Instruction& instruction) {
  const auto is_address = [](const isa::Operand& operand) { return operand.kind == isa::Operand::Kind::address; };
  const auto count = std::ranges::count_if(instruction.operands, is_address);
  if (count == 0) return {};
  const Provenance first = provenances.of(*std::ranges::find_if(instruction.operands, is_address));
  const bool is_plain_copy = instruction.form->mnemonic == "cp" && !instruction.modifiers.has("bulk") &&
                             first.kind == Provenance::Kind::variable &&
                             module.variables[first.index].space == Space::shared;
  return count == 1 || is_plain_copy ? first : Provenance{};
}

std::uint64_t frame_alignment(const ir::Program& program, const ir::Function& function) {
  for (const ir::Op& op : function.blocks.front().ops) {
    if (op.effect != allocate_on_stack || op.origin != nullptr) continue;
    return program.invariants[op.sources[1].index].literal.value_or(1);
  }
  return 1;
}

/// The lanes whose access does not lie in the `size` bytes from their `start`.
template <class Start>
LaneMask lanes_outside(const AccessEvent& access, LaneMask lanes, std::uint64_t mask, std::uint64_t size,
                       const Start& start) {
  if (size < access.bytes) return lanes;
  const std::uint64_t last = size - access.bytes;
  LaneMask outside = 0;
  for (const unsigned lane : EachLane(lanes)) {
    if ((access.addresses[lane] & mask) - start(lane) > last) outside |= lane_bit(lane);
  }
  return outside;
}

}  // namespace

VariableBounds::VariableBounds(const Executable& executable) : executable_(executable) {
  const isa::Module& module = executable.image->module();
  for (const ir::Function& function : executable.program.functions) {
    FunctionFacts facts{{module, *function.source}, {}, frame_alignment(executable.program, function)};
    for (const isa::Instruction& instruction : function.source->body) {
      facts.addresses.push_back(provenance_of_address(module, facts.provenances, instruction));
    }
    functions_.push_back(std::move(facts));
  }
  for (const auto& [variable, address] : executable.program.variables) {
    if (variable->space != Space::shared) continue;
    const auto index = static_cast<std::size_t>(variable - module.variables.data());
    if (index >= shared_addresses_.size()) shared_addresses_.resize(index + 1);
    shared_addresses_[index] = static_cast<std::uint32_t>(address);
  }
}

const VariableBounds::FunctionFacts& VariableBounds::facts_of(const Routine& routine) const {
  return functions_[static_cast<std::size_t>(&routine - executable_.routines.data())];
}

std::optional<VariableBounds::Target> VariableBounds::find_target(const WarpEvent& where) const {
  std::uint32_t frame = frame_of(where.warp, where.lanes);
  const auto index = static_cast<std::size_t>(where.site.instruction - where.site.function->body.data());
  Provenance provenance = facts_of(*where.warp.frames[frame].routine).addresses[index];
  for (int calls = 0; provenance.kind == Provenance::Kind::parameter && frame != 0 && calls < most_calls_followed;
       ++calls) {
    const Frame& callee = where.warp.frames[frame];
    frame = callee.caller;
    const Routine& caller = *where.warp.frames[frame].routine;
    const std::vector<isa::Operand>& arguments = caller.steps[callee.call_pc].op->origin->operands[2].elements;
    if (provenance.index >= arguments.size()) return std::nullopt;
    provenance = facts_of(caller).provenances.of_argument(arguments[provenance.index], provenance.offset);
  }
  if (provenance.kind != Provenance::Kind::variable) return std::nullopt;
  return Target{provenance.index, frame};
}

void VariableBounds::check(const WarpEvent& where, const AccessEvent& access, Findings& findings) const {
  const std::optional<Target> target = find_target(where);
  if (!target) return;
  const isa::Variable& variable = executable_.image->module().variables[target->variable];
  const Space expected = variable.space == Space::constant ? Space::global : variable.space;
  const std::uint64_t first = access.addresses[first_lane(where.lanes)];
  const SpaceAddress resolved =
      access.space == Space::generic ? resolve_generic(where.launch, first) : SpaceAddress{access.space, first};
  if (resolved.space != expected) return;
  const std::uint64_t window = first - resolved.address;

  const auto check_range = [&](std::uint64_t mask, std::uint64_t size, const auto& start, const auto& title) {
    // Compilers may widen a load over the padding that a variable's alignment gives it, and a narrow atomic to a word.
    const bool may_be_widened = access.kind == AccessKind::load || access.bytes == sizeof(std::uint32_t);
    const std::uint64_t reach =
        may_be_widened && std::has_single_bit(access.bytes) && access.bytes <= variable.alignment
            ? align_up(size, access.bytes)
            : size;
    if (variable.space != Space::local) {
      AddressSpan span = span_of(where, access, where.lanes);
      span.start &= mask;
      if (span.lies_in(start(0), reach)) return;
    }
    const LaneMask outside = lanes_outside(access, where.lanes, mask, reach, start);
    if (outside == 0) return;
    const auto describe = [&] {
      const unsigned lane = first_lane(outside);
      const auto offset = static_cast<std::int64_t>((access.addresses[lane] & mask) - start(lane));
      const std::string what = describe_access(access.kind, access.bytes);
      return Finding{.message = fmt::format("{} {}", what, describe_offset(offset, access.bytes, title(), size)),
                     .variable = variable.space == Space::local ? "" : plain_variable_name(variable.name),
                     .evidence = {evidence_of(where, lane, what)}};
    };
    findings.report(overrun, {where.site.instruction}, describe, static_cast<std::uint64_t>(std::popcount(outside)));
  };
  const auto title = [&] {
    return fmt::format("{} variable '{}'", isa::name_of(variable.space), plain_variable_name(variable.name));
  };
  constexpr std::uint64_t whole = ~std::uint64_t{0};

  if (variable.space == Space::shared) {
    const bool is_dynamic = variable.linkage == isa::Linkage::external;
    const std::uint64_t start = shared_addresses_[target->variable];
    check_range(
        shared_offset_mask, is_dynamic ? where.launch.facts.dynamic_shared_bytes : variable.size,
        [=](unsigned) { return start; }, title);
  } else if (variable.space == Space::constant) {
    const std::uint64_t start = executable_.image->generic_address(target->variable);
    check_range(whole, variable.size, [=](unsigned) { return start; }, title);
  } else if (variable.space == Space::local && variable.owner) {
    const Frame& frame = where.warp.frames[target->frame];
    const ir::Function& function = *frame.routine->function;
    const std::uint64_t slack = facts_of(*frame.routine).frame_alignment - 1;
    const auto start = [&](unsigned lane) {
      return window + (target->frame == 0 ? 0 : (frame.stack_tops_on_entry[lane] + slack) & ~slack);
    };
    check_range(whole, function.local_bytes, start,
                [&] { return fmt::format("the local variables of '{}'", demangle(function.source->name)); });
  }
}

}  // namespace warpemu::emulator
