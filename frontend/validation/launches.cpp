// Checks a `launch` against its kernel's parameters.
#include "frontend/validation/launches.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "frontend/syntax/tokens.hpp"
#include "frontend/validation/operands.hpp"
#include "frontend/validation/quoting.hpp"

namespace warpemu::frontend {
namespace {

using enum launch_operand::Place;
using isa::Operand;
using isa::Space;
using isa::Type;
using Kind = Operand::Kind;

Operand constant(std::uint64_t value) { return {.kind = Kind::immediate, .type = Type::u64, .value = value}; }

/// The text of an element of a list or vector, so that the caret stands under it.
std::string_view element_text(std::string_view group, std::size_t index) {
  if (!group.starts_with('(') && !group.starts_with('{')) return group;
  const isa::Words elements = isa::split(group.substr(1, group.size() - 2), ",");
  return index < elements.size() ? syntax::trim_front(syntax::trim_back(elements[index])) : group;
}

class LaunchCheck {
 public:
  LaunchCheck(std::vector<Operand>& operands, const Context& context)
      : operands_(operands), context_(context), texts_(context.operand_texts.begin(), context.operand_texts.end()) {}

  Verdict run() {
    if (operands_.empty() || operands_.front().kind != Kind::list) supply(status, {.kind = Kind::list});
    if (Verdict verdict = check_status()) return verdict;
    if (context_.match.modifiers.has("wait")) return operands_.size() > 1 ? wrong_form(texts_[1]) : Verdict();

    if (operands_.size() == 1 || operands_.back().kind != Kind::list) supply(operands_.size(), {.kind = Kind::list});
    const std::size_t end = operands_.size() - 1;
    const std::size_t latest_end = context_.match.modifiers.words.empty() ? arguments : stream;
    for (std::size_t i = kernel; i < end; ++i) {
      if (i >= latest_end || operands_[i].kind == Kind::list) return wrong_form(texts_[i]);
    }
    if (end <= block) return Complaint{context_.opcode, "'launch' needs a kernel, a grid and a block", form_advice()};
    while (operands_.size() <= arguments) supply(operands_.size() - 1, constant(0));

    Verdict verdict = check_kernel();
    if (!verdict) verdict = check_shape(grid);
    if (!verdict) verdict = check_shape(block);
    if (!verdict) verdict = check_number(operands_[shared], texts_[shared]);
    if (!verdict) verdict = check_value(operands_[stream], {.type = Type::u64}, texts_[stream], context_);
    return verdict ? verdict : check_arguments();
  }

 private:
  void supply(std::size_t place, Operand operand) {
    operands_.insert(operands_.begin() + static_cast<std::ptrdiff_t>(place), std::move(operand));
    texts_.insert(texts_.begin() + static_cast<std::ptrdiff_t>(place), context_.opcode);
  }

  [[nodiscard]] std::string form_advice() const {
    return fmt::format("its form is {}", context_.match.pattern->form->syntax);
  }

  [[nodiscard]] Verdict wrong_form(std::string_view where) const {
    return Complaint{where, fmt::format("{} does not belong here in {}", quoted(where), quoted(context_.opcode)),
                     form_advice()};
  }

  Verdict check_status() {
    std::vector<Operand>& results = operands_[status].elements;
    if (results.size() > 1) return Complaint{texts_[status], "a launch has one result: its error code"};
    if (results.empty()) return {};
    return check_value(results[0], {.is_result = true, .type = Type::u32}, element_text(texts_[status], 0), context_);
  }

  [[nodiscard]] Verdict check_kernel() const {
    const std::string name = quoted(texts_[kernel]);
    if (operands_[kernel].kind != Kind::function) {
      return Complaint{texts_[kernel], name + " is not the name of a kernel", form_advice()};
    }
    if (context_.module.functions[operands_[kernel].index].is_kernel) return {};
    return Complaint{texts_[kernel], name + " is a function, which cannot be launched",
                     "declare it with '.entry', or call it"};
  }

