// Loads, stores and atomics.
#include <algorithm>
#include <utility>

#include "emulator/lowering/translate/translate.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using ir::Value;
using ir::Width;
using isa::Instruction;
using isa::Operand;
using isa::Space;
using isa::Type;

/// Starts a memory operation. Global and generic addresses become doublewords and the others words; a constant
/// address becomes the global one that it stands for.
ir::Op access(Builder& builder, Code code, const Instruction& instruction, const Operand& address) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  const isa::Module& module = builder.program().module();
  const Operand& base = address.elements[0];
  const bool is_named = base.kind == Operand::Kind::variable;
  ir::Op op{.code = code, .type = modifiers.type(), .space = modifiers.space, .immediate = address.value};
  if (is_named && op.space == Space::generic) op.space = module.variables[base.index].space;
  if (op.space == Space::shared_cluster) op.space = Space::shared;
  const bool is_wide = op.space == Space::global || op.space == Space::generic;
  const Width width = is_wide ? Width::doubleword : Width::word;
  if (is_named) {
    op.sources = {builder.address_of(base.index, base.value, width)};
  } else {
    const Value value = builder.read(base);
    op.sources = {builder.resize(
        value, base.type == Type::none ? ir::plain_type(value.width) : integer_type(isa::bits_of(base.type), false),
        width)};
  }
  if (op.space == Space::constant) {
    op.sources[0] = builder.resize(builder.add_constant(op.sources[0], op.immediate), Type::u32, Width::doubleword);
    op.space = Space::global;
    op.immediate = builder.program().image().constant_bank();
  }
  op.is_ordered = code == Code::atomic || modifiers.has("volatile") || modifiers.has("relaxed") ||
                  modifiers.has("acquire") || modifiers.has("release") || modifiers.has("cv");
  // PTX orders only the elements, but GPUs move an aligned vector at once, and CUB's scans rely on that. Before sm_70
  // they mark such accesses with `.cg` alone.
  op.is_indivisible = code != Code::atomic && is_wide && modifiers.vector > 1 && (op.is_ordered || modifiers.has("cg"));
  if (op.type == Type::b128 && !op.is_ordered) op.type = Type::b64;
  return op;
}

/// The registers of the `.param` variable that an address names, if it lives in registers.
Values* words_at(Builder& builder, const Operand& address) {
  const Operand& base = address.elements[0];
  if (base.kind != Operand::Kind::variable || base.index == builder.frame().unsized) return nullptr;
  const auto found = builder.frame().words.find(base.index);
  return found == builder.frame().words.end() ? nullptr : &found->second;
}

std::uint64_t constant_offset(const Operand& address) { return address.elements[0].value + address.value; }

/// Where an access lies among the kernel's arguments, if that is known and it cannot fault.
std::optional<std::uint64_t> argument_offset(Builder& builder, const Operand& address, std::uint64_t bytes) {
  const Operand& base = address.elements[0];
  const ProgramBuilder& program = builder.program();
  if (base.kind != Operand::Kind::variable || program.module().variables[base.index].space != Space::param) return {};
  const std::optional<std::uint64_t> start = program.fixed_address(base.index);
  if (!start) return {};
  const std::uint64_t offset = *start - kernel_parameters_begin + constant_offset(address);
  const bool is_sound =
      offset % bytes == 0 && offset < program.parameter_bytes() && offset + bytes <= program.parameter_bytes();
  return is_sound ? std::optional(offset) : std::nullopt;
}

Value load_from_words(Builder& builder, const Values& words, std::uint64_t offset, unsigned bytes) {
  if (bytes == 8) {
    const Values halves = {load_from_words(builder, words, offset, 4), load_from_words(builder, words, offset + 4, 4)};
    return builder.join_words(Width::doubleword, halves.data());
  }
  const Value first = words[offset / 4];
  const Value last = words[(offset + bytes - 1) / 4];
  if (offset % 4 == 0) return first;
  return builder.compute(Code::funnel_right, Type::u32, {first, last, builder.word(offset % 4 * 8)});
}

