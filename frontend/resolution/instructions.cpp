// From operands as written to the operands that the instruction table judges.
#include "frontend/resolution/instructions.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "frontend/resolution/emitter.hpp"
#include "frontend/resolution/indexing.hpp"
#include "frontend/resolution/launches.hpp"
#include "frontend/syntax/tokens.hpp"
#include "frontend/validation/instruction.hpp"
#include "isa/special.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::Type;
using Form = syntax::Operand::Form;
using Kind = Operand::Kind;

constexpr std::size_t special_components = 4;

std::uint64_t offset_of(const syntax::Operand& written) {
  return written.constant ? syntax::integer_of(*written.constant, written.text) : 0;
}

Operand special_operand(isa::SpecialName name) {
  const isa::SpecialFacts& facts = isa::facts_of(name.special);
  Operand scalar{.kind = Kind::special,
                 .type = facts.type,
                 .index = static_cast<std::uint32_t>(name.special),
                 .value = name.number};
  if (!facts.is_vector) return scalar;
  Operand vector{.kind = Kind::vector};
  for (; scalar.value < special_components; ++scalar.value) vector.elements.push_back(scalar);
  return vector;
}

/// Picks a vector's component, or notes a video instruction's selector.
Operand apply_suffix(Operand operand, const syntax::Operand& written) {
  const Text word = written.suffix.substr(1);
  if (operand.kind == Kind::vector) {
    const std::size_t component =
        word.size() == 1 ? std::min(Text("xyzw").find(word), Text("rgba").find(word)) : Text::npos;
    if (component < operand.elements.size()) return operand.elements[component];
    refuse(written.suffix, fmt::format("'{}' has no component '{}'", written.name, written.suffix),
           operand.elements.size() == 2 ? "it has .x and .y" : "it has .x, .y, .z and .w");
  }
  const bool is_selector = word.size() > 1 && word.size() < operand.selector.size() && syntax::is_digit(word[1]);
  if (operand.kind != Kind::reg || !is_selector) {
    refuse(written.suffix, fmt::format("'{}' is not a vector, so it has no '{}'", written.name, written.suffix));
  }
  std::ranges::copy(word, operand.selector.begin());
  return operand;
}

class InstructionResolver {
 public:
  InstructionResolver(ModuleContext& context, Labels& labels, DeviceRuntime& runtime,
                      const syntax::Instruction& written, isa::SourceLine source)
      : context_(context),
        labels_(labels),
        runtime_(runtime),
        written_(written),
        mnemonic_(syntax::first_token(written.opcode)),
        emitter_(context, written.opcode, source) {}

  void run() {
    const auto guard = written_.guard ? std::optional(resolve_guard(*written_.guard)) : std::nullopt;
    WrittenInstruction instruction{.opcode = written_.opcode, .is_guarded = guard.has_value()};
    instruction.operands.reserve(written_.operands.size());
    instruction.operand_texts.reserve(written_.operands.size());
    for (const syntax::Operand& operand : written_.operands) {
      instruction.operands.push_back(resolve_outermost(operand));
      instruction.operand_texts.push_back(operand.text);
    }
    if (mnemonic_ == "call") pay_for_targets(instruction.operands);
    std::vector<Complaint> complaints;
    auto checked = check_instruction(std::move(instruction), context_.surroundings(), complaints);
    for (const Complaint& complaint : complaints) context_.reporter.add(complaint);
    if (!checked) return;
    checked->guard = guard;
    if (!indexes_.empty()) apply_indexes(*checked);
    if (mnemonic_ == "launch") {
      expand_launch(context_, labels_, runtime_, emitter_, *checked);
    } else {
      emitter_.add(std::move(*checked));
    }
  }

 private:
  isa::Guard resolve_guard(const syntax::Operand& written) {
    Operand predicate = resolve(written);
    if (predicate.type != Type::pred || written.sign == "-" || !written.suffix.empty()) {
      refuse(written.text, fmt::format("the guard '{}' is not a predicate", written.text),
             "declare one with '.reg .pred', and set it with 'setp'");
    }
    const bool negated = std::exchange(predicate.negated, false);
    if (predicate.kind == Kind::special)
      predicate = emitter_.compute("mov.pred", Type::pred, {predicate}, written.text);
    return {predicate.index, negated};
  }

