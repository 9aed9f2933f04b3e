#include "frontend/resolution/calling_convention.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <fmt/core.h>

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::Type;
using Kind = Operand::Kind;

/// `none` for a vector or an array, whose elements may have any type.
Type scalar_type(const isa::Variable& variable) {
  return variable.vector == 1 && variable.dimensions.empty() ? variable.type : Type::none;
}

bool can_pass(Type type) {
  return type != Type::pred && type != Type::u8 && type != Type::s8 && type != Type::u16 && type != Type::s16;
}

/// Walks from the kernels through all that their instructions name. Each callee is checked where it is first met.
class Walk {
 public:
  explicit Walk(ModuleContext& context)
      : context_(context), module_(context.module), is_reached_(module_.functions.size()) {}

  void run() {
    for (const isa::Function& function : module_.functions) {
      if (function.is_kernel) pending_.push_back(&function);
    }
    while (!pending_.empty()) {
      caller_ = pending_.back();
      pending_.pop_back();
      is_list_seen_.assign(caller_->target_lists.size(), false);
      for (const isa::Instruction& instruction : caller_->body) {
        position_ = instruction.position;
        visit(instruction.operands);
      }
    }
  }

 private:
  void visit(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (operand.kind == Kind::function) reach(operand.index);
      if (operand.kind == Kind::prototype) check(caller_->prototypes[operand.index], scalar_type);
      if (operand.kind == Kind::targets && !is_list_seen_[operand.index]) {
        is_list_seen_[operand.index] = true;
        visit(caller_->target_lists[operand.index].targets);
      }
    }
  }

  void reach(std::uint32_t index) {
    index = module_.functions[index].alias_of.value_or(index);
    const isa::Function& callee = module_.functions[index];
    if (callee.is_kernel || is_reached_[index]) return;
    is_reached_[index] = true;
    pending_.push_back(&callee);
    check(callee, [&](const Operand& slot) {
      if (slot.kind == Kind::variable) return scalar_type(module_.variables[slot.index]);
      return slot.kind == Kind::reg ? callee.registers[slot.index].type : Type::none;
    });
  }

  void check(const auto& signature, const auto& type_of) const {
    const auto check_list = [&](const auto& slots, Text verb) {
      const auto slot = std::ranges::find_if_not(slots, can_pass, type_of);
      if (slot == slots.end()) return;
      const Type type = type_of(*slot);
      context_.reporter.error(context_.source.token_at(position_),
                              fmt::format("'{}' cannot {} a .{}", signature.name, verb, isa::name_of(type)),
                              fmt::format("declare it as .b{}", type == Type::pred ? 32 : isa::bits_of(type)));
    };
    check_list(signature.results, "return");
    check_list(signature.parameters, "take");
  }

  ModuleContext& context_;
  const isa::Module& module_;
  std::vector<bool> is_reached_;
  std::vector<const isa::Function*> pending_;
  const isa::Function* caller_ = nullptr;
  /// For each of the caller's lists of targets.
  std::vector<bool> is_list_seen_;
  isa::Position position_;
};

}  // namespace

void check_calling_convention(ModuleContext& context) {
  // One function with several results makes `ptxas` compile the whole module without the convention.
  const auto has_several_results = [](const isa::Function& function) { return function.results.size() > 1; };
  if (std::ranges::none_of(context.module.functions, has_several_results)) Walk(context).run();
}

}  // namespace warpemu::frontend
