// The rules for one scalar operand: a register, a constant, a special register or a symbol's address.
#include <algorithm>
#include <bit>
#include <cstdint>

#include <fmt/core.h>

#include "frontend/validation/needs.hpp"
#include "frontend/validation/operands.hpp"
#include "frontend/validation/quoting.hpp"
#include "isa/special.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::OperandRule;
using isa::Type;
using isa::TypeKind;
using Kind = Operand::Kind;

/// No register has one of these types, so their values live in bit registers of just their size.
bool lives_in_bits(Type type) {
  using enum Type;
  return type == u16x2 || type == s16x2 ||
         (is_float(type) && type != f16 && type != f16x2 && type != f32 && type != f64);
}

bool is_integer(Type type) {
  return (kind_of(type) == TypeKind::signed_integer || kind_of(type) == TypeKind::unsigned_integer) &&
         !lives_in_bits(type);
}

bool is_integer_or_bits(Type type) { return is_integer(type) || kind_of(type) == TypeKind::bits; }

std::string describe_ranges(const OperandRule& rule) {
  std::string text;
  for (const auto& range : rule.ranges) {
    if (!text.empty()) text += &range == &rule.ranges.back() ? " or " : ", ";
    if (range.step > 1) text += fmt::format("a multiple of {} ", range.step);
    text +=
        range.low == range.high ? fmt::format("{}", range.low) : fmt::format("from {} to {}", range.low, range.high);
  }
  return text;
}

class ValueCheck {
 public:
  ValueCheck(Operand& operand, const OperandRule& rule, std::string_view text, const Context& context)
      : operand_(operand), rule_(rule), text_(text), context_(context), type_(rule.type) {
    if (rule.pointer) type_ = operand.kind == Kind::reg && bits_of(operand.type) == 32 ? Type::u32 : Type::u64;
  }

  Verdict run() {
    Verdict verdict = check_kind();
    if (!verdict) verdict = check_decorations();
    operand_.type = type_;
    operand_.is_result = rule_.is_result;
    return verdict;
  }

 private:
  [[nodiscard]] Complaint complain(std::string message, std::string suggestion = {}) const {
    return {text_, std::move(message), std::move(suggestion)};
  }

  [[nodiscard]] std::string opcode() const { return quoted(context_.opcode); }

  Verdict check_kind() {
    if (operand_.kind == Kind::reg) return check_register();
    if (operand_.kind == Kind::sink) {
      if (rule_.takes_sink && rule_.is_result) return {};
      return complain(fmt::format("{} cannot take '_' here", opcode()), "name a register");
    }
    if (operand_.kind == Kind::special && rule_.is_result) return complain("special registers are read-only");
    if (rule_.is_result) return complain(fmt::format("the result of {} must be a register", opcode()));
    switch (operand_.kind) {
      case Kind::immediate: return check_constant();
      case Kind::special: return check_special();
      case Kind::variable:
      case Kind::function: return check_symbol();
      case Kind::address:
        return complain(fmt::format("{} takes no address here", opcode()), "load the value into a register with 'ld'");
      default: return complain(fmt::format("{} needs a single value here", opcode()));
    }
  }

  [[nodiscard]] Verdict check_register() const {
    if (rule_.name == "_") return complain(fmt::format("{} has no result to give", opcode()), "write '_' here");
    if (!rule_.takes_register) return complain(fmt::format("{} needs a constant here", opcode()));
    if (kind_of(type_) == TypeKind::opaque) {
      if (can_hold(operand_.type, Type::u64, false))
        return check_need({.version = 31, .architecture = 20}, "a handle in a register");
    } else if (can_hold(operand_.type, type_, rule_.wider)) {
      return {};
    }
    const bool same_size = bits_of(operand_.type) == bits_of(type_);
    std::string suggestion =
        same_size ? "convert it with 'cvt', or keep its bits with 'mov.b{}'" : "convert it with 'cvt'";
    if (rule_.is_result || lives_in_bits(type_)) suggestion = "use a .b{} register";
    if (type_ == Type::pred) suggestion = "use a .pred register, which 'setp' computes";
    if (operand_.type == Type::pred) suggestion = "'selp' turns a predicate into a value";
    return complain(
        fmt::format("{} is .{}, but {} needs .{} here", quoted(context_.function.registers[operand_.index].name),
                    name_of(operand_.type), opcode(), name_of(type_)),
        fmt::format(fmt::runtime(suggestion), bits_of(type_)));
  }

  Verdict check_constant() {
    const bool has_constants =
        type_ == Type::pred || type_ == Type::f32 || type_ == Type::f64 || is_integer_or_bits(type_);
    if (!rule_.takes_constant || !has_constants) {
      return complain(fmt::format("{} takes no constant here", opcode()), "put it in a register with 'mov'");
    }
    return is_float(operand_.type) ? convert_float() : convert_integer();
  }

  Verdict convert_integer() {
    const auto value = static_cast<std::int64_t>(operand_.value);
    if (is_float(type_)) {
      return complain(fmt::format("{} needs a floating-point constant here", opcode()),
                      fmt::format("write {}.0", value));
    }
    const auto holds_value = [&](const isa::Range& range) {
      return range.low <= value && value <= range.high && value % range.step == 0;
    };
    if (!rule_.ranges.empty() && std::ranges::none_of(rule_.ranges, holds_value)) {
      return complain(fmt::format("this operand of {} must be {}", opcode(), describe_ranges(rule_)));
    }
    if (type_ == Type::pred) operand_.value = value != 0;
    if (bits_of(type_) < 64) operand_.value &= (std::uint64_t{1} << bits_of(type_)) - 1;
    return {};
  }

