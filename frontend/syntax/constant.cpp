// Evaluates constant expressions in 64 bits, by PTX's rules for signedness.
#include "frontend/syntax/constant.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "frontend/source/reporter.hpp"

namespace warpemu::frontend::syntax {
namespace {

using enum isa::Type;

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

Constant truth(bool value) { return {s64, value ? 1U : 0U}; }
Constant real(double value) { return {f64, std::bit_cast<std::uint64_t>(value)}; }

[[noreturn]] void refuse_number(std::string_view text, std::string suggestion = {}) {
  refuse(text, fmt::format("'{}' is not a number", text), std::move(suggestion));
}

std::optional<std::uint64_t> read_digits(std::string_view text, std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error == std::errc::invalid_argument || end != digits.end()) return std::nullopt;
  if (error != std::errc{}) refuse(text, fmt::format("'{}' does not fit in 64 bits", text));
  return value;
}

Constant read_integer(std::string_view text, std::size_t prefix, int base) {
  const bool has_suffix = text.ends_with('U');
  const auto value = read_digits(text, text.substr(prefix, text.size() - prefix - (has_suffix ? 1 : 0)), base);
  if (value) return {has_suffix || *value >= sign_bit ? u64 : s64, *value};
  if (base == 8 && text.find_first_of("89") != std::string_view::npos) {
    refuse_number(text, "a number that starts with 0 is octal");
  }
  refuse_number(text, std::string_view("ulLfF").find(text.back()) < 5 ? "the only suffix in PTX is a capital U" : "");
}

Constant read_float_bits(std::string_view text, isa::Type type) {
  const std::size_t digits = isa::bits_of(type) / 4;
  const auto bits = text.size() == digits + 2 ? read_digits(text, text.substr(2), 16) : std::nullopt;
  if (!bits) refuse_number(text, fmt::format("'{}' takes exactly {} hexadecimal digits", text.substr(0, 2), digits));
  return {type, *bits};
}

Constant read_decimal_float(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) {
    refuse_number(text, fmt::format("a float has no suffix: write '{}'", std::string_view(text.begin(), end)));
  }
  if (error != std::errc{} || std::fpclassify(value) == FP_SUBNORMAL) {
    refuse(text, fmt::format("'{}' is outside the range of normal .f64 values", text),
           "give the exact bits, as 0d and 16 hexadecimal digits");
  }
  return real(value);
}

double double_of(Constant constant, std::string_view where) {
  if (constant.type == f32) {
    refuse(where, "a 0f literal cannot be part of an expression", "write the result's bits, or a decimal number");
  }
  if (constant.type != f64) {
    refuse(where, "a constant expression cannot mix integers and floats", "write 2.0 for 2");
  }
  return std::bit_cast<double>(constant.bits);
}

template <class Number>
std::optional<Constant> compare(std::string_view symbol, Number a, Number b) {
  if (symbol == "<") return truth(a < b);
  if (symbol == ">") return truth(a > b);
  if (symbol == "<=") return truth(a <= b);
  if (symbol == ">=") return truth(a >= b);
  if (symbol == "==") return truth(a == b);
  if (symbol == "!=") return truth(a != b);
  return std::nullopt;
}

[[noreturn]] void refuse_division(std::string_view symbol) { refuse(symbol, "division by zero in a constant"); }

Constant apply_to_floats(std::string_view symbol, double a, double b) {
  if (const auto outcome = compare(symbol, a, b)) return *outcome;
  if (symbol == "+") return real(a + b);
  if (symbol == "-") return real(a - b);
  if (symbol == "*") return real(a * b);
  if (symbol != "/") refuse(symbol, fmt::format("'{}' needs integers", symbol));
  if (b == 0) refuse_division(symbol);
  return real(a / b);
}

Constant divide(std::string_view symbol, isa::Type type, std::uint64_t a, std::uint64_t b) {
  if (b == 0) refuse_division(symbol);
  if (symbol == "%") return {u64, a % b};
  if (type == u64) return {u64, a / b};
  // The host would trap on the least integer over -1.
  if (b == ~std::uint64_t{0}) return {s64, 0 - a};
  return {s64, static_cast<std::uint64_t>(static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b))};
}

/// ptxas takes the count modulo 64.
Constant shift(std::string_view symbol, Constant value, std::uint64_t count) {
  count %= 64;
  if (symbol == "<<") return {value.type, value.bits << count};
  if (value.type == u64) return {u64, value.bits >> count};
  return {s64, static_cast<std::uint64_t>(static_cast<std::int64_t>(value.bits) >> count)};
}

