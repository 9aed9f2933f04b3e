#include "runtime/diff/recording/traits.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "emulator/lowering/reach.hpp"
#include "isa/special.hpp"

namespace warpemu::diff {
namespace {

using Kind = isa::Operand::Kind;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_machine_state(isa::Special special) {
  using enum isa::Special;
  const auto all = {clock, clock_hi, clock64, globaltimer, globaltimer_lo, globaltimer_hi, smid, warpid, gridid};
  return std::ranges::find(all, special) != all.end();
}

/// Whether a thread that repeats the instruction can see another's work. `read` has the registers that are ever read.
bool looks_again(const isa::Instruction& instruction, const std::set<std::uint32_t>& read) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  if (is_one_of(mnemonic, {"membar", "fence", "nanosleep"})) return true;
  if (instruction.modifiers.space == isa::Space::shared) return false;
  if (mnemonic == "atom") {
    const isa::Operand& result = instruction.operands.front();
    return result.kind == Kind::reg ? read.contains(result.index) : result.kind != Kind::sink;
  }
  return mnemonic == "ld" && std::ranges::any_of(instruction.modifiers.words, [](std::string_view word) {
           return is_one_of(word, {"volatile", "relaxed", "acquire", "mmio", "cv", "cg"});
         });
}

bool may_poll(const isa::Function& function) {
  // Any caller may have a loop.
  bool may_repeat = !function.is_kernel || !function.target_lists.empty();
  std::set<std::uint32_t> read;
  for (std::size_t at = 0; at < function.body.size(); ++at) {
    for (const isa::Operand& operand : function.body[at].operands) {
      may_repeat |= operand.kind == Kind::label && function.labels[operand.index].instruction <= at;
      emulator::for_each_nested(operand, [&](const isa::Operand& nested) {
        if (nested.kind == Kind::reg && !nested.is_result) read.insert(nested.index);
      });
    }
  }
  return may_repeat && std::ranges::any_of(function.body, [&](const auto& each) { return looks_again(each, read); });
}

class Survey {
 public:
  explicit Survey(const isa::Module& module) : module_(module) {}

  Traits from(std::uint32_t kernel) && {
    add_function(kernel);
    while (!functions_.empty() || !variables_.empty()) {
      for (const std::uint32_t function : std::exchange(functions_, {})) {
        for (const isa::Instruction& instruction : module_.functions[function].body) visit(instruction);
        traits_.polls |= may_poll(module_.functions[function]);
      }
      for (const std::uint32_t variable : std::exchange(variables_, {})) visit(module_.variables[variable]);
    }
    traits_.uses_code_addresses |= names_kernels_ && !traits_.launches;
    return std::move(traits_);
  }

 private:
  void add_function(std::uint32_t index) {
    index = module_.functions[index].alias_of.value_or(index);
    if (seen_.insert(index).second) functions_.push_back(index);
  }

  void add_variable(std::uint32_t index) {
    const isa::Variable& variable = module_.variables[index];
    if (isa::kind_of(variable.type) == isa::TypeKind::opaque && variable.space != isa::Space::param) {
      traits_.uses_image_references = true;
    } else if (variable.space == isa::Space::global || variable.space == isa::Space::constant) {
      if (traits_.variables.insert(index).second) variables_.push_back(index);
    }
  }

  void visit(const isa::Variable& variable) {
    for (const isa::Relocation& relocation : variable.relocations) {
      if (relocation.target.kind == Kind::variable) add_variable(relocation.target.index);
      traits_.uses_code_addresses |= relocation.target.kind == Kind::function;
    }
  }

  void visit_call(const isa::Operand& callee) {
    if (callee.kind != Kind::function) {
      traits_.uses_code_addresses = true;
      return;
    }
    add_function(callee.index);
    const isa::Function& function = module_.functions[callee.index];
    if (function.is_defined) return;
    const auto has = [&](std::string_view part) { return function.name.find(part) != std::string::npos; };
    traits_.prints |= function.name == "vprintf";
    traits_.uses_heap |= has("malloc") || has("Malloc") || has("free") || has("Free");
    traits_.launches |= has("LaunchDevice");
    traits_.steers_graph |= has("Graph");
  }

  void visit(const isa::Instruction& instruction) {
    const std::string_view mnemonic = instruction.form->mnemonic;
    if (mnemonic == "call") return visit_call(instruction.operands[1]);
    traits_.has_atomics |=
        is_one_of(mnemonic, {"atom", "red", "sured"}) || mnemonic.find("reduce") != std::string::npos;
    traits_.launches |= mnemonic == "launch";
    traits_.uses_images |= is_one_of(mnemonic, {"tex", "tld4", "txq", "suld", "sust", "sured", "suq"});
    for (const isa::Operand& operand : instruction.operands) {
      emulator::for_each_nested(operand, [&](const isa::Operand& nested) { visit(nested); });
    }
  }

  void visit(const isa::Operand& operand) {
    if (operand.kind == Kind::variable) add_variable(operand.index);
    if (operand.kind == Kind::special) traits_.reads_machine_state |= is_machine_state(isa::Special(operand.index));
    if (operand.kind != Kind::function) return;
    add_function(operand.index);
    (module_.functions[operand.index].is_kernel ? names_kernels_ : traits_.uses_code_addresses) = true;
  }

  const isa::Module& module_;
  Traits traits_;
  bool names_kernels_ = false;
  std::set<std::uint32_t> seen_;
  /// Those that are still to visit.
  std::vector<std::uint32_t> functions_;
  std::vector<std::uint32_t> variables_;
};

}  // namespace

Traits traits_of(const isa::Module& module, std::uint32_t kernel) { return Survey(module).from(kernel); }

std::optional<std::uint32_t> find_kernel(const isa::Module& module, std::string_view name) {
  const auto found = std::ranges::find_if(module.functions, [&](const isa::Function& function) {
    return function.is_kernel && function.is_defined && function.name == name;
  });
  if (found == module.functions.end()) return std::nullopt;
  return found - module.functions.begin();
}

}  // namespace warpemu::diff
