// Frames and calls. Arguments and results travel as words, whatever space they were declared in. Only the variable
// arguments of a variadic function travel by address.
#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/lowering/translate/translate.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using ir::Value;
using ir::Width;
using isa::Operand;
using isa::Space;
using isa::Type;
using Kind = Operand::Kind;

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);
/// Beyond any stack, so that the launch overflows it, yet safe from overflowing a word.
constexpr std::uint64_t absurd_frame_bytes = std::uint64_t{1} << 30;

const isa::Variable& variable_of(const Builder& builder, std::uint32_t index) {
  return builder.program().module().variables[index];
}

std::uint64_t word_count(const isa::Variable& variable) { return align_up(variable.size, word_bytes) / word_bytes; }

bool is_unsized(const isa::Module& module, const Operand& formal) {
  return formal.kind == Kind::variable && module.variables[formal.index].size == 0;
}

/// Which argument of a call, given or left out, goes to a parameter without a length.
std::optional<std::size_t> unsized_argument(const Builder& builder, const isa::Instruction& call) {
  const isa::Module& module = builder.program().module();
  const Operand& targets = call.operands[3];
  if (targets.kind == Kind::prototype) {
    const std::vector<isa::Variable>& formals = builder.source().prototypes[targets.index].parameters;
    if (formals.empty() || formals.back().size != 0) return std::nullopt;
    return formals.size() - 1;
  }
  const Operand& callee =
      targets.kind == Kind::targets ? builder.source().target_lists[targets.index].targets.front() : call.operands[1];
  const std::vector<Operand>& formals = module.functions[callee.index].parameters;
  if (formals.empty() || !is_unsized(module, formals.back())) return std::nullopt;
  return formals.size() - 1;
}

/// Whether `operand` is the address of a `ld.param` or `st.param` that stays inside a named variable. It need not be
/// aligned: compilers write the fields of a packed structure whole.
bool is_plain_parameter_access(const Builder& builder, const isa::Instruction& instruction, const Operand& operand) {
  if (operand.kind != Kind::address || operand.elements[0].kind != Kind::variable) return false;
  const std::uint64_t size = variable_of(builder, operand.elements[0].index).size;
  const std::uint64_t offset = operand.elements[0].value + operand.value;
  const std::uint64_t bytes = isa::bytes_of(instruction.modifiers.type());
  return instruction.modifiers.space == Space::param && offset < size &&
         offset + bytes * instruction.modifiers.vector <= size;
}

struct VariableUses {
  std::set<std::uint32_t> all;
  std::set<std::uint32_t> by_address;
};

VariableUses find_variable_uses(const Builder& builder) {
  VariableUses uses;
  const auto note = [&](const Operand& outer, bool needs_address) {
    for_each_nested(outer, [&](const Operand& operand) {
      if (operand.kind != Kind::variable) return;
      uses.all.insert(operand.index);
      if (needs_address) uses.by_address.insert(operand.index);
    });
  };
  for (const Operand& formal : builder.source().parameters) note(formal, false);
  for (const Operand& formal : builder.source().results) note(formal, false);
  for (const isa::Instruction& instruction : builder.source().body) {
    for (const Operand& operand : instruction.operands) {
      note(operand, operand.kind != Kind::list && !is_plain_parameter_access(builder, instruction, operand));
    }
    if (instruction.form->mnemonic != "call") continue;
    const std::vector<Operand>& arguments = instruction.operands[2].elements;
    if (unsized_argument(builder, instruction).value_or(arguments.size()) < arguments.size())
      note(arguments.back(), true);
  }
  return uses;
}

