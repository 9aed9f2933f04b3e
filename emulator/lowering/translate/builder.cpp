#include "emulator/lowering/translate/builder.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "emulator/facts.hpp"
#include "emulator/lowering/translate/translate.hpp"

namespace warpemu::emulator {

using ir::Code;
using ir::Value;
using ir::Width;
using isa::Type;
using Kind = isa::Operand::Kind;

namespace {

bool is_one_register_twice(const isa::Operand& operand) {
  if (operand.kind != Kind::pair) return false;
  const isa::Operand& first = operand.elements[0];
  const isa::Operand& second = operand.elements[1];
  return first.kind == Kind::reg && second.kind == Kind::reg && first.index == second.index;
}

/// The manual extends every signed type to the whole register, but an H200 stops at 64 bits for s16 and s32.
bool extends_to_128_bits(Type type) { return type == Type::s8 || type == Type::s64; }

}  // namespace

Type integer_type(unsigned bits, bool is_signed) {
  if (bits <= 8) return is_signed ? Type::s8 : Type::u8;
  if (bits == 16) return is_signed ? Type::s16 : Type::u16;
  if (bits == 32) return is_signed ? Type::s32 : Type::u32;
  return is_signed ? Type::s64 : Type::u64;
}

Builder::Builder(ProgramBuilder& program, const isa::Function& source) : program_(program) {
  function_.source = &source;
  for (const isa::Register& reg : source.registers) function_.registers.push_back({ir::width_of(reg.type)});
  for (std::uint32_t index = 0; index < source.registers.size(); ++index) {
    if (source.registers[index].type == Type::b128) upper_halves_[index] = new_register(Width::doubleword);
  }
  // Only labels that are jumped to start blocks: debug information has many more.
  const auto note_target = [&](const isa::Operand& operand) {
    if (operand.kind == Kind::label) labelled_blocks_[source.labels[operand.index].instruction] = 0;
  };
  for (const isa::Instruction& instruction : source.body) std::ranges::for_each(instruction.operands, note_target);
  for (const isa::TargetList& list : source.target_lists) std::ranges::for_each(list.targets, note_target);
  block_ = new_block();
  for (auto& entry : labelled_blocks_) entry.second = new_block();
}

std::uint32_t Builder::new_block() {
  function_.blocks.emplace_back();
  return static_cast<std::uint32_t>(function_.blocks.size() - 1);
}

void Builder::end_block(ir::Op last, std::vector<std::uint32_t> successors, std::uint32_t next) {
  last.origin = instruction_;
  ops().push_back(std::move(last));
  function_.blocks[block_].successors = std::move(successors);
  block_ = next;
}

void Builder::begin(const isa::Instruction* instruction) {
  instruction_ = instruction;
  guard_.reset();
  if (instruction == nullptr || !instruction->guard) return;
  const std::uint32_t index = instruction->guard->predicate;
  Value predicate = ptx_register(index);
  // An instruction with several results may overwrite its own guard before the last is written.
  const auto is_guard = [&](const isa::Operand& operand) {
    return operand.kind == Kind::reg && operand.index == index;
  };
  if (!instruction->operands.empty() && std::ranges::any_of(instruction->operands[0].elements, is_guard)) {
    predicate = compute(Code::move, Type::pred, {predicate});
  }
  guard_ = {predicate, instruction->guard->negated};
}

void Builder::emit(ir::Op op) {
  op.origin = instruction_;
  const bool harmless =
      ir::is_pure(op.code) && std::ranges::all_of(op.results, [&](Value result) { return is_temporary(result); });
  if (!harmless && op.code != Code::notify && op.code != Code::mark) op.guard = guard_;
  ops().push_back(std::move(op));
}

Value Builder::new_register(Width width) {
  function_.registers.push_back({width});
  return {static_cast<std::uint32_t>(function_.registers.size() - 1), width};
}

Value Builder::temporary(Width width) {
  const Value value = new_register(width);
  function_.registers.back().is_temporary = true;
  return value;
}

Value Builder::carry() {
  if (!carry_) carry_ = new_register(Width::predicate);
  return *carry_;
}

Value Builder::ptx_register(std::uint32_t index) const { return {index, function_.registers[index].width}; }

bool Builder::is_temporary(Value value) const {
  return !value.is_invariant && function_.registers[value.index].is_temporary;
}

Value Builder::compute(Width width, ir::Op op) {
  const Value result = temporary(width);
  op.results = {result};
  emit(std::move(op));
  return result;
}

Value Builder::compute(Code code, Type type, Values sources, std::uint64_t immediate) {
  return compute(ir::width_of(type),
                 {.code = code, .type = type, .sources = std::move(sources), .immediate = immediate});
}

Value Builder::resize(Value value, Type from, Width to) {
  const auto convert = [&](Type source_type, Width width) {
    value =
        compute(width, {.code = Code::convert, .type = ir::plain_type(width), .from = source_type, .sources = {value}});
  };
  const unsigned bits = isa::bits_of(from);
  if (value.width == Width::doubleword && (bits < 64 || to == Width::word)) convert(Type::u64, Width::word);
  if (bits < 32) convert(integer_type(bits, isa::is_signed(from)), Width::word);
  if (value.width != to) convert(integer_type(32, isa::is_signed(from)), to);
  return value;
}

Value Builder::add_constant(Value value, std::uint64_t addend) {
  if (addend == 0) return value;
  return compute(Code::add, ir::plain_type(value.width), {value, constant(value.width, addend)});
}

void Builder::append_words(Value value, Values& words) {
  if (value.width == Width::predicate) {
    words.push_back(compute(Code::select, Type::u32, {word(1), word(0), value}));
    return;
  }
  words.push_back(resize(value, ir::plain_type(value.width), Width::word));
  if (value.width == Width::doubleword) words.push_back(compute(Code::high_half, Type::u32, {value}));
}

Value Builder::join_words(Width width, const Value* words) {
  if (width == Width::word) return words[0];
  if (width == Width::doubleword) return compute(Code::pack, Type::u64, {words[0], words[1]});
  return compute(width, {.code = Code::equal, .type = Type::u32, .sources = {words[0], word(0)}, .immediate = 1});
}

Value Builder::read(const isa::Operand& operand) {
  const Value value = read_scalar(operand);
  if (value.width == Width::predicate) return operand.negated ? compute(Code::bit_not, Type::pred, {value}) : value;
  const Width width = operand.type == Type::none ? value.width : ir::width_of(operand.type);
  return resize(value, ir::plain_type(value.width), width);
}

Value Builder::read_scalar(const isa::Operand& operand) {
  const Width width = operand.type == Type::none ? Width::doubleword : ir::width_of(operand.type);
  switch (operand.kind) {
    case Kind::reg: return ptx_register(operand.index);
    case Kind::special: return read_special(*this, operand);
    case Kind::immediate: return constant(width, operand.value);
    case Kind::variable: return address_of(operand.index, operand.value, width);
    case Kind::function: {
      const isa::Function& function = program_.module().functions[operand.index];
      if (function.is_kernel && !function.is_defined) {
        throw Refusal("kernel '" + function.name + "' is declared, but no module defines it");
      }
      return constant(width, function_address(program_.module(), operand.index));
    }
    case Kind::absent:
    case Kind::sink: return constant(operand.type == Type::none ? Width::word : width, 0);
    default: throw Refusal("warpemu cannot take this operand as a value");
  }
}

void Builder::read_all(const isa::Operand& operand, Values& values) {
  if (operand.kind == Kind::address) {
    values.push_back(read_address(operand));
    for (std::size_t i = 1; i < operand.elements.size(); ++i) read_all(operand.elements[i], values);
  } else if (!operand.elements.empty()) {
    for (const isa::Operand& element : operand.elements) read_all(element, values);
  } else {
    values.push_back(read(operand));
    if (operand.type != Type::b128) return;
    values.push_back(operand.kind == Kind::reg ? upper_halves_.at(operand.index) : constant(Width::doubleword, 0));
  }
}

Value Builder::read_address(const isa::Operand& address) {
  const isa::Operand& base = address.elements[0];
  Value value = read(base);
  if (base.kind == Kind::variable && instruction_->modifiers.space == isa::Space::generic) {
    const Value origin = generic_origin(*this, program_.module().variables[base.index].space);
    value = compute(Code::add, Type::u64, {address_of(base.index, base.value, Width::doubleword), origin});
  }
  return add_constant(value, address.value);
}

Value Builder::address_of(std::uint32_t variable, std::uint64_t offset, Width width) {
  const isa::Variable& declared = program_.module().variables[variable];
  if (variable == frame_.unsized) return add_constant(resize(frame_.words.at(variable)[0], Type::u32, width), offset);
  if (const auto in_frame = frame_.offsets.find(variable); in_frame != frame_.offsets.end()) {
    return add_constant(resize(frame_.base, Type::u32, width), in_frame->second + offset);
  }
  const std::optional<std::uint64_t> address = program_.fixed_address(variable);
  if (!address) throw Refusal("variable '" + declared.name + "' is declared, but no module defines it");
  if (declared.space != isa::Space::shared || !program_.program().shared.is_ranked) {
    return constant(width, *address + offset);
  }
  const Value origin = compute(Code::block_fact, Type::u32, {}, offsetof(BlockFacts, shared_origin));
  return add_constant(resize(origin, Type::u32, width), *address + offset);
}

void Builder::make_results(const isa::Operand& operand, Values& values) {
  for (const isa::Operand& element : operand.elements) make_results(element, values);
  if (!operand.elements.empty()) return;
  values.push_back(temporary(ir::width_of(operand.type)));
  if (operand.type == Type::b128) values.push_back(temporary(Width::doubleword));
}

const Value* Builder::write_all(const isa::Operand& operand, const Value* values, bool extended) {
  // On an H200 `p|p` keeps its first result, whereas `{r, r}` keeps its last.
  if (is_one_register_twice(operand)) return write_all(operand.elements[0], values, extended) + 1;
  for (const isa::Operand& element : operand.elements) values = write_all(element, values, extended);
  if (!operand.elements.empty()) return values;
  const std::size_t count = operand.type == Type::b128 ? 2 : 1;
  if (operand.kind != Kind::reg) return values + count;

  const Value target = ptx_register(operand.index);
  const Type declared = source().registers[operand.index].type;
  Value value = values[0];
  if (declared != Type::pred && isa::bits_of(declared) > isa::bits_of(operand.type)) {
    const bool fills_word = extended && value.width == Width::word;
    value = resize(value, fills_word ? integer_type(32, isa::is_signed(operand.type)) : operand.type, target.width);
  }
  if (declared == Type::b128) {
    const Value sign = extends_to_128_bits(operand.type) ? compute(Code::shr, Type::s64, {value, word(63)})
                                                         : constant(Width::doubleword, 0);
    assign(upper_halves_.at(operand.index), count == 2 ? values[1] : sign);
  }
  assign(target, value);
  return values + count;
}

/// Where it can, the operation that made a temporary writes the target itself, which saves a move.
void Builder::assign(Value target, Value value) {
  constexpr std::ptrdiff_t farthest = 16;
  for (auto op = ops().rbegin(); is_temporary(value) && op != ops().rend(); ++op) {
    if (op->origin != instruction_ || op - ops().rbegin() == farthest) break;
    if (std::ranges::find(op->results, target) != op->results.end()) break;
    if (const auto result = std::ranges::find(op->results, value); result != op->results.end()) {
      *result = target;
      op->guard = guard_;
      return;
    }
    bool in_the_way = false;
    ir::for_each_read(*op, [&](Value read) { in_the_way |= read == target || read == value; });
    if (in_the_way) break;
  }
  emit({.code = Code::move, .type = ir::plain_type(target.width), .results = {target}, .sources = {value}});
}

}  // namespace warpemu::emulator
