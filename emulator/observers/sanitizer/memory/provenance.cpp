#include "emulator/observers/sanitizer/memory/provenance.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "isa/form.hpp"

namespace warpemu::emulator {
namespace {

using enum Provenance::Kind;
using isa::Operand;

/// Compiled code settles in three or four. The limit keeps the work linear for any code.
constexpr int most_passes = 32;

Provenance either(Provenance a, Provenance b) {
  if (a.kind == unwritten || a == b) return b;
  return b.kind == unwritten ? a : Provenance{mixed};
}

/// A parameter that is added to a variable's address is an index.
Provenance sum(Provenance a, Provenance b) {
  if (a.kind > b.kind) std::swap(a, b);
  if (a.kind == unwritten) return a;
  if (a.kind == number) return b;
  return a.kind == variable && b.kind == parameter ? a : Provenance{mixed};
}

}  // namespace

Provenances::Provenances(const isa::Module& module, const isa::Function& function)
    : module_(module), function_(function), registers_(function.registers.size()) {
  for (std::uint32_t index = 0; index < function.parameters.size(); ++index) {
    const Operand& formal = function.parameters[index];
    if (formal.kind == Operand::Kind::reg) registers_[formal.index] = {parameter, index};
  }
  for (int pass = 0; pass < most_passes && std::exchange(has_changed_, false); ++pass) {
    for (const isa::Instruction& instruction : function.body) follow(instruction);
  }
  if (!has_changed_) return;
  std::ranges::fill(registers_, Provenance{mixed});
  arguments_.clear();
}

Provenance Provenances::of(const Operand& operand) const {
  switch (operand.kind) {
    case Operand::Kind::reg: return registers_[operand.index];
    case Operand::Kind::variable: return {variable, operand.index};
    case Operand::Kind::address: return of(operand.elements[0]);
    default: return {number};
  }
}

Provenance Provenances::of_argument(const Operand& argument, std::uint32_t offset) const {
  if (argument.kind != Operand::Kind::variable) return offset == 0 ? of(argument) : Provenance{mixed};
  const auto found = arguments_.find({argument.index, offset});
  return found != arguments_.end() ? found->second : Provenance{mixed};
}

void Provenances::follow(const isa::Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  if (instruction.form->mnemonic == "st" && instruction.modifiers.space == isa::Space::param) {
    const Operand& base = operands[0].elements[0];
    if (base.kind != Operand::Kind::variable) return;
    return merge(arguments_[{base.index, base.value + operands[0].value}], of(operands[1]));
  }
  if (operands.empty()) return;
  const Operand& result = operands[0];
  if (result.is_result && result.kind == Operand::Kind::reg) merge(registers_[result.index], result_of(instruction));
  if (!result.is_result && result.kind != Operand::Kind::list) return;
  for (const Operand& element : result.elements) {
    if (element.kind == Operand::Kind::reg) merge(registers_[element.index], {number});
  }
}

Provenance Provenances::result_of(const isa::Instruction& instruction) const {
  const std::string_view name = instruction.form->mnemonic;
  const auto source = [&](std::size_t index) { return of(instruction.operands[index]); };
  if (name == "ld" && instruction.modifiers.space == isa::Space::param) {
    return isa::bits_of(instruction.modifiers.type()) == 64 ? loaded_from(instruction.operands[1]) : Provenance{number};
  }
  if (name == "mov" || name == "cvta" || name == "cvt") return source(1);
  if (name == "selp") return either(source(1), source(2));
  // Compilers write `or` for a sum without carries.
  if (name == "add" || name == "or") return sum(source(1), source(2));
  if (name == "mad" || name == "mad24") return source(3);
  if (name == "sub") return source(2).kind <= number ? sum(source(1), source(2)) : Provenance{mixed};
  Provenance result{number};
  for (const Operand& operand : instruction.operands) {
    if (operand.is_result || operand.kind == Operand::Kind::address) continue;
    if (const Provenance::Kind kind = of(operand).kind; kind == variable || kind == mixed) result = {mixed};
  }
  return result;
}

Provenance Provenances::loaded_from(const Operand& address) const {
  const Operand& base = address.elements[0];
  const auto formal = std::ranges::find_if(function_.parameters, [&](const Operand& candidate) {
    return candidate.kind == Operand::Kind::variable && base.kind == candidate.kind && base.index == candidate.index;
  });
  if (function_.is_kernel || formal == function_.parameters.end() || module_.variables[base.index].size == 0) {
    return {number};
  }
  return {parameter, static_cast<std::uint32_t>(formal - function_.parameters.begin()),
          static_cast<std::uint32_t>(base.value + address.value)};
}

void Provenances::merge(Provenance& known, Provenance more) {
  const Provenance merged = either(known, more);
  has_changed_ |= merged != known;
  known = merged;
}

}  // namespace warpemu::emulator