/// Returns the alignment that the frame needs.
std::uint64_t place_variables(Builder& builder) {
  const VariableUses uses = find_variable_uses(builder);
  std::uint64_t& end = builder.function().local_bytes;
  end = builder.source().is_kernel ? builder.program().module_local_bytes() : 0;
  std::uint64_t frame_alignment = word_bytes;
  for (const std::uint32_t index : uses.all) {
    const isa::Variable& variable = variable_of(builder, index);
    const bool is_parameter = variable.space == Space::param;
    if ((!is_parameter && variable.space != Space::local) || builder.program().fixed_address(index)) continue;
    if (is_parameter && variable.size == 0) {
      builder.frame().unsized = index;
      builder.frame().words[index] = {builder.new_register(Width::word)};
      continue;
    }
    if (is_parameter && !uses.by_address.contains(index) && variable.size <= max_stack_bytes) {
      Values& words = builder.frame().words[index];
      while (words.size() < word_count(variable)) words.push_back(builder.new_register(Width::word));
      continue;
    }
    const std::uint64_t alignment = std::max<std::uint64_t>(variable.alignment, is_parameter ? word_bytes : 1);
    const std::uint64_t size = is_parameter ? word_count(variable) * word_bytes : variable.size;
    frame_alignment = std::max(frame_alignment, alignment);
    builder.frame().offsets[index] = align_up(end, alignment);
    end = std::min(align_up(end, alignment) + std::min(size, absurd_frame_bytes), absurd_frame_bytes);
  }
  return frame_alignment;
}

ir::Op word_access(Builder& builder, Code code, const Operand& variable, std::uint64_t word) {
  const Value address = builder.address_of(variable.index, word * word_bytes, Width::word);
  return {.code = code, .type = Type::u32, .space = Space::local, .sources = {address}};
}

/// How many words a variable in memory passes. One that overflows the stack never gets as far as passing any.
std::uint64_t words_in_memory(const Builder& builder, const Operand& variable) {
  const isa::Variable& declared = variable_of(builder, variable.index);
  return declared.size > max_stack_bytes ? 0 : word_count(declared);
}

bool is_parameter_variable(const Builder& builder, const Operand& operand) {
  return operand.kind == Kind::variable && variable_of(builder, operand.index).space == Space::param;
}

Values read_words(Builder& builder, std::span<const Operand> operands) {
  Values words;
  for (const Operand& operand : operands) {
    if (!is_parameter_variable(builder, operand)) {
      Values values;
      builder.read_all(operand, values);
      for (const Value value : values) builder.append_words(value, words);
    } else if (const auto held = builder.frame().words.find(operand.index); held != builder.frame().words.end()) {
      words.insert(words.end(), held->second.begin(), held->second.end());
    } else {
      for (std::uint64_t i = 0; i < words_in_memory(builder, operand); ++i) {
        ir::Op load = word_access(builder, Code::load, operand, i);
        load.space = Space::param;
        words.push_back(builder.compute(Width::word, std::move(load)));
      }
    }
  }
  return words;
}

Values read_arguments(Builder& builder, const isa::Instruction& call) {
  const std::span<const Operand> arguments = call.operands[2].elements;
  const std::optional<std::size_t> unsized = unsized_argument(builder, call);
  Values words = read_words(builder, arguments.first(unsized.value_or(arguments.size())));
  if (!unsized) return words;
  // Beyond any stack, so that reading arguments that were never given is a fault.
  const bool is_given = *unsized < arguments.size();
  words.push_back(is_given ? builder.address_of(arguments.back().index, 0, Width::word)
                           : builder.word(max_stack_bytes));
  return words;
}

std::size_t count_words(Builder& builder, const Operand& operand) {
  if (is_unsized(builder.program().module(), operand)) return 1;
  if (operand.kind == Kind::variable) return words_in_memory(builder, operand);
  std::size_t count = operand.elements.empty() ? std::max(1U, isa::bits_of(operand.type) / 32) : 0;
  for (const Operand& element : operand.elements) count += count_words(builder, element);
  return count;
}