Constant apply_to_integers(std::string_view symbol, Constant left, Constant right) {
  const isa::Type type = left.type == u64 || right.type == u64 ? u64 : s64;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  // Flipping the sign bit puts signed values in unsigned order.
  const std::uint64_t bias = type == s64 ? sign_bit : 0;
  if (const auto outcome = compare(symbol, a ^ bias, b ^ bias)) return *outcome;
  if (symbol == "&&") return truth(a != 0 && b != 0);
  if (symbol == "||") return truth(a != 0 || b != 0);
  switch (symbol.front()) {
    case '+': return {type, a + b};
    case '-': return {type, a - b};
    case '*': return {type, a * b};
    case '&': return {type, a & b};
    case '|': return {type, a | b};
    case '^': return {type, a ^ b};
    case '<':
    case '>': return shift(symbol, left, b);
    default: return divide(symbol, type, a, b);
  }
}

Constant apply_binary(std::string_view symbol, Constant a, Constant b) {
  if (!isa::is_float(a.type) && !isa::is_float(b.type)) return apply_to_integers(symbol, a, b);
  return apply_to_floats(symbol, double_of(a, symbol), double_of(b, symbol));
}

int precedence_of(std::string_view symbol) {
  using Level = std::pair<std::string_view, int>;
  // clang-format off
  static constexpr auto levels = std::to_array<Level>({
      {"||", 0}, {"&&", 1}, {"|", 2}, {"^", 3}, {"&", 4}, {"==", 5}, {"!=", 5},
      {"<", 6}, {">", 6}, {"<=", 6}, {">=", 6}, {"<<", 7}, {">>", 7}, {"+", 8}, {"-", 8}, {"*", 9}, {"/", 9}, {"%", 9},
  });
  // clang-format on
  return std::ranges::find(levels, symbol, &Level::first)->second;
}

/// Consumes the leading operations that bind at least as tightly as `lowest`.
Constant fold_from(int lowest, Constant left, std::span<const Operation>& rest) {
  while (!rest.empty() && precedence_of(rest.front().symbol) >= lowest) {
    const Operation operation = rest.front();
    rest = rest.subspan(1);
    const Constant right = fold_from(precedence_of(operation.symbol) + 1, operation.operand, rest);
    left = apply_binary(operation.symbol, left, right);
  }
  return left;
}

}  // namespace

Constant read_number(std::string_view text) {
  const bool has_prefix = text.size() > 1 && text.front() == '0';
  switch (has_prefix ? std::tolower(static_cast<unsigned char>(text[1])) : 0) {
    case 'x': return read_integer(text, 2, 16);
    case 'b': return read_integer(text, 2, 2);
    case 'f': return read_float_bits(text, f32);
    case 'd': return read_float_bits(text, f64);
    default: break;
  }
  if (std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })) {
    return read_decimal_float(text);
  }
  return read_integer(text, 0, has_prefix ? 8 : 10);
}

std::uint64_t integer_of(Constant constant, std::string_view where) {
  if (isa::is_float(constant.type)) refuse(where, "expected an integer, found a float");
  return constant.bits;
}

Constant apply_unary(std::string_view symbol, Constant operand) {
  if (symbol == "+" || symbol == "-") {
    if (!isa::is_float(operand.type)) return {operand.type, symbol == "-" ? 0 - operand.bits : operand.bits};
    const double value = double_of(operand, symbol);
    return real(symbol == "-" ? -value : value);
  }
  const std::uint64_t bits = integer_of(operand, symbol);
  if (symbol == "!") return truth(bits == 0);
  if (symbol == "~") return {u64, ~bits};
  if (symbol != ".s64" && symbol != ".u64") refuse(symbol, "a constant can only be cast to .s64 or .u64");
  return {symbol == ".s64" ? s64 : u64, bits};
}

Constant fold(Constant first, std::span<const Operation> operations) { return fold_from(0, first, operations); }

Constant choose(Constant condition, Constant a, Constant b, std::string_view where) {
  const std::uint64_t if_true = integer_of(a, where);
  const std::uint64_t if_false = integer_of(b, where);
  return integer_of(condition, where) != 0 ? Constant{a.type, if_true} : Constant{b.type, if_false};
}

std::uint8_t shift_of_mask(std::string_view text) {
  const std::uint64_t mask = integer_of(read_number(text), text);
  const int shift = std::countr_zero(mask);
  if (mask == 0 || shift % 8 != 0 || mask >> shift != 0xff) {
    refuse(text, fmt::format("'{}' is not a mask of one byte", text), "use 0xff, 0xff00, 0xff0000 and so on");
  }
  return static_cast<std::uint8_t>(shift);
}

}  // namespace warpemu::frontend::syntax
