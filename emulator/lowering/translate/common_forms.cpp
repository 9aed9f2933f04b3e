// The arithmetic forms that are common enough for engines to run them directly. All others take the generic loop.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "emulator/lowering/translate/translate.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using ir::Value;
using ir::Width;
using isa::Instruction;
using isa::Type;

enum Class : std::uint8_t {
  predicate = 1,
  int16 = 2,
  int32 = 4,
  int64 = 8,
  float32 = 16,
  float64 = 32,
  integers = int16 | int32 | int64,
  floats = float32 | float64,
};

unsigned class_of(Type type) {
  // clang-format off
  switch (type) {
    case Type::pred: return predicate;
    case Type::b16: case Type::u16: case Type::s16: return int16;
    case Type::b32: case Type::u32: case Type::s32: return int32;
    case Type::b64: case Type::u64: case Type::s64: return int64;
    case Type::f32: return float32;
    case Type::f64: return float64;
    default: return 0;
  }
  // clang-format on
}

struct CommonForm {
  std::string_view mnemonic;
  /// All its modifiers but the type, joined by dots.
  std::string_view words;
  unsigned classes;
  Code code;
};

constexpr auto common_forms = std::to_array<CommonForm>({
    {"add", "", integers | floats, Code::add},
    {"add", "rn", floats, Code::add},
    {"add", "ftz", float32, Code::add},
    {"add", "rn.ftz", float32, Code::add},
    {"sub", "", integers | floats, Code::sub},
    {"sub", "rn", floats, Code::sub},
    {"sub", "ftz", float32, Code::sub},
    {"sub", "rn.ftz", float32, Code::sub},
    {"mul", "", floats, Code::mul},
    {"mul", "rn", floats, Code::mul},
    {"mul", "ftz", float32, Code::mul},
    {"mul", "rn.ftz", float32, Code::mul},
    {"mul", "lo", integers, Code::mul},
    {"mul", "hi", int32, Code::mul_hi},
    {"mul", "wide", int32, Code::mul_wide},
    {"mul", "wide", int16, Code::mul},
    {"mad", "lo", integers, Code::mad},
    {"mad", "wide", int32, Code::mad_wide},
    {"mad", "rn", floats, Code::mad},
    {"fma", "rn", floats, Code::mad},
    {"fma", "rn.ftz", float32, Code::mad},
    {"div", "", int16 | int32, Code::div},
    {"div", "rn", floats, Code::div},
    {"rem", "", int16 | int32, Code::rem},
    {"sqrt", "rn", floats, Code::sqrt},
    {"rcp", "rn", floats, Code::rcp},
    {"neg", "", integers | floats, Code::neg},
    {"abs", "", integers | floats, Code::abs},
    {"min", "", integers | floats, Code::min},
    {"max", "", integers | floats, Code::max},
    {"and", "", integers | predicate, Code::bit_and},
    {"or", "", integers | predicate, Code::bit_or},
    {"xor", "", integers | predicate, Code::bit_xor},
    {"not", "", integers | predicate, Code::bit_not},
    {"shl", "", integers, Code::shl},
    {"shr", "", integers, Code::shr},
    {"shf", "l.wrap", int32, Code::funnel_left},
    {"shf", "r.wrap", int32, Code::funnel_right},
    {"selp", "", integers | floats, Code::select},
});

std::string words_other_than_types(const isa::Modifiers& modifiers) {
  std::string joined;
  for (const std::string_view word : modifiers.words) {
    if (!isa::type_named(word)) joined.append(joined.empty() ? "" : ".").append(word);
  }
  return joined;
}

/// Whether an integer result depends on more than the sources' low bits: on their sign, or on where they end.
bool needs_whole_integers(Code code) {
  constexpr std::array codes = {Code::abs,        Code::min,    Code::max,      Code::div,
                                Code::rem,        Code::shr,    Code::less,     Code::equal,
                                Code::less_equal, Code::mul_hi, Code::mul_wide, Code::mad_wide};
  return std::ranges::find(codes, code) != codes.end();
}

/// The type of 32 or 64 bits that `code` works in, for an instruction of `type`.
Type working_type(Code code, Type type) {
  if (code == Code::select) return ir::plain_type(ir::width_of(type));
  if ((class_of(type) & integers) == 0) return type;
  const bool sign = isa::is_signed(type) && needs_whole_integers(code) && code != Code::equal;
  return integer_type(std::max(32U, isa::bits_of(type)), sign);
}

Value read_source(Builder& builder, const isa::Operand& operand, bool whole) {
  const Value value = builder.read(operand);
  return whole && class_of(operand.type) == int16 ? builder.resize(value, operand.type, Width::word) : value;
}

bool translate_arithmetic(Builder& builder, const Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  const std::string words = words_other_than_types(modifiers);
  const auto form = std::ranges::find_if(common_forms, [&](const CommonForm& candidate) {
    return (candidate.classes & class_of(modifiers.type())) != 0 && candidate.mnemonic == instruction.form->mnemonic &&
           candidate.words == words;
  });
  if (form == common_forms.end() || modifiers.types[1] != Type::none) return false;

  ir::Op op{.code = form->code, .type = working_type(form->code, modifiers.type()), .flushes = modifiers.ftz};
  for (std::size_t i = 1; i < instruction.operands.size(); ++i) {
    if (instruction.operands[i].kind == isa::Operand::Kind::absent) continue;
    op.sources.push_back(
        read_source(builder, instruction.operands[i], needs_whole_integers(op.code) || words == "wide"));
  }
  if (op.sources.size() > 2 && (op.code == Code::min || op.code == Code::max)) return false;
  const isa::Operand& result = instruction.operands[0];
  builder.write(result, builder.compute(ir::width_of(result.type), std::move(op)));
  return true;
}

