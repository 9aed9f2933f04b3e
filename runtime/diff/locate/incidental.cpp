#include "runtime/diff/locate/incidental.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "isa/special.hpp"
#include "runtime/diff/locate/values.hpp"
#include "runtime/diff/locate/waits.hpp"

namespace warpemu::diff {
namespace {

using isa::Instruction;
using isa::Operand;
using isa::Space;

constexpr unsigned pointer_bits = 64;

bool names_incidental(const Operand& operand) {
  using enum isa::Special;
  if (operand.kind == Operand::Kind::variable || operand.kind == Operand::Kind::function) return true;
  if (operand.kind != Operand::Kind::special) return false;
  const auto special = static_cast<isa::Special>(operand.index);
  return (special >= warpid && special <= gridid) || (special >= clock && special != dynamic_smem_size);
}

bool makes_incidental(const Instruction& instruction) {
  if (is_any_of(instruction, {"cvta"}) && instruction.modifiers.space != Space::global) return true;
  return is_any_of(instruction, {"alloca", "stacksave", "mapa", "mbarrier", "createpolicy"}) ||
         (!is_any_of(instruction, {"call"}) && std::ranges::any_of(instruction.operands, names_incidental));
}

/// What a wait computes, and the ticket from an atomic that it may hold against what it sees.
void mark_waits(const isa::Function& function, std::vector<bool>& marks) {
  const std::vector<bool> waits = find_waits(function);
  std::vector<bool> is_ticket(marks.size());
  for (std::size_t at = 0; at < waits.size(); ++at) {
    for (const Value& value : values_of(function.body[at])) {
      if (value.is_result) is_ticket[value.reg] = is_any_of(function.body[at], {"atom"});
      if (waits[at] && (value.is_result || is_ticket[value.reg])) marks[value.reg] = true;
    }
  }
}

/// It ignores the order of instructions, and knows memory only by its space and by the width of what is in it.
class Analysis {
 public:
  Analysis(const isa::Module& module, bool arguments_differ) : module_(module), arguments_differ_(arguments_differ) {
    for (const isa::Variable& variable : module.variables) {
      if (!variable.relocations.empty()) stored_.insert({variable.space, pointer_bits});
    }
    for (const isa::Function& function : module.functions) {
      std::vector<bool>& marks = marks_.emplace_back(function.registers.size());
      // What the driver supplies, such as `malloc`, returns its own addresses.
      if (!function.is_defined) stored_.insert({Space::param, pointer_bits});
      for (const Value& parameter : values_of({.operands = function.parameters})) {
        marks[parameter.reg] = isa::bits_of(function.registers[parameter.reg].type) == pointer_bits;
      }
      mark_waits(function, marks);
    }
  }

  std::vector<std::vector<bool>> run() && {
    do {
      has_grown_ = false;
      for (std::size_t i = 0; i < module_.functions.size(); ++i) {
        for (const Instruction& instruction : module_.functions[i].body)
          visit(instruction, module_.functions[i], marks_[i]);
      }
    } while (has_grown_);
    return std::move(marks_);
  }

 private:
  [[nodiscard]] bool may_hold(Space space, unsigned bits) const {
    return std::ranges::any_of(stored_, [&](const auto& held) {
      const bool is_generic = space == Space::generic || held.first == Space::generic;
      return held.second == bits &&
             (held.first == space || (is_generic && space != Space::param && held.first != Space::param));
    });
  }

  [[nodiscard]] bool loads_incidental(const Instruction& instruction, const isa::Function& function,
                                      unsigned bits) const {
    if (is_any_of(instruction, {"call"})) return bits == pointer_bits;
    // A parent stores its children's arguments through a generic address.
    if (loads_kernel_parameter(instruction, function)) {
      return bits == pointer_bits && (arguments_differ_ || stored_.contains({Space::generic, bits}));
    }
    return is_any_of(instruction, {"ld", "ldu", "atom"}) && may_hold(instruction.modifiers.space, bits);
  }

  void visit(const Instruction& instruction, const isa::Function& function, std::vector<bool>& marks) {
    const std::vector<Value> values = values_of(instruction);
    bool spreads = makes_incidental(instruction);
    for (const Value& source : values) {
      if (source.is_result || source.is_address || !marks[source.reg]) continue;
      spreads |= !is_any_of(instruction, {"call"});
      if (is_any_of(instruction, {"st", "atom", "red"})) {
        has_grown_ |= stored_.insert({instruction.modifiers.space, isa::bits_of(source.type)}).second;
      }
    }
    for (const Value& result : values) {
      if (!result.is_result || marks[result.reg]) continue;
      if (spreads || loads_incidental(instruction, function, isa::bits_of(result.type))) {
        marks[result.reg] = true;
        has_grown_ = true;
      }
    }
  }

  const isa::Module& module_;
  bool arguments_differ_;
  std::vector<std::vector<bool>> marks_;
  std::set<std::pair<Space, unsigned>> stored_;
  bool has_grown_ = false;
};

}  // namespace

std::vector<std::vector<bool>> find_incidental(const isa::Module& module, bool arguments_differ) {
  return Analysis(module, arguments_differ).run();
}

}  // namespace warpemu::diff
