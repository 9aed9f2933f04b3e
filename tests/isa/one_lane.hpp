// Runs one instruction of the table on one lane.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/module.hpp"
#include "isa/table/table.hpp"

namespace warpemu::isa {

using Values = std::vector<std::uint64_t>;

class OneLane {
 public:
  /// `statement` is an opcode and operands such as `d.h1, -a, b`, of which only the shapes matter.
  explicit OneLane(std::string_view statement) {
    Words words = split(statement, " ,");
    for (const std::string_view text : std::span(words).subspan(1)) instruction_.operands.push_back(operand(text));
    const auto matches = matches_of(words[0]);
    const auto match =
        std::ranges::find_if(matches, [&](const Match& each) { return each.operands.size() == words.size() - 1; });
    if (match == matches.end()) throw std::invalid_argument("no form fits " + std::string(statement));
    instruction_.form = match->pattern->form;
    instruction_.modifiers = match->modifiers;
    const OperandRule& result = match->operands[0];
    result_bits_ = bits_of(result.parts.empty() ? result.type : result.parts[0].type);
    computation_ = instruction_.form->select(instruction_);
  }

  /// The first result, and the predicate or carry flag that may follow it.
  [[nodiscard]] std::array<std::uint64_t, 2> results(const Values& sources) const {
    std::vector<Row> rows;
    for (const std::uint64_t source : sources) rows.push_back({source});
    std::array<Row, 2> results{};
    computation_.function({rows.data(), results.data(), 1, &instruction_.modifiers, computation_.detail});
    return {results[0][0] & ~std::uint64_t{0} >> (64 - result_bits_), results[1][0]};
  }

  std::uint64_t operator()(const Values& sources) const { return results(sources)[0]; }

 private:
  static Operand operand(std::string_view text) {
    Operand operand{.kind = text.find('|') == std::string_view::npos ? Operand::Kind::reg : Operand::Kind::pair,
                    .negated = text.starts_with('-')};
    if (const auto dot = text.find('.'); dot != std::string_view::npos)
      text.substr(dot + 1).copy(operand.selector.data(), 5);
    return operand;
  }

  Instruction instruction_;
  Computation computation_;
  unsigned result_bits_;
};

}  // namespace warpemu::isa
