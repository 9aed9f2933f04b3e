#include "runtime/cli/arrays/element.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "isa/numerics/formats.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace numerics = isa::numerics;

constexpr auto type_names =
    std::to_array<std::string_view>({"f32", "f64", "f16", "bf16", "e4m3", "e5m2", "s32", "s64", "s16", "s8", "u32",
                                     "u64", "u16", "u8", "b32", "b64", "b16", "b8", "pred"});

/// What C, NumPy and Rust call the types.
constexpr auto foreign_type_names = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"float", "f32"},   {"float32", "f32"},   {"double", "f64"}, {"float64", "f64"}, {"half", "f16"},
     {"float16", "f16"}, {"bfloat16", "bf16"}, {"int", "s32"},    {"i8", "s8"},       {"i16", "s16"},
     {"i32", "s32"},     {"i64", "s64"},       {"int8", "s8"},    {"int16", "s16"},   {"int32", "s32"},
     {"int64", "s64"},   {"uint", "u32"},      {"uint8", "u8"},   {"uint16", "u16"},  {"uint32", "u32"},
     {"uint64", "u64"},  {"bool", "pred"}});

numerics::Format narrow_format(Type type) {
  switch (type) {
    case Type::f16: return numerics::f16;
    case Type::bf16: return numerics::bf16;
    case Type::e4m3: return numerics::e4m3;
    default: return numerics::e5m2;
  }
}

Bits all_ones(Type type) { return ~Bits{0} >> (64 - isa::bits_of(type)); }

/// A value for a message. Only large integers are not doubles.
std::string spell(Value value) {
  const auto rounded = static_cast<double>(value);
  return rounded == value ? fmt::format("{}", rounded) : fmt::format("{:.20g}", value);
}

[[noreturn]] void refuse_range(Type type, std::string_view number) {
  refuse("{} is out of range for {}", number, isa::name_of(type));
}

/// A number as text, taken apart.
struct Number {
  enum class Form : std::uint8_t { invalid, decimal_integer, hexadecimal, single_bits, double_bits, floating };
  Form form = Form::invalid;
  bool negative = false;
  /// Without the sign. For the hexadecimal forms, without the prefix too.
  std::string_view digits;
};

bool only(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

/// Unlike `from_chars` alone, this takes hexadecimal floats, and goes to zero or infinity beyond the type's range.
template <class Float>
std::optional<Float> read_float(std::string_view digits) {
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  const std::string_view body = digits.substr(hexadecimal ? 2 : 0);
  if (body.starts_with('-')) return std::nullopt;
  Float value = 0;
  const auto [end, error] = std::from_chars(body.begin(), body.end(), value,
                                            hexadecimal ? std::chars_format::hex : std::chars_format::general);
  if (end != body.end() || error == std::errc::invalid_argument) return std::nullopt;
  return error == std::errc{} ? value : static_cast<Float>(std::strtold(std::string(digits).c_str(), nullptr));
}

Number scan(std::string_view text) {
  using enum Number::Form;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (!text.empty() && std::ranges::all_of(text, is_digit)) return {decimal_integer, negative, text};
  if (text.size() > 2 && text[0] == '0' && only(text.substr(2), "0123456789abcdefABCDEF")) {
    const char prefix = lower_case(text.substr(1, 1))[0];
    if (prefix == 'x') return {hexadecimal, negative, text.substr(2)};
    if (prefix == 'f' && text.size() == 2 + 8) return {single_bits, negative, text.substr(2)};
    if (prefix == 'd' && text.size() == 2 + 16) return {double_bits, negative, text.substr(2)};
  }
  if (read_float<double>(text)) return {floating, negative, text};
  const std::string word = lower_case(text);
  if (!negative && (word == "true" || word == "false")) return {decimal_integer, false, word == "true" ? "1" : "0"};
  return {};
}

std::optional<Bits> read_integer(std::string_view digits, int base) {
  Bits value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value, base).ec != std::errc{}) return std::nullopt;
  return value;
}

/// The number's value without its sign, rounded once where `type` is `f32` or `f64`.
Value magnitude_of(const Number& number, Type type) {
  using enum Number::Form;
  if (number.form == single_bits) return value_of(Type::f32, *read_integer(number.digits, 16));
  if (number.form == double_bits) return value_of(Type::f64, *read_integer(number.digits, 16));
  if (number.form != floating) {
    if (const auto integer = read_integer(number.digits, number.form == hexadecimal ? 16 : 10)) return *integer;
    if (number.form == hexadecimal) return std::numeric_limits<Value>::infinity();
  }
  if (type == Type::f32) return *read_float<float>(number.digits);
  return isa::is_float(type) ? *read_float<double>(number.digits) : *read_float<Value>(number.digits);
}

/// The bits of a number that is written as bits.
std::optional<Bits> bit_pattern(const Number& number, Type type) {
  using enum Number::Form;
  const bool is_pattern = number.form == hexadecimal ||
                          (number.form == single_bits && (type == Type::f32 || type == Type::b32)) ||
                          (number.form == double_bits && (type == Type::f64 || type == Type::b64));
  if (!is_pattern || number.negative) return std::nullopt;
  const auto bits = read_integer(number.digits, 16);
  if (!bits || *bits > all_ones(type)) refuse_range(type, fmt::format("0x{:.40}", number.digits));
  return bits;
}

