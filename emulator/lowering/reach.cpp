#include "emulator/lowering/reach.hpp"

#include <utility>

#include "emulator/memory/module_image.hpp"
#include "isa/special.hpp"

namespace warpemu::emulator {
namespace {

using Kind = isa::Operand::Kind;

bool is_call(const isa::Instruction& instruction) { return instruction.form->mnemonic == "call"; }

bool is_reserved_shared_offset(const isa::Operand& operand) {
  const auto special = static_cast<isa::Special>(operand.index);
  return operand.kind == Kind::special && special >= isa::Special::reserved_smem_offset_begin &&
         special <= isa::Special::reserved_smem_offset;
}

class Walk {
 public:
  explicit Walk(const isa::Module& module) : module_(module) {}

  Reach from(std::uint32_t kernel) && {
    reach_.functions.push_back(kernel);
    visit_new_functions();
    reach_.called_by_name = reach_.functions.size();
    if (calls_indirectly_) {
      add_functions_whose_address_is_taken();
      visit_new_functions();
    }
    return std::move(reach_);
  }

 private:
  void add_if_function(const isa::Operand& operand) {
    if (operand.kind != Kind::function) return;
    const std::uint32_t index = resolve_alias(module_, operand.index);
    const isa::Function& function = module_.functions[index];
    if (function.is_defined && !function.is_kernel && seen_.insert(index).second) reach_.functions.push_back(index);
  }

  /// Anywhere in the module: a pointer may have been left in memory by another kernel.
  void add_functions_whose_address_is_taken() {
    for (const isa::Variable& variable : module_.variables) {
      for (const isa::Relocation& relocation : variable.relocations) add_if_function(relocation.target);
    }
    for (const isa::Function& function : module_.functions) {
      for (const isa::Instruction& instruction : function.body) {
        if (is_call(instruction)) continue;
        for (const isa::Operand& operand : instruction.operands) add_if_function(operand);
      }
    }
  }

  void visit_new_functions() {
    for (; visited_ < reach_.functions.size(); ++visited_) {
      for (const isa::Instruction& instruction : module_.functions[reach_.functions[visited_]].body) visit(instruction);
    }
  }

  void visit(const isa::Instruction& instruction) {
    const std::string_view mnemonic = instruction.form->mnemonic;
    const isa::Modifiers& modifiers = instruction.modifiers;
    if (is_call(instruction)) {
      add_if_function(instruction.operands[1]);
      calls_indirectly_ |= instruction.operands[1].kind != Kind::function;
    }
    reach_.swaps_words |= mnemonic == "atom" && modifiers.has("cas") && isa::bits_of(modifiers.type()) == 32;
    reach_.sees_cluster_ranks |= mnemonic == "mapa" || mnemonic == "getctarank" || modifiers.has("shared::cluster");
    for (const isa::Operand& operand : instruction.operands) {
      for_each_nested(operand, [&](const isa::Operand& nested) {
        if (nested.kind == Kind::variable) reach_.variables.insert(nested.index);
        reach_.uses_reserved_shared |= is_reserved_shared_offset(nested);
      });
    }
  }

  const isa::Module& module_;
  Reach reach_;
  std::set<std::uint32_t> seen_;
  std::size_t visited_ = 0;
  bool calls_indirectly_ = false;
};

}  // namespace

Reach find_reach(const isa::Module& module, std::uint32_t kernel) { return Walk(module).from(kernel); }

}  // namespace warpemu::emulator