void store_to_words(Builder& builder, const Values& words, std::uint64_t offset, unsigned bytes, Value value) {
  if (bytes == 8) {
    store_to_words(builder, words, offset, 4, builder.resize(value, Type::u64, Width::word));
    store_to_words(builder, words, offset + 4, 4, builder.compute(Code::high_half, Type::u32, {value}));
    return;
  }
  if (const auto room = static_cast<unsigned>(4 - offset % 4); bytes > room) {
    const Value rest = builder.compute(Code::shr, Type::u32, {value, builder.word(std::uint64_t{8} * room)});
    store_to_words(builder, words, offset + room, bytes - room, rest);
    bytes = room;
  }
  const Value target = words[offset / 4];
  if (bytes < 4) {
    const std::uint64_t shift = offset % 4 * 8;
    const std::uint64_t field = ((1U << (8 * bytes)) - 1) << shift;
    const Value shifted = builder.compute(Code::shl, Type::u32, {value, builder.word(shift)});
    const Value placed = builder.compute(Code::bit_and, Type::u32, {shifted, builder.word(field)});
    const Value others = builder.compute(Code::bit_and, Type::u32, {target, builder.word(~field)});
    value = builder.compute(Code::bit_or, Type::u32, {others, placed});
  }
  builder.assign(target, value);
}

unsigned bytes_per_value(const Instruction& instruction) {
  return std::min(8U, isa::bytes_of(instruction.modifiers.type()));
}

}  // namespace

void translate_load(Builder& builder, const Instruction& instruction) {
  const Operand& result = instruction.operands[0];
  const Operand& address = instruction.operands[1];
  const unsigned bytes = bytes_per_value(instruction);
  Values values;
  builder.make_results(result, values);
  if (const Values* words = words_at(builder, address)) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = load_from_words(builder, *words, constant_offset(address) + i * bytes, bytes);
    }
    builder.write_all(result, values.data());
    return;
  }
  if (const std::optional<std::uint64_t> offset = argument_offset(builder, address, bytes * values.size())) {
    const Type type = integer_type(8 * bytes, isa::is_signed(instruction.modifiers.type()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = builder.compute(Code::parameter, type, {}, *offset + i * bytes);
    }
  } else {
    ir::Op op = access(builder, Code::load, instruction, address);
    op.results = values;
    builder.emit(std::move(op));
  }
  builder.write_all(result, values.data(), true);
}

void translate_store(Builder& builder, const Instruction& instruction) {
  const Operand& address = instruction.operands[0];
  Values values;
  builder.read_all(instruction.operands[1], values);
  if (const Values* words = words_at(builder, address)) {
    const unsigned bytes = bytes_per_value(instruction);
    for (std::size_t i = 0; i < values.size(); ++i) {
      store_to_words(builder, *words, constant_offset(address) + i * bytes, bytes, values[i]);
    }
    return;
  }
  ir::Op op = access(builder, Code::store, instruction, address);
  op.sources.insert(op.sources.end(), values.begin(), values.end());
  builder.emit(std::move(op));
}

void translate_atomic(Builder& builder, const Instruction& instruction) {
  const bool has_result = instruction.form->mnemonic == "atom";
  const Operand* operands = &instruction.operands[has_result ? 1 : 0];
  ir::Op op = access(builder, Code::atomic, instruction, operands[0]);
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (op.type != Type::b128 && (!modifiers.has("add") || isa::is_float(op.type))) {
    op.global_update = isa::atomic_function(modifiers, Space::global);
    op.shared_update = isa::atomic_function(modifiers, Space::shared);
  }
  builder.read_all(operands[1], op.sources);
  if (modifiers.has("cas")) builder.read_all(operands[2], op.sources);
  if (has_result) builder.make_results(instruction.operands[0], op.results);
  const Values results = op.results;
  builder.emit(std::move(op));
  if (has_result) builder.write_all(instruction.operands[0], results.data());
}

}  // namespace warpemu::emulator