/// The decimal with the fewest digits that rounds to `magnitude` in a type narrower than `f32`.
double shortest_decimal(Type type, double magnitude) {
  const Bits bits = round_to_float(type, magnitude);
  for (int decimals = 0;; ++decimals) {
    const std::string nearest = fmt::format("{:.{}e}", magnitude, decimals);
    const double candidate = *read_float<double>(nearest);
    if (round_to_float(type, candidate) == bits) return candidate;
    // Values lie twice as far apart above a power of two as below it, so the next decimal up may still round to it.
    const double unit = *read_float<double>("1" + nearest.substr(nearest.find('e'))) / std::pow(10, decimals);
    const double above = *read_float<double>(fmt::format("{:.{}e}", candidate + unit, decimals));
    if (round_to_float(type, above) == bits) return above;
  }
}

std::string format_float(Type type, double value) {
  if (std::isnan(value)) return "nan";
  // Written without an exponent, a whole number is no shorter for having its last digits rounded.
  if (type == Type::f64 || std::isinf(value) || (value == std::trunc(value) && std::abs(value) < 1e16)) {
    return fmt::format("{}", value);
  }
  if (type == Type::f32) return fmt::format("{}", static_cast<float>(value));
  return fmt::format("{}", std::copysign(shortest_decimal(type, std::abs(value)), value));
}

}  // namespace

std::optional<Type> find_element_type(std::string_view name) {
  return std::ranges::find(type_names, name) == type_names.end() ? std::nullopt : isa::type_named(name);
}

Type element_type(std::string_view name) {
  if (const auto type = find_element_type(name)) return *type;
  for (const auto& [foreign, own] : foreign_type_names) {
    if (name == foreign) refuse("unknown type '{}'; did you mean '{}'?", name, own);
  }
  refuse_unknown("type", name, type_names);
}

int precision_of(Type type) {
  if (type == Type::f64) return std::numeric_limits<double>::digits;
  if (type == Type::f32) return std::numeric_limits<float>::digits;
  return narrow_format(type).fraction_bits + 1;
}

Value value_of(Type type, Bits bits) {
  if (type == Type::f64) return std::bit_cast<double>(bits);
  if (type == Type::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (isa::is_float(type)) return numerics::decode(narrow_format(type), static_cast<std::uint32_t>(bits));
  if (!isa::is_signed(type)) return bits;
  const unsigned unused = 64 - isa::bits_of(type);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

Bits round_to_float(Type type, Value value) {
  if (type == Type::f64) return std::bit_cast<Bits>(static_cast<double>(value));
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return numerics::encode(narrow_format(type), numerics::to_odd_single(static_cast<double>(value)));
}

Bits to_element(Type type, Value value) {
  if (isa::is_float(type)) {
    const Bits bits = round_to_float(type, value);
    // e4m3 has no infinity, and overflows to NaN.
    const Value rounded = value_of(type, bits);
    if (!std::isnan(value) && !std::isfinite(rounded) && rounded != value) refuse_range(type, spell(value));
    return bits;
  }
  const Bits ones = all_ones(type);
  const bool takes_negatives = isa::is_signed(type) || isa::kind_of(type) == isa::TypeKind::bits;
  const Bits most_signed = ones / 2;
  const Value least = takes_negatives ? -static_cast<Value>(most_signed + 1) : 0;
  const Value most = isa::is_signed(type) ? most_signed : ones;
  if (value < least || value > most) {
    refuse("{} is out of range for {}, which holds {:.0f} to {:.0f}", spell(value), isa::name_of(type), least, most);
  }
  const Bits magnitude = std::isnan(value) ? 0 : static_cast<Bits>(std::abs(value));
  if (magnitude != std::abs(value)) refuse("{} is not an integer, as {} needs", spell(value), isa::name_of(type));
  return (value < 0 ? 0 - magnitude : magnitude) & ones;
}

Literal classify_literal(std::string_view text) {
  using enum Number::Form;
  const Number::Form form = scan(text).form;
  if (form == invalid) return Literal::none;
  return form == decimal_integer || form == hexadecimal ? Literal::integer : Literal::floating;
}

Bits parse_element(Type type, std::string_view text) {
  const Number number = scan(text);
  if (number.form == Number::Form::invalid) refuse("{} is not a number", quote(text));
  if (const auto bits = bit_pattern(number, type)) return *bits;
  const Value magnitude = magnitude_of(number, type);
  const bool in_digits = is_digit(number.digits[0]) || number.digits[0] == '.';
  const bool in_bits = number.form == Number::Form::single_bits || number.form == Number::Form::double_bits;
  if (std::isinf(magnitude) && in_digits && !in_bits) refuse_range(type, quote(text));
  return to_element(type, number.negative ? -magnitude : magnitude);
}

std::string format_element(Type type, Bits bits) {
  if (isa::is_float(type)) return format_float(type, static_cast<double>(value_of(type, bits)));
  if (isa::is_signed(type)) return std::to_string(static_cast<std::int64_t>(value_of(type, bits)));
  if (isa::kind_of(type) == isa::TypeKind::bits) return fmt::format("0x{:0{}x}", bits, 2 * isa::bytes_of(type));
  return std::to_string(bits);
}

}  // namespace warpemu::cli