void write_words(Builder& builder, const Operand& operand, const Value* words) {
  if (operand.kind != Kind::variable) {
    Values values;
    builder.make_results(operand, values);
    for (Value& value : values) {
      value = builder.join_words(value.width, words);
      words += value.width == Width::doubleword ? 2 : 1;
    }
    builder.write_all(operand, values.data());
  } else if (const auto held = builder.frame().words.find(operand.index); held != builder.frame().words.end()) {
    for (const Value target : held->second) builder.assign(target, *words++);
  } else {
    for (std::uint64_t i = 0; i < words_in_memory(builder, operand); ++i) {
      ir::Op store = word_access(builder, Code::store, operand, i);
      store.sources.push_back(words[i]);
      builder.emit(std::move(store));
    }
  }
}

Values temporaries_for(Builder& builder, const std::vector<Operand>& operands) {
  Values words;
  for (const Operand& operand : operands) {
    for (std::size_t i = count_words(builder, operand); i > 0; --i) words.push_back(builder.temporary(Width::word));
  }
  return words;
}

void distribute(Builder& builder, const Values& words, const std::vector<Operand>& operands) {
  const Value* next = words.data();
  for (const Operand& operand : operands) {
    write_words(builder, operand, next);
    next += count_words(builder, operand);
  }
}

SystemCall system_call(const isa::Function& callee, const ir::Op& op) {
  const std::optional<SystemCall> call = find_system_call(callee.name);
  if (!call) {
    throw Refusal(
        fmt::format("function '{}' is declared, but no module defines it and warpemu does not supply it", callee.name));
  }
  if (op.sources.size() != call->argument_words || op.results.size() > call->result_words) {
    throw Refusal(fmt::format("'{}' is declared with {} bytes of arguments and {} of results, but has {} and {}",
                              callee.name, op.sources.size() * word_bytes, op.results.size() * word_bytes,
                              call->argument_words * word_bytes, call->result_words * word_bytes));
  }
  return *call;
}

}  // namespace

void translate_entry(Builder& builder) {
  const isa::Function& function = builder.source();
  const std::uint64_t alignment = place_variables(builder);
  const Values parameters = function.is_kernel ? Values{} : temporaries_for(builder, function.parameters);
  if (!function.is_kernel) builder.emit({.code = Code::enter, .results = parameters});
  // A kernel's frame is at the bottom of the stack, so its addresses are constants.
  builder.frame().base = function.is_kernel ? builder.word(0) : builder.new_register(Width::word);
  if (const std::uint64_t bytes = builder.function().local_bytes; bytes != 0) {
    builder.emit({.code = Code::effect,
                  .results = {function.is_kernel ? builder.temporary(Width::word) : builder.frame().base},
                  .sources = {builder.word(bytes), builder.word(alignment)},
                  .effect = allocate_on_stack});
  }
  if (!function.is_kernel) distribute(builder, parameters, function.parameters);
}

void translate_call(Builder& builder, const isa::Instruction& instruction) {
  const isa::Module& module = builder.program().module();
  const Operand& callee = instruction.operands[1];
  const std::vector<Operand>& results = instruction.operands[0].elements;
  ir::Op op{.code = Code::call,
            .results = temporaries_for(builder, results),
            .sources = read_arguments(builder, instruction)};
  const isa::Function* named =
      callee.kind == Kind::function ? &module.functions[resolve_alias(module, callee.index)] : nullptr;
  if (named != nullptr && !named->is_defined) {
    const SystemCall call = system_call(*named, op);
    op.code = Code::effect;
    op.effect = call.effect;
    op.immediate = call.detail;
  } else {
    const Value address = named != nullptr ? builder.constant(Width::doubleword, function_address(module, callee.index))
                                           : builder.read(callee);
    op.sources.insert(op.sources.begin(), builder.resize(address, ir::plain_type(address.width), Width::doubleword));
  }
  const Values words = op.results;
  builder.emit(std::move(op));
  distribute(builder, words, results);
}

ir::Op make_return(Builder& builder) {
  if (builder.source().is_kernel) return {.code = Code::exit};
  return {.code = Code::ret, .sources = read_words(builder, builder.source().results)};
}

}  // namespace warpemu::emulator