struct Relation {
  Code code;
  bool swapped = false;
  bool inverted = false;
};

std::optional<Relation> relation_of(isa::Compare compare, bool is_float) {
  using enum isa::Compare;
  switch (compare) {
    case eq: return Relation{Code::equal};
    case ne: return is_float ? std::nullopt : std::optional(Relation{Code::equal, false, true});
    case neu: return Relation{Code::equal, false, true};
    case lt: return Relation{Code::less};
    case le: return Relation{Code::less_equal};
    case gt: return Relation{Code::less, true};
    case ge: return Relation{Code::less_equal, true};
    case ltu: return Relation{Code::less_equal, true, true};
    case leu: return Relation{Code::less, true, true};
    case gtu: return Relation{Code::less_equal, false, true};
    case geu: return Relation{Code::less, false, true};
    default: return std::nullopt;
  }
}

Value compare(Builder& builder, const Relation& relation, Type type, Values sources) {
  if (relation.swapped) std::swap(sources[0], sources[1]);
  return builder.compute(Width::predicate, {.code = relation.code,
                                            .type = working_type(relation.code, type),
                                            .sources = std::move(sources),
                                            .immediate = relation.inverted ? 1U : 0U});
}

/// `ne`, `equ`, `num` and `nan` on floats take two comparisons.
Value compare_twice(Builder& builder, isa::Compare how, Type type, const Values& sources) {
  using enum isa::Compare;
  const Code code = how == ne || how == equ ? Code::less : Code::less_equal;
  const Value either =
      builder.compute(Code::bit_or, Type::pred,
                      {compare(builder, {code}, type, sources), compare(builder, {code, true}, type, sources)});
  return how == ne || how == num ? either : builder.compute(Code::bit_not, Type::pred, {either});
}

bool translate_setp(Builder& builder, const Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  const isa::Operand& results = instruction.operands[0];
  const bool has_second =
      results.kind == isa::Operand::Kind::pair && results.elements[1].kind == isa::Operand::Kind::reg;
  if (class_of(modifiers.type()) == 0 || modifiers.ftz || has_second) return false;

  const Values sources = {read_source(builder, instruction.operands[1], true),
                          read_source(builder, instruction.operands[2], true)};
  const std::optional<Relation> relation = relation_of(modifiers.compare, isa::is_float(modifiers.type()));
  Value holds = relation ? compare(builder, *relation, modifiers.type(), sources)
                         : compare_twice(builder, modifiers.compare, modifiers.type(), sources);
  if (modifiers.words.size() > 2) {
    const Code combination = modifiers.has("and") ? Code::bit_and : modifiers.has("or") ? Code::bit_or : Code::bit_xor;
    holds = builder.compute(combination, Type::pred, {holds, builder.read(instruction.operands[3])});
  }
  builder.write(results.elements.empty() ? results : results.elements[0], holds);
  return true;
}

bool is_scalar_integer(Type type) { return (class_of(type) & integers) != 0 || type == Type::s8 || type == Type::u8; }

bool translate_cvt(Builder& builder, const Instruction& instruction) {
  const Type to = instruction.modifiers.types[0];
  const Type from = instruction.modifiers.types[1];
  const std::string words = words_other_than_types(instruction.modifiers);
  const isa::Operand& result = instruction.operands[0];
  const isa::Operand& source = instruction.operands[1];
  if (is_scalar_integer(to) && is_scalar_integer(from) && words.empty()) {
    const Value value = builder.read(source);
    const bool widens = isa::bits_of(from) < isa::bits_of(to);
    builder.write(result, builder.resize(value, widens ? from : ir::plain_type(value.width), ir::width_of(to)));
    return true;
  }
  const bool to_float = (class_of(to) & floats) != 0;
  const bool from_float = (class_of(from) & floats) != 0;
  const bool is_common = (to_float && is_scalar_integer(from) && words == "rn") ||
                         (class_of(to) == int32 && from_float && words == "rzi") ||
                         (to == Type::f32 && from == Type::f64 && words == "rn") ||
                         (to == Type::f64 && from == Type::f32 && words.empty());
  if (!is_common) return false;
  ir::Op op{.code = Code::convert, .type = to, .from = from, .sources = {builder.read(source)}};
  if (isa::bits_of(from) < 32) {
    op.sources[0] = builder.resize(op.sources[0], from, Width::word);
    op.from = Type::s32;
  }
  builder.write(result, builder.compute(ir::width_of(to), std::move(op)));
  return true;
}

}  // namespace

bool translate_common_form(Builder& builder, const Instruction& instruction) {
  if (instruction.form->mnemonic == "setp") return translate_setp(builder, instruction);
  if (instruction.form->mnemonic == "cvt") return translate_cvt(builder, instruction);
  return translate_arithmetic(builder, instruction);
}

}  // namespace warpemu::emulator
