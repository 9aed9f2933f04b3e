// Walks a function's body; control flow, barriers, and the instructions that go through the generic loop.
#include "emulator/lowering/translate/translate.hpp"

#include <map>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/lowering/stretches.hpp"
#include "isa/lane/warp.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using isa::Instruction;

std::uint32_t block_of_label(const Builder& builder, const isa::Operand& label) {
  return builder.block_at(builder.source().labels[label.index].instruction);
}

void jump(Builder& builder, std::uint32_t target, std::uint32_t next) {
  builder.end_block({.code = Code::jump}, {target}, next);
}

/// Ends the block: lanes that pass the instruction's guard go to `taken`, and the others to `skipped`.
void branch_on_guard(Builder& builder, std::uint32_t taken, std::uint32_t skipped, std::uint32_t next) {
  const std::optional<ir::Guard> guard = builder.guard();
  if (!guard) return jump(builder, taken, next);
  if (guard->negated) std::swap(taken, skipped);
  builder.end_block({.code = Code::branch, .sources = {guard->predicate}}, {taken, skipped}, next);
}

void translate_bra(Builder& builder, const Instruction& instruction) {
  const std::uint32_t after = builder.new_block();
  branch_on_guard(builder, block_of_label(builder, instruction.operands[0]), after, after);
}

void translate_brx(Builder& builder, const Instruction& instruction) {
  const std::uint32_t table = builder.new_block();
  const std::uint32_t after = builder.new_block();
  branch_on_guard(builder, table, after, table);
  std::vector<std::uint32_t> targets;
  for (const isa::Operand& label : builder.source().target_lists[instruction.operands[1].index].targets) {
    targets.push_back(block_of_label(builder, label));
  }
  const ir::Value index = builder.read(instruction.operands[0]);
  builder.end_block({.code = Code::branch_table, .sources = {index}}, std::move(targets), after);
}

void leave(Builder& builder, ir::Op op) {
  if (builder.guard()) return builder.emit(std::move(op));
  builder.end_block(std::move(op), {}, builder.new_block());
}

void translate_ret(Builder& builder, const Instruction& /*instruction*/) { leave(builder, make_return(builder)); }
void translate_exit(Builder& builder, const Instruction& /*instruction*/) { leave(builder, {.code = Code::exit}); }

/// Completes `op` with every source and result of the instruction, in the order of `isa::WarpValues`.
void emit_with_all_operands(Builder& builder, const Instruction& instruction, ir::Op op,
                            bool needs_whole_warp = false) {
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.is_result) builder.make_results(operand, op.results);
    if (!operand.is_result) builder.read_all(operand, op.sources);
  }
  if (instruction.form->reads_carry) op.sources.push_back(builder.carry());
  if (instruction.modifiers.has("cc")) op.results.push_back(builder.carry());
  if (needs_whole_warp) {
    op.has_members = true;
    op.sources.push_back(builder.word(isa::all_lanes));
  }
  const Values results = op.results;
  builder.emit(std::move(op));
  const ir::Value* next = results.data();
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.is_result) next = builder.write_all(operand, next);
  }
}

[[noreturn]] void refuse(const Instruction& instruction) {
  const std::string opcode = ir::opcode_of(instruction.form->mnemonic, instruction.modifiers);
  throw Refusal(fmt::format("warpemu does not support '{}'", opcode));
}

isa::lane::Shuffle shuffle_mode(const isa::Modifiers& modifiers) {
  using enum isa::lane::Shuffle;
  return modifiers.has("up") ? up : modifiers.has("down") ? down : modifiers.has("bfly") ? bfly : idx;
}

void translate_computation(Builder& builder, const Instruction& instruction) {
  const isa::Form& form = *instruction.form;
  const isa::Computation computation = form.select(instruction);
  if (computation.function == nullptr) refuse(instruction);
  ir::Op op{.code = form.cooperation == isa::Cooperation::none ? Code::compute : Code::exchange,
            .has_members = form.cooperation == isa::Cooperation::member_mask,
            .immediate = computation.detail,
            .computation = computation.function};
  if (form.mnemonic == "shfl") {
    op.code = Code::shuffle;
    op.immediate = static_cast<std::uint64_t>(shuffle_mode(instruction.modifiers));
  }
  // Compilers rely on an aligned instruction finding its warp whole, which polling may have split.
  const bool needs_whole_warp = op.code == Code::exchange && instruction.modifiers.has("aligned");
  emit_with_all_operands(builder, instruction, std::move(op), needs_whole_warp);
}

