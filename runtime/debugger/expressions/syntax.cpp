#include "runtime/debugger/expressions/syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <utility>

#include "runtime/api/messages.hpp"
#include "runtime/cli/arrays/element.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::debugger {
namespace {

using internal::quote;
using internal::refuse;
using isa::Type;
using Kind = Expression::Kind;

/// It also bounds how deep expressions nest.
constexpr std::size_t longest_text = 1000;

struct Spelling {
  std::string_view text;
  Operator op;
  int precedence;
};

/// As in C. Each comes before those that it starts with.
constexpr auto spellings = std::to_array<Spelling>({
    {"||", Operator::either, 1},
    {"&&", Operator::both, 2},
    {"==", Operator::equal, 6},
    {"!=", Operator::unequal, 6},
    {"<<", Operator::shift_left, 8},
    {">>", Operator::shift_right, 8},
    {"<=", Operator::less_equal, 7},
    {">=", Operator::greater_equal, 7},
    {"<", Operator::less, 7},
    {">", Operator::greater, 7},
    {"|", Operator::bit_or, 3},
    {"^", Operator::bit_xor, 4},
    {"&", Operator::bit_and, 5},
    {"+", Operator::add, 9},
    {"-", Operator::subtract, 9},
    {"*", Operator::multiply, 10},
    {"/", Operator::divide, 10},
    {"%", Operator::remainder, 10},
});

Expression integer(std::int64_t value) { return {.bits = static_cast<std::uint64_t>(value)}; }

Expression join(Kind kind, Operator op, Expression left, Expression right) {
  Expression joined{.kind = kind, .op = op};
  joined.operands.push_back(std::move(left));
  joined.operands.push_back(std::move(right));
  return joined;
}

Expression number(std::string_view text) {
  if (cli::classify_literal(text) != cli::Literal::integer) {
    return {.type = Type::f64, .bits = cli::parse_element(Type::f64, text)};
  }
  const std::uint64_t bits = cli::parse_element(Type::u64, text);
  const bool is_hexadecimal = cli::lower_case(text).starts_with("0x");
  const bool fits = bits <= std::numeric_limits<std::int64_t>::max();
  return {.type = is_hexadecimal ? Type::b64 : fits ? Type::s64 : Type::u64, .bits = bits};
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(cli::trim(text)) {}

  Expression whole() {
    Expression expression = binary();
    if (take("@")) expression = join(Kind::repeat, Operator::none, std::move(expression), binary());
    if (!rest_.empty()) fail("an operator");
    return expression;
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    refuse("expected {} {}", wanted, rest_.empty() ? "at the end of the expression" : "at " + quote(rest_));
  }

  std::string_view take_first(std::size_t length) {
    return std::exchange(rest_, cli::trim(rest_.substr(length))).substr(0, length);
  }

  bool take(std::string_view token) { return rest_.starts_with(token) && !take_first(token.size()).empty(); }

  void expect(std::string_view token) {
    if (!take(token)) fail(quote(token));
  }

  Expression binary(int least_precedence = 1) {
    for (Expression left = unary();;) {
      const auto next = std::ranges::find_if(spellings, [&](const Spelling& s) { return rest_.starts_with(s.text); });
      if (next == spellings.end() || next->precedence < least_precedence) return left;
      take(next->text);
      left = join(Kind::binary, next->op, std::move(left), binary(next->precedence + 1));
    }
  }

  Expression unary() {
    if (take("-")) return negative(unary());
    if (take("~")) return join(Kind::binary, Operator::bit_xor, unary(), integer(-1));
    if (take("!")) return join(Kind::binary, Operator::equal, unary(), integer(0));
    if (take("&")) return {.kind = Kind::address, .operands = {unary()}};
    if (take("(")) {
      Expression inner = binary();
      expect(")");
      return inner;
    }
    const std::string_view word = take_word();
    if (cli::is_digit(word[0]) || word[0] == '.') return number(word);
    return take("[") ? indexed(word) : Expression{.kind = Kind::name, .name = std::string(word)};
  }

  /// A negative float stays a number, which takes the precision of what it is compared with.
  static Expression negative(Expression operand) {
    if (operand.kind != Kind::number || operand.type != Type::f64) {
      return join(Kind::binary, Operator::multiply, std::move(operand), integer(-1));
    }
    operand.bits ^= std::uint64_t{1} << 63;
    return operand;
  }

  std::string_view take_word() {
    const bool is_decimal = !rest_.empty() && (cli::is_digit(rest_[0]) || rest_[0] == '.') &&
                            (rest_.size() < 2 || std::string_view("xXfFdD").find(rest_[1]) == std::string_view::npos);
    std::size_t length = rest_.starts_with('%') ? 1 : 0;
    for (; length < rest_.size(); ++length) {
      const char c = rest_[length];
      const bool signs_exponent = is_decimal && (c == '-' || c == '+') && std::tolower(rest_[length - 1]) == 'e';
      if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != '$' && c != '.' && !signs_exponent)
        break;
    }
    if (length == 0) fail("a name or a number");
    return take_first(length);
  }

  /// After the opening bracket.
  Expression indexed(std::string_view word) {
    Expression place{.kind = Kind::element, .name = std::string(word)};
    const cli::Cut parts = cli::cut(word, '.');
    place.operands.push_back(rest_.starts_with(':') ? integer(0) : binary());
    const bool has_space = parts.head == "global" || parts.head == "shared" || parts.head == "local";
    if (parts.found ? has_space : cli::find_element_type(word).has_value()) {
      place.kind = Kind::memory;
      place.type = cli::element_type(parts.found ? parts.tail : word);
      if (parts.found) place.space = *isa::space_named(parts.head);
    } else if (take(":")) {
      place.kind = Kind::range;
      if (!rest_.starts_with(']')) place.operands.push_back(binary());
    }
    for (expect("]"); place.kind == Kind::element && take("["); expect("]")) place.operands.push_back(binary());
    return place;
  }

  std::string_view rest_;
};

}  // namespace

Expression parse_expression(std::string_view text) {
  if (text.size() > longest_text) refuse("an expression can have at most {} characters", longest_text);
  return Parser(text).whole();
}

}  // namespace warpemu::debugger