  Verdict check_number(Operand& number, std::string_view text) const {
    if (number.kind == Kind::variable || number.kind == Kind::function) {
      return Complaint{text, quoted(text) + " is not a register or a constant", "load its value with 'ld'"};
    }
    return check_value(number, {.type = Type::u32, .takes_special = true, .ranges = {{0, 0xffffffff}}}, text, context_);
  }

  Verdict check_shape(std::size_t place) {
    Operand& shape = operands_[place];
    if (shape.kind != Kind::vector) shape = {.kind = Kind::vector, .elements = {shape}};
    const bool is_whole_register = !texts_[place].starts_with('{');  // `%ntid` has an unused fourth component.
    if (shape.elements.size() > 3 && !is_whole_register) {
      return Complaint{texts_[place],
                       fmt::format("a {} has at most three dimensions", place == grid ? "grid" : "block")};
    }
    shape.elements.resize(3, constant(1));
    for (std::size_t i = 0; i < shape.elements.size(); ++i) {
      if (Verdict verdict = check_number(shape.elements[i], element_text(texts_[place], i))) return verdict;
    }
    return {};
  }

  Verdict check_arguments() {
    const isa::Function& child = context_.module.functions[operands_[kernel].index];
    std::vector<Operand>& given = operands_[arguments].elements;
    if (given.size() != child.parameters.size()) {
      return Complaint{texts_[arguments],
                       fmt::format("{} has {} parameter{}, but the launch passes {}", quoted(child.name),
                                   child.parameters.size(), child.parameters.size() == 1 ? "" : "s", given.size()),
                       given.empty() ? "the arguments come last, in parentheses"
                                     : fmt::format("it is declared on line {}", child.position.line)};
    }
    const isa::Words texts = isa::split(texts_[arguments].substr(1, texts_[arguments].size() - 2), ",");
    for (std::size_t i = 0; i < given.size(); ++i) {
      const isa::Variable& parameter = context_.module.variables[child.parameters[i].index];
      if (Verdict verdict = check_argument(given[i], parameter, syntax::trim_front(syntax::trim_back(texts[i])))) {
        verdict->message = fmt::format("argument {} of {}, for {}: {}", i + 1, quoted(child.name),
                                       quoted(parameter.name), verdict->message);
        return verdict;
      }
    }
    return {};
  }

  Verdict check_argument(Operand& argument, const isa::Variable& parameter, std::string_view text) const {
    const bool is_array = !parameter.dimensions.empty();
    if (argument.kind == Kind::variable) {
      return check_copy(context_.module.variables[argument.index], parameter, text);
    }
    if (is_array) return Complaint{text, array_demand(parameter)};
    const Type type = kind_of(parameter.type) == isa::TypeKind::opaque ? Type::u64 : parameter.type;
    // Hardly an instruction writes a register of 8 bits, so those values live in wider ones.
    return check_value(argument, {.type = type, .wider = bits_of(type) == 8, .takes_special = bits_of(type) >= 32},
                       text, context_);
  }

  static std::string array_demand(const isa::Variable& parameter) {
    return fmt::format("it must be a .param or .local array of {} bytes", parameter.size);
  }

  static Verdict check_copy(const isa::Variable& source, const isa::Variable& parameter, std::string_view text) {
    if (!parameter.dimensions.empty()) {
      const bool suits =
          (source.space == Space::param || source.space == Space::local) && source.size == parameter.size;
      return suits ? Verdict() : Complaint{text, array_demand(parameter)};
    }
    if (source.space != Space::param || kind_of(source.type) == isa::TypeKind::opaque) {
      return Complaint{text, "it must be a register, a constant or a .param variable",
                       "put its address in a register with 'cvta', or its value with 'ld'"};
    }
    if (source.size == parameter.size && can_hold(source.type, parameter.type, false)) return {};
    return Complaint{text, fmt::format("{} is not a single .{}", quoted(source.name), name_of(parameter.type))};
  }

  std::vector<Operand>& operands_;
  const Context& context_;
  isa::Words texts_;
};

}  // namespace

Verdict check_launch(std::vector<Operand>& operands, const Context& context) {
  return LaunchCheck(operands, context).run();
}

}  // namespace warpemu::frontend