void translate_effect(Builder& builder, const Instruction& instruction) {
  const std::optional<EffectChoice> choice = find_effect(instruction);
  if (!choice) refuse(instruction);
  if (choice->effect == nullptr) return;
  ir::Op op{.code = Code::effect, .immediate = choice->detail, .effect = choice->effect};
  if (choice->reads_results) builder.read_all(instruction.operands[0], op.sources);
  emit_with_all_operands(builder, instruction, std::move(op), choice->needs_whole_warp);
}

void translate_barrier(Builder& builder, const Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (modifiers.has("cluster")) return translate_effect(builder, instruction);
  if (modifiers.has("warp")) {
    return emit_with_all_operands(builder, instruction, {.code = Code::exchange, .has_members = true});
  }
  using enum ir::BarrierMode;
  const ir::BarrierMode mode = modifiers.has("arrive") ? arrive
                               : modifiers.has("popc") ? count
                               : modifiers.has("and")  ? all
                               : modifiers.has("or")   ? any
                                                       : sync;
  ir::Op op{.code = Code::barrier, .immediate = static_cast<std::uint64_t>(mode)};
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.is_result) builder.make_results(operand, op.results);
    if (!operand.is_result) op.sources.push_back(builder.read(operand));
  }
  const Values results = op.results;
  builder.emit(std::move(op));
  if (!results.empty()) builder.write(instruction.operands[0], results[0]);
}

/// No address here stands for several copies of a location, so these act on the only one.
void translate_multimem(Builder& builder, const Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  (modifiers.has("st")    ? translate_store
   : modifiers.has("red") ? translate_atomic
                          : translate_load)(builder, instruction);
}

void translate_instruction(Builder& builder, const Instruction& instruction) {
  using Translator = void (*)(Builder&, const Instruction&);
  static const auto& translators = *new std::map<std::string_view, Translator>{
      {"mov", translate_mov},     {"cvta", translate_cvta},       {"ld", translate_load},
      {"ldu", translate_load},    {"st", translate_store},        {"atom", translate_atomic},
      {"red", translate_atomic},  {"bra", translate_bra},         {"brx", translate_brx},
      {"call", translate_call},   {"ret", translate_ret},         {"exit", translate_exit},
      {"bar", translate_barrier}, {"barrier", translate_barrier}, {"multimem", translate_multimem},
  };
  if (instruction.form->select != nullptr) {
    if (!translate_common_form(builder, instruction)) translate_computation(builder, instruction);
    return;
  }
  const auto found = translators.find(instruction.form->mnemonic);
  const bool is_plain = found != translators.end() && !instruction.modifiers.has("async");
  (is_plain ? found->second : translate_effect)(builder, instruction);
}

void mark_stretch(Builder& builder, std::uint32_t index) {
  const std::vector<Instruction>& body = builder.source().body;
  if (index != 0 && !builder.starts_block(index) && !body[index].guard && !ends_stretch(body[index - 1])) return;
  ir::Op mark{.code = Code::mark, .immediate = index};
  if (builder.guard()) mark.sources = {builder.guard()->predicate};
  builder.emit(std::move(mark));
}

}  // namespace

ir::Function translate_function(ProgramBuilder& program, const isa::Function& source) {
  Builder builder(program, source);
  translate_entry(builder);
  for (std::uint32_t index = 0;; ++index) {
    if (builder.starts_block(index)) jump(builder, builder.block_at(index), builder.block_at(index));
    if (index == source.body.size()) break;
    const Instruction& instruction = source.body[index];
    builder.begin(&instruction);
    if (program.options().observed) builder.emit({.code = Code::notify});
    if (program.options().marked) mark_stretch(builder, index);
    try {
      translate_instruction(builder, instruction);
    } catch (const Refusal& refusal) {
      std::optional<ir::Unsupported>& first = builder.function().unsupported;
      if (!first) first = {{&source, &instruction}, refusal.what()};
      builder.emit({.code = Code::effect, .effect = fail_as_unsupported});
    }
  }
  builder.begin(nullptr);
  builder.end_block(make_return(builder), {}, 0);
  return std::move(builder.function());
}

}  // namespace warpemu::emulator