  /// Two kinds of name are told by their place: a branch's label, and a table of the functions that a call may reach.
  Operand resolve_outermost(const syntax::Operand& written) {
    const bool is_plain_name = written.text == written.name;
    if (mnemonic_ == "bra" && is_plain_name && written_.operands.size() == 1) {
      return labels_.refer(std::string(written.name), written.text);
    }
    Operand operand = resolve(written);
    const bool is_first = &written == &written_.operands.front();
    if (mnemonic_ == "call" && operand.kind == Kind::variable && !is_first && &written == &written_.operands.back()) {
      return targets_in(context_.module.variables[operand.index], written.text);
    }
    if (is_first && written.form == Form::name && written.constant) {
      refuse(written.text, "the first operand cannot have an offset", "an address is written in brackets: [a+4]");
    }
    return operand;
  }

  void pay_for_targets(std::span<const Operand> operands) {
    if (operands.empty() || operands.back().kind != Kind::targets) return;
    std::uint64_t checks = 1;
    for (const Operand& operand : operands) checks += operand.elements.size();
    const isa::TargetList& list = context_.function().target_lists[operands.back().index];
    context_.call_checks.spend(checks * list.targets.size(), written_.operands.back().text);
  }

  Operand targets_in(const isa::Variable& table, Text where) {
    isa::TargetList list{table.name};
    for (const isa::Relocation& relocation : table.relocations) list.targets.push_back(relocation.target);
    if (table.dimensions.empty() || list.targets.empty() ||
        std::ranges::count(list.targets, Kind::variable, &Operand::kind) > 0) {
      refuse(where, fmt::format("'{}' is not an array initialised with the names of functions", table.name));
    }
    std::vector<isa::TargetList>& lists = context_.function().target_lists;
    lists.push_back(std::move(list));
    return {.kind = Kind::targets, .index = static_cast<std::uint32_t>(lists.size() - 1)};
  }

  Operand resolve(const syntax::Operand& written) {
    switch (written.form) {
      case Form::name: return resolve_name(written);
      case Form::sink: return {.kind = Kind::sink};
      case Form::constant: return immediate(written.constant.value());
      case Form::element: return resolve_element(written);
      case Form::address: return resolve_address(written);
      case Form::vector: return resolve_group(Kind::vector, written.elements);
      case Form::list: return resolve_group(Kind::list, written.elements);
      case Form::pair: return resolve_group(Kind::pair, written.elements);
    }
    return {};
  }

  Operand resolve_group(Kind kind, std::span<const syntax::Operand> elements) {
    Operand group{.kind = kind};
    group.elements.reserve(elements.size());
    for (const syntax::Operand& element : elements) group.elements.push_back(resolve(element));
    return group;
  }

  [[nodiscard]] std::string advice_on_undeclared(Text name) const {
    if (name.starts_with('%')) name.remove_prefix(1);
    for (const auto& [cuda, ptx] :
         {std::pair{"threadIdx", "%tid"}, {"blockIdx", "%ctaid"}, {"blockDim", "%ntid"}, {"gridDim", "%nctaid"}}) {
      if (name == cuda) return fmt::format("in PTX it is '{}'", ptx);
    }
    if (mnemonic_ == "launch") return "a kernel must be declared before it is launched: '.entry name(parameters);'";
    return mnemonic_ == "call" ? "a function must be declared before it is called" : "";
  }

  Operand look_up(Text name) {
    const auto symbol = context_.scopes.find(name);
    if (!symbol) {
      if (const auto special = isa::special_named(name)) return special_operand(*special);
      context_.refuse_undeclared(name, advice_on_undeclared(name));
    }
    if (symbol->kind == Kind::label) {
      refuse(name, fmt::format("the label '{}' can only be used by 'bra' and '.branchtargets'", name));
    }
    return operand_for(*symbol,
                       symbol->kind == Kind::reg ? context_.function().registers[symbol->index].type : Type::none);
  }