  Verdict convert_float() {
    if (type_ == operand_.type || (kind_of(type_) == TypeKind::bits && bits_of(type_) == bits_of(operand_.type)))
      return {};
    if (type_ == Type::f32) {
      operand_.value = std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(operand_.value)));
    } else if (type_ == Type::f64) {
      take_as_bits(operand_, type_, text_, context_);
    } else {
      return complain(fmt::format("{} needs an integer constant here", opcode()));
    }
    return {};
  }

  [[nodiscard]] Verdict check_special() const {
    const auto special = static_cast<isa::Special>(operand_.index);
    const isa::SpecialFacts& facts = facts_of(special);
    const bool all_integers = std::ranges::none_of(context_.match.modifiers.types, isa::is_float);
    if (!rule_.takes_special || !all_integers) {
      return complain(fmt::format("{} cannot read a special register", opcode()),
                      fmt::format("copy it to a register with 'mov.{}' first", name_of(facts.type)));
    }
    // Early versions of PTX made these narrower, and `mov` can still read them so.
    const bool was_narrower = special <= isa::Special::nctaid || special == isa::Special::gridid;
    if (!can_hold(facts.type, type_, rule_.wider || was_narrower)) {
      return complain(
          fmt::format("{} is .{}, but {} needs .{} here", quoted(text_), name_of(facts.type), opcode(), name_of(type_)),
          fmt::format("read it with 'mov.{}'", name_of(facts.type)));
    }
    return check_need({.version = facts.version, .architecture = facts.architecture}, quoted(text_));
  }

  [[nodiscard]] Verdict check_need(const isa::Need& need, std::string_view subject) const {
    if (is_met(need, context_.module.header)) return {};
    return explain_need(need, context_.module.header, subject, text_);
  }

  [[nodiscard]] Verdict check_symbol() const {
    const isa::Variable* variable =
        operand_.kind == Kind::variable ? &context_.module.variables[operand_.index] : nullptr;
    if (kind_of(type_) == TypeKind::opaque) {
      if (variable != nullptr && variable->type == type_) return {};
      return complain(fmt::format("{} needs a .{} or a 64-bit handle here", opcode(), name_of(type_)));
    }
    // A function's name and `x+4` are constants like any other; a variable's bare name is not.
    const bool is_constant = rule_.takes_constant && rule_.takes_register &&
                             text_.find('{') == std::string_view::npos &&
                             (variable == nullptr || text_.find('+') != std::string_view::npos);
    if (!rule_.takes_symbol && !is_constant) {
      return complain(fmt::format("{} needs a register here, and {} is not one", opcode(), quoted(text_)),
                      "load its value with 'ld', or take its address with 'mov'");
    }
    if (!is_integer_or_bits(type_)) return complain(fmt::format("an address is an integer, not .{}", name_of(type_)));
    if (variable != nullptr && kind_of(variable->type) == TypeKind::opaque && bits_of(type_) != 64) {
      return complain(fmt::format("the handle of {} has 64 bits", quoted(variable->name)));
    }
    if (variable != nullptr && variable->space == isa::Space::global && bits_of(type_) == 32 && !is_constant) {
      return complain(fmt::format("{} is .global, so its address has 64 bits", quoted(variable->name)),
                      "use 'mov.u64'");
    }
    const bool is_kernel = variable == nullptr && context_.module.functions[operand_.index].is_kernel;
    return is_kernel ? check_need({.version = 31, .architecture = 35}, "a kernel's address") : Verdict();
  }

  [[nodiscard]] Verdict check_decorations() const {
    if (operand_.negated && (rule_.is_result || (type_ != Type::pred && !rule_.takes_minus))) {
      return complain(fmt::format("{} cannot negate this operand", opcode()),
                      rule_.is_result ? "" : "negate it into a register first, with 'neg' or 'not'");
    }
    if (operand_.selector[0] == 0 && !rule_.needs_selector) return {};
    const std::string_view selector(operand_.selector.begin(), std::ranges::find(operand_.selector, '\0'));
    if (takes_selector(rule_, selector)) return {};
    if (rule_.selectors.empty()) return complain(fmt::format("{} takes no selector '.{}' here", opcode(), selector));
    return complain(fmt::format("this operand of {} takes the selector {}", opcode(), one_of(rule_.selectors)));
  }

  Operand& operand_;
  const OperandRule& rule_;
  std::string_view text_;
  const Context& context_;
  Type type_;
};

}  // namespace

void take_as_bits(Operand& constant, Type type, std::string_view text, const Context& context) {
  if (!is_float(constant.type)) return;
  if (bits_of(constant.type) != bits_of(type) && constant.value != 0) {
    context.warnings.push_back({text,
                                fmt::format("an .{} constant is not converted here: its bits are taken as .{}",
                                            name_of(constant.type), name_of(type)),
                                "write a constant of 32 bits with 0f, and one of 64 bits with 0d", true});
  }
  constant.type = Type::u64;
}

bool can_hold(Type declared, Type used, bool may_be_wider) {
  if (declared == used) return true;
  if (declared == Type::pred || used == Type::pred) return false;
  const bool fits =
      may_be_wider && !lives_in_bits(used) ? bits_of(declared) >= bits_of(used) : bits_of(declared) == bits_of(used);
  return fits && (kind_of(declared) == TypeKind::bits || kind_of(used) == TypeKind::bits ||
                  ((is_integer(declared) || declared == Type::f16x2) && is_integer(used)));
}

Verdict check_value(Operand& operand, const OperandRule& rule, std::string_view text, const Context& context) {
  return ValueCheck(operand, rule, text, context).run();
}

}  // namespace warpemu::frontend
