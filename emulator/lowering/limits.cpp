#include "emulator/lowering/limits.hpp"

#include <set>

#include <fmt/core.h>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

/// Each word of a `.param` variable costs a register, and an operation wherever it is passed. For small variables that
/// is in proportion to the text.
constexpr std::uint64_t small_parameter_bytes = 256;
constexpr std::uint64_t most_large_parameter_bytes = std::uint64_t{8} << 20;
/// Each `brx.idx` gets edges of its own to all the labels of its list.
constexpr std::uint64_t most_repeated_targets = std::uint64_t{1} << 22;

/// A variable counts once, and again for each time that it is passed or received.
std::uint64_t large_parameter_bytes(const isa::Module& module, const isa::Function& function) {
  std::uint64_t bytes = 0;
  std::set<std::uint32_t> seen;
  const auto count = [&](const isa::Operand& outer, bool is_passed) {
    for_each_nested(outer, [&](const isa::Operand& operand) {
      if (operand.kind != isa::Operand::Kind::variable) return;
      const isa::Variable& variable = module.variables[operand.index];
      // One that overflows the stack is never passed.
      if (variable.space != isa::Space::param || variable.size <= small_parameter_bytes ||
          variable.size > max_stack_bytes)
        return;
      if (seen.insert(operand.index).second) bytes += variable.size;
      if (is_passed) bytes += variable.size;
    });
  };
  for (const isa::Operand& formal : function.parameters) count(formal, true);
  for (const isa::Instruction& instruction : function.body) {
    for (const isa::Operand& operand : instruction.operands) count(operand, instruction.form->mnemonic == "call");
    if (instruction.form->mnemonic != "ret") continue;
    for (const isa::Operand& formal : function.results) count(formal, true);
  }
  for (const isa::Operand& formal : function.results) count(formal, true);
  return bytes;
}

/// A list counts from its second use on.
std::uint64_t repeated_targets(const isa::Function& function) {
  std::uint64_t targets = 0;
  std::set<std::uint32_t> seen;
  for (const isa::Instruction& instruction : function.body) {
    if (instruction.form->mnemonic != "brx") continue;
    const std::uint32_t list = instruction.operands[1].index;
    if (!seen.insert(list).second) targets += function.target_lists[list].targets.size();
  }
  return targets;
}

}  // namespace

std::optional<ir::Unsupported> find_excess(const isa::Module& module, const Reach& reach) {
  std::uint64_t bytes = 0;
  std::uint64_t targets = 0;
  for (const std::uint32_t index : reach.functions) {
    const isa::Function& function = module.functions[index];
    bytes += large_parameter_bytes(module, function);
    if (bytes > most_large_parameter_bytes) {
      return ir::Unsupported{
          {&function},
          fmt::format("the kernel and its functions declare and pass more than {} MiB of .param variables",
                      most_large_parameter_bytes >> 20)};
    }
    targets += repeated_targets(function);
    if (targets > most_repeated_targets) {
      return ir::Unsupported{
          {&function},
          fmt::format("the kernel and its functions use .branchtargets lists again for more than {} targets",
                      most_repeated_targets)};
    }
  }
  return std::nullopt;
}

}  // namespace warpemu::emulator
