#include "frontend/validation/operands.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

#include "frontend/validation/quoting.hpp"
#include "isa/table/fragments.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::OperandRule;
using isa::Space;
using isa::Type;
using isa::TypeKind;
using Kind = Operand::Kind;
using Length = OperandRule::Length;
using Shape = OperandRule::Shape;
using Rules = std::span<const OperandRule>;

struct Arity {
  std::size_t least = 0;
  std::size_t most = 0;
};

Arity arity_of(Rules rules) {
  Arity arity;
  for (const OperandRule& rule : rules) {
    arity.least += rule.optional ? 0 : 1;
    arity.most += is_ruled_out(rule) ? 0 : 1;
  }
  return arity;
}

/// Puts an `absent` operand wherever an optional one was left out. False when there are too few or too many.
bool pad(std::vector<Operand>& operands, Rules rules) {
  const auto [least, most] = arity_of(rules);
  if (operands.size() < least || operands.size() > most) return false;
  std::size_t to_omit = most - operands.size();
  std::size_t to_keep = operands.size() - least;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (!rules[i].optional) continue;
    if (!is_ruled_out(rules[i])) {
      // Optional operands fill from the left, except that a scalar passes over the place of a vector.
      const bool passes_over = to_keep > 0 && to_omit > 0 && rules[i].count > 0 && operands[i].kind != Kind::vector;
      const bool kept = to_keep > 0 && !passes_over;
      --(kept ? to_keep : to_omit);
      if (kept) continue;
    }
    operands.emplace(operands.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return true;
}

void wrap(Operand& operand, Kind kind) {
  Operand outer{.kind = kind};
  outer.elements.push_back(std::move(operand));
  operand = std::move(outer);
}

Type bits_type(unsigned bits) { return isa::type_named(fmt::format("b{}", bits)).value_or(Type::none); }

bool is_reachable(Space variable, Space access) {
  if (access == Space::generic)
    return variable == Space::global || variable == Space::shared || variable == Space::local;
  return variable == access || (variable == Space::shared && access == Space::shared_cluster);
}

bool is_wide(Space space) { return space == Space::global || space == Space::generic; }

/// ptxas lets the other instructions have a 32-bit register for a 64-bit address.
bool checks_address_width(const isa::Match& match) {
  constexpr auto mnemonics = std::to_array<std::string_view>(
      {"ld", "ldu", "st", "atom", "red", "multimem", "mbarrier", "prefetch", "prefetchu", "applypriority", "discard"});
  return std::ranges::count(mnemonics, match.pattern->form->mnemonic) > 0 && !match.modifiers.has("tensormap");
}

/// One operand as it was written between commas, with whatever is inside it.
class OperandCheck {
 public:
  OperandCheck(std::string_view text, const Context& context) : text_(text), context_(context) {}

  Verdict check(Operand& operand, const OperandRule& rule) const {
    if (operand.kind == Kind::absent) {
      operand.type = rule.type;
      operand.is_result = rule.is_result;
      return {};
    }
    switch (rule.shape) {
      case Shape::pair: return check_pair(operand, rule);
      case Shape::address: return check_address(operand, rule);
      case Shape::label: return operand.kind == Kind::label ? Verdict() : needs("a label");
      case Shape::targets: return check_targets(operand);
      default: break;
    }
    const bool may_be_braced = rule.length == Length::by_modifier || rule.length == Length::parts;
    if (may_be_braced && rule.count == 0 && operand.kind == Kind::vector && operand.elements.size() == 1) {
      operand = Operand(std::move(operand.elements.front()));
      return check_scalar(operand, rule);
    }
    if (rule.length == Length::parts) return check_parts(operand, rule);
    return rule.count == 0 ? check_scalar(operand, rule) : check_vector(operand, rule);
  }

 private:
  [[nodiscard]] Complaint complain(std::string message, std::string suggestion = {}) const {
    return {text_, std::move(message), std::move(suggestion)};
  }

  [[nodiscard]] Complaint needs(std::string_view what, std::string suggestion = {}) const {
    return complain(fmt::format("{} needs {} here", quoted(context_.opcode), what), std::move(suggestion));
  }

  [[nodiscard]] std::string_view mnemonic() const { return context_.match.pattern->form->mnemonic; }

  Verdict check_scalar(Operand& operand, const OperandRule& rule) const {
    if (operand.kind == Kind::variable && rule.takes_symbol) {
      if (Verdict verdict = check_taken_address(operand.index)) return verdict;
    }
    if (operand.kind == Kind::function && rule.takes_symbol && mnemonic() == "cvta") {
      return complain(fmt::format("{} is a function, which is in no state space", quoted(text_)),
                      "take its address with 'mov'");
    }
    return check_value(operand, rule, text_, context_);
  }

  [[nodiscard]] Verdict check_taken_address(std::uint32_t variable) const {
    if (is_for_calls(variable, context_)) {
      return complain(fmt::format("{} is an argument for a call, and has no address", quoted(text_)),
                      "use it through 'ld.param' and 'st.param'");
    }
    const Space space = context_.match.modifiers.space;
    return space == Space::generic ? Verdict() : check_variable(variable, space);
  }

  [[nodiscard]] Verdict check_targets(const Operand& operand) const {
    const std::vector<isa::TargetList>& lists = context_.function.target_lists;
    if (operand.kind == Kind::targets && lists[operand.index].targets.front().kind == Kind::label) return {};
    return needs("the name of a '.branchtargets' list");
  }

  Verdict check_pair(Operand& operand, const OperandRule& rule) const {
    if (operand.kind != Kind::pair) wrap(operand, Kind::pair);
    if (!pad(operand.elements, rule.parts)) return needs("two results, joined by '|'");
    operand.is_result = true;
    if (operand.elements[1].kind == Kind::sink && rule.parts[0].count > 0) {
      return complain("'_' cannot follow a vector", "leave out the '|_'");
    }
    if (operand.elements[0].kind == Kind::sink && operand.elements[1].kind == Kind::sink) {
      return complain("only one of two results can be '_'");
    }
    if (Verdict verdict = check(operand.elements[0], rule.parts[0])) return verdict;
    return check(operand.elements[1], rule.parts[1]);
  }

  /// The braces of a `mov` that packs or unpacks.
  Verdict check_parts(Operand& operand, const OperandRule& rule) const {
    const auto count = static_cast<unsigned>(operand.elements.size());
    if (operand.kind != Kind::vector || (count != 2 && count != 4) || bits_of(rule.type) / count < 8) {
      return needs(rule.type == Type::b16 ? "two parts in braces" : "two or four parts in braces");
    }
    OperandRule vector = rule;
    vector.count = count;
    vector.type = bits_type(bits_of(rule.type) / count);
    return check_vector(operand, vector);
  }

  Verdict check_vector(Operand& operand, const OperandRule& rule) const {
    if (operand.kind != Kind::vector && rule.padded && rule.count == 1) wrap(operand, Kind::vector);
    const std::size_t length = operand.elements.size();
    if (rule.padded && (length == 2 || length == 4) && length > rule.count) operand.elements.resize(rule.count);
    if (operand.kind != Kind::vector || operand.elements.size() != rule.count) {
      return needs(fmt::format("a vector of {}", rule.count),
                   operand.kind == Kind::vector ? fmt::format("this one has {}", operand.elements.size())
                                                : "list them in braces");
    }
    if (rule.layered) {
      if (Verdict verdict = check_value(operand.elements[0], {.type = Type::u32}, text_, context_)) return verdict;
    }
    const auto elements = std::span(operand.elements).subspan(rule.layered ? 1 : 0);
    if (Verdict verdict = check_agreement(elements)) return verdict;
    const auto is_float_register = [](const Operand& e) { return e.kind == Kind::reg && is_float(e.type); };
    const bool wants_integers = is_signed(rule.type) || kind_of(rule.type) == TypeKind::unsigned_integer;
    if (wants_integers && std::ranges::all_of(elements, is_float_register)) {
      return needs(fmt::format("a vector of .{}", name_of(rule.type)),
                   fmt::format("these registers are .{}", name_of(elements.front().type)));
    }
    const auto is_double = [](const Operand& e) { return e.kind == Kind::immediate && e.type == Type::f64; };
    if (rule.type == Type::b32 && std::ranges::all_of(elements, is_double)) {
      return needs("a vector of .b32", "these constants are .f64; write one of 32 bits with 0f");
    }
    if (rule.length == Length::fragment) {
      if (Verdict verdict = check_fragment(elements, rule)) return verdict;
    }
    operand.is_result = rule.is_result;
    for (Operand& element : elements) {
      if (Verdict verdict = check_element(element, rule)) return verdict;
    }
    return {};
  }

  [[nodiscard]] Verdict check_fragment(std::span<const Operand> elements, const OperandRule& rule) const {
    if (mnemonic() == "wgmma" && rule.is_result && std::ranges::count(elements, Kind::sink, &Operand::kind) > 0) {
      return complain("'wgmma' also reads its accumulators, so none can be '_'", "name a register");
    }
    const isa::Modifiers& modifiers = context_.match.modifiers;
    const Type type = isa::element_type(modifiers, rule.name.front());
    if ((type != Type::f16 && type != Type::bf16 && type != Type::tf32) || isa::is_sparse(modifiers)) return {};
    // To ptxas, a vector whose elements differ in type is so many bits.
    const Operand& first = elements.front();
    const auto differs = [&](const Operand& element) {
      return element.kind != first.kind || element.type != first.type;
    };
    if (kind_of(first.type) == TypeKind::bits || first.type == Type::f16x2 || std::ranges::any_of(elements, differs))
      return {};
    return needs(fmt::format("a fragment of .{}", name_of(type)), "put it in .b32 registers");
  }

  /// Except that floats are no integers, ptxas takes a vector whose registers agree among themselves as so many bits.
  Verdict check_element(Operand& element, const OperandRule& rule) const {
    OperandRule loose{.is_result = rule.is_result,
                      .type = rule.type,
                      .wider = rule.wider,
                      .takes_constant = rule.takes_constant,
                      .takes_sink = true,
                      .takes_special = mnemonic() != "st"};
    const bool same_size = bits_of(element.type) == bits_of(rule.type);
    if (element.kind == Kind::reg && same_size) element.type = rule.type;
    if (element.kind == Kind::immediate) {
      if (rule.type == Type::f16x2) loose.type = Type::b32;
      if (!is_float(loose.type)) take_as_bits(element, loose.type, text_, context_);
    }
    Verdict verdict = check_value(element, loose, text_, context_);
    element.type = rule.type;
    return verdict;
  }

  [[nodiscard]] Verdict check_agreement(std::span<const Operand> elements) const {
    if (std::ranges::all_of(elements, [](const Operand& element) { return element.kind == Kind::sink; })) {
      return complain("a vector needs an element other than '_'");
    }
    const Operand* model = nullptr;
    for (const Operand& element : elements) {
      if (element.kind != Kind::reg) continue;
      if (model != nullptr && !can_hold(element.type, model->type, false) &&
          !can_hold(model->type, element.type, false)) {
        return complain(fmt::format("this vector mixes .{} with .{}", name_of(model->type), name_of(element.type)));
      }
      if (model == nullptr || kind_of(model->type) == TypeKind::bits) model = &element;
    }
    return {};
  }

  Verdict check_address(Operand& operand, const OperandRule& rule) const {
    if (operand.kind == Kind::variable && text_.ends_with(']') &&
        (mnemonic() == "ld" || mnemonic() == "ldu" || mnemonic() == "st")) {
      const std::uint64_t offset = std::exchange(operand.value, 0);
      wrap(operand, Kind::address);
      operand.value = offset;
    }
    if (operand.kind != Kind::address) {
      if (mnemonic() == "st" && context_.operand_texts.size() == 2 && context_.operand_texts[1].starts_with('[')) {
        return needs("an address in brackets", "the address comes first, and then the value");
      }
      const bool is_base = operand.kind == Kind::reg || operand.kind == Kind::variable;
      return needs("an address in brackets", is_base ? "write " + quoted(fmt::format("[{}]", text_)) : "");
    }
    if (text_.ends_with(".unified")) {
      if (Verdict verdict = check_unified()) return verdict;
    }
    if (!pad(operand.elements, rule.parts)) {
      return rule.parts.size() == 1 ? needs("a plain address") : needs("coordinates after a comma inside the brackets");
    }
    for (std::size_t i = 1; i < rule.parts.size(); ++i) {
      const bool is_independent = context_.module.header.independent_texture_mode;
      if (rule.parts[i].type == Type::samplerref && (operand.elements[i].kind != Kind::absent) != is_independent) {
        return complain("a sampler follows the texture exactly when the module's '.target' says texmode_independent");
      }
      if (Verdict verdict = check(operand.elements[i], rule.parts[i])) return verdict;
    }
    if (kind_of(rule.parts[0].type) == TypeKind::opaque)
      return check_value(operand.elements[0], rule.parts[0], text_, context_);
    return check_base(operand.elements[0], *rule.space);
  }

  [[nodiscard]] Verdict check_unified() const {
    const bool reads = mnemonic() == "ld" || mnemonic() == "ldu" || mnemonic() == "atom";
    if (reads && is_wide(context_.match.modifiers.space)) return {};
    return complain("'.unified' is for 'ld', 'ldu' and 'atom' at a global or generic address");
  }

  [[nodiscard]] Verdict check_base_register(Type type, Space space) const {
    if (is_float(type) || type == Type::pred || type == Type::b128) {
      return complain(fmt::format("an address must be in an integer register, not a .{} one", name_of(type)));
    }
    if (bits_of(type) == 32 && is_wide(space) && checks_address_width(context_.match)) {
      return complain(fmt::format("a {} address has 64 bits, but this register has 32", name_of(space)),
                      space == Space::global ? "use a .u64 register" : "use a .u64 register, or name the state space");
    }
    return {};
  }

  Verdict check_base(Operand& base, Space space) const {
    if (base.kind == Kind::reg) return check_base_register(base.type, space);
    base.type = Type::u64;
    if (base.kind == Kind::variable) return check_variable(base.index, space);
    if (base.kind != Kind::immediate) return complain("an address starts with a register or a variable");
    if (space == Space::local) return {};
    return complain("only a .local address can be a plain number", "put the address in a register");
  }

  [[nodiscard]] Verdict check_variable(std::uint32_t index, Space space) const {
    const isa::Variable& variable = context_.module.variables[index];
    if (kind_of(variable.type) == TypeKind::opaque) {
      return complain(fmt::format("{} is a .{}, which has no address", quoted(variable.name), name_of(variable.type)));
    }
    if (!is_reachable(variable.space, space)) {
      return complain(fmt::format("{} is in .{} memory, but {} takes a {}{} address here", quoted(variable.name),
                                  name_of(variable.space), quoted(context_.opcode), space == Space::generic ? "" : ".",
                                  name_of(space)),
                      mnemonic() == "ld" ? fmt::format("use 'ld.{}'", name_of(variable.space)) : "");
    }
    return space == Space::param && (mnemonic() == "ld" || mnemonic() == "st") ? check_parameter_access(index)
                                                                               : Verdict();
  }

  [[nodiscard]] Verdict check_parameter_access(std::uint32_t index) const {
    const std::string name = quoted(context_.module.variables[index].name);
    // A result in the .param space is the only one.
    const std::vector<Operand>& results = context_.function.results;
    const bool is_result = !results.empty() && results[0].kind == Kind::variable && results[0].index == index;
    if (mnemonic() == "st" && !is_result && !is_for_calls(index, context_)) {
      return complain(fmt::format("the parameter {} is read-only", name));
    }
    if (mnemonic() == "ld" && is_result) {
      return complain(fmt::format("the result {} can only be written", name));
    }
    if (context_.is_guarded && is_for_calls(index, context_)) {
      return complain(fmt::format("an access to {}, which belongs to a call, cannot have a guard", name),
                      "branch around the whole call, or choose the value with 'selp'");
    }
    return {};
  }

  std::string_view text_;
  const Context& context_;
};

Mismatch wrong_count(std::size_t count, const Context& context) {
  const auto [least, most] = arity_of(context.match.operands);
  const std::string expected = least == most ? fmt::format("{}", least) : fmt::format("{} to {}", least, most);
  return {{count > most ? context.operand_texts[most] : context.opcode,
           fmt::format("{} takes {} operand{}, not {}", quoted(context.opcode), expected, most == 1 ? "" : "s", count),
           fmt::format("its form is {}", context.match.pattern->form->syntax)}};
}

/// Whether an operand is at least of the sort that the rule wants, which makes this form the one that was meant.
bool looks_right(const Operand& operand, const OperandRule& rule) {
  const bool wants_braces = rule.count > 0 || rule.length == Length::parts;
  return rule.shape != Shape::value || wants_braces == (operand.kind == Kind::vector);
}

/// ptxas ignores an integer that follows the operands which a fetch must have.
void drop_stray_integer(std::vector<Operand>& operands, const Context& context) {
  const std::string_view mnemonic = context.match.pattern->form->mnemonic;
  if (mnemonic != "tex" && mnemonic != "tld4") return;
  if (operands.size() != arity_of(context.match.operands).least + 1) return;
  const Operand& last = operands.back();
  const bool is_integer = is_signed(last.type) || kind_of(last.type) == TypeKind::unsigned_integer;
  if ((last.kind != Kind::immediate && last.kind != Kind::reg) || !is_integer) return;
  context.warnings.push_back(
      {context.operand_texts.back(), "this operand is ignored", "an offset goes in braces, and a depth is .f32", true});
  operands.pop_back();
}

}  // namespace

bool is_for_calls(std::uint32_t variable, const Context& context) {
  return context.module.variables[variable].space == Space::param && variable >= context.end_of_parameters;
}

std::optional<Mismatch> check_operands(std::vector<Operand>& operands, const Context& context) {
  const Rules rules = context.match.operands;
  drop_stray_integer(operands, context);
  if (!pad(operands, rules)) return wrong_count(operands.size(), context);
  std::size_t written = 0;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const std::string_view text = operands[i].kind == Kind::absent ? context.opcode : context.operand_texts[written++];
    if (Verdict verdict = OperandCheck(text, context).check(operands[i], rules[i])) {
      return Mismatch{std::move(*verdict), static_cast<unsigned>(2 * i + (looks_right(operands[i], rules[i]) ? 2 : 1))};
    }
  }
  return std::nullopt;
}

}  // namespace warpemu::frontend