  Operand resolve_name(const syntax::Operand& written) {
    Operand operand = look_up(written.name);
    if (!written.suffix.empty()) operand = apply_suffix(std::move(operand), written);
    if (!written.sign.empty()) {
      if ((written.sign == "!") != (operand.type == Type::pred)) {
        refuse(written.sign,
               written.sign == "!" ? "only a predicate can be negated with '!'" : "a predicate is negated with '!'");
      }
      operand.negated = true;
    }
    return written.constant ? add_offset(std::move(operand), written) : operand;
  }

  Operand add_offset(Operand operand, const syntax::Operand& written) {
    const std::uint64_t offset = offset_of(written);
    if (operand.kind == Kind::variable) {
      operand.value = offset;
      return operand;
    }
    const bool is_register = operand.kind == Kind::reg || operand.kind == Kind::special;
    const Type type = operand.type;
    if (!is_register || isa::is_float(type) || type == Type::pred) {
      refuse(written.text, "an offset can only be added to a variable or an integer register");
    }
    const unsigned bits = isa::bits_of(type);
    if (operand.kind == Kind::special)
      operand = emitter_.compute(fmt::format("mov.u{}", bits), type, {operand}, written.text);
    return emitter_.compute(fmt::format("add.u{}", bits), type, {operand, immediate({Type::s64, offset})},
                            written.text);
  }

  Operand resolve_address(const syntax::Operand& written) {
    const syntax::Operand& base = written.elements.front();
    Operand address = resolve_group(Kind::address, std::span(written.elements).subspan(1));
    const std::uint64_t offset = offset_of(base);
    const bool has_name = base.form == Form::name;
    address.elements.insert(address.elements.begin(), has_name ? look_up(base.name) : immediate(base.constant.value()));
    address.value = has_name ? offset : 0;
    return address;
  }

  /// Gives `a[3]` for `a[i + 3]`, so that the same rules judge both. `apply_indexes` then adds `i`.
  Operand resolve_element(const syntax::Operand& written) {
    Operand element = look_up(written.name);
    if (element.kind != Kind::variable || context_.module.variables[element.index].dimensions.empty()) {
      refuse(written.name, fmt::format("'{}' is not an array", written.name), "an address is written [base+offset]");
    }
    const isa::Variable& array = context_.module.variables[element.index];
    if (array.vector > 1) {
      context_.reporter.warn(written.text, "as in ptxas, this index counts scalars, and not the array's vectors",
                             "write an offset in bytes: [a+8]");
    }
    const syntax::Operand& index = written.elements.front();
    element.value = offset_of(index) * stride_of(array);
    if (index.form == Form::constant) return element;

    Operand value = look_up(index.name);
    if (value.type == Type::none || value.type == Type::pred || isa::is_float(value.type)) {
      refuse(index.name, "an index must be a constant or an integer register");
    }
    indexes_[&written] = {std::move(value), written.text};
    return element;
  }

  void apply_indexes(isa::Instruction& checked) {
    auto written = written_.operands.begin();
    for (Operand& operand : checked.operands) {
      if (operand.kind == Kind::absent) continue;
      if (const auto index = indexes_.find(&*written++); index != indexes_.end()) {
        apply_index(context_, emitter_, operand, index->second, checked.modifiers.space);
      }
    }
  }

  ModuleContext& context_;
  Labels& labels_;
  DeviceRuntime& runtime_;
  const syntax::Instruction& written_;
  Text mnemonic_;
  Emitter emitter_;
  std::map<const syntax::Operand*, Index> indexes_;
};

}  // namespace

void add_instruction(ModuleContext& context, Labels& labels, DeviceRuntime& runtime,
                     const syntax::Instruction& instruction, isa::SourceLine source) {
  InstructionResolver(context, labels, runtime, instruction, source).run();
}

}  // namespace warpemu::frontend
