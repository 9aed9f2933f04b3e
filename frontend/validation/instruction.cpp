#include "frontend/validation/instruction.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "frontend/validation/needs.hpp"
#include "frontend/validation/opcode.hpp"
#include "frontend/validation/operands.hpp"
#include "frontend/validation/quoting.hpp"

namespace warpemu::frontend {
namespace {

/// The progress of a form whose operands all suit it.
constexpr unsigned past_the_operands = std::numeric_limits<unsigned>::max();

bool is_present(std::string_view name, std::span<const isa::OperandRule> rules,
                std::span<const isa::Operand> operands) {
  for (std::size_t i = 0; i < std::min(rules.size(), operands.size()); ++i) {
    if (rules[i].name == name) return operands[i].kind != isa::Operand::Kind::absent;
    if (is_present(name, rules[i].parts, operands[i].elements)) return true;
  }
  return false;
}

/// For a form that has been removed. Most went when rounding had to be spelled out.
std::string advise_on_successor(const Context& context) {
  const std::string_view mnemonic = context.match.pattern->form->mnemonic;
  const std::string rounded = fmt::format("{}.rn{}", mnemonic, context.opcode.substr(mnemonic.size()));
  if (!isa::matches_of(rounded).empty()) return "it now needs a rounding modifier: write " + quoted(rounded);
  return fmt::format("today it is written {}", context.match.pattern->page->forms.begin()->syntax);
}

/// What a message should blame for a need: the opcode, or the part of it that the need hangs on.
std::string subject_of(const isa::Need& need, const Context& context) {
  const std::string opcode = quoted(context.opcode);
  if (!need.operand.empty()) return fmt::format("{} with the operand '{}'", opcode, need.operand);
  if (need.when_generic) return opcode + " with a generic address";
  if (need.words.size() != 1) return opcode;
  const auto word = std::ranges::find_first_of(context.match.modifiers.words, need.words[0]);
  return fmt::format("'.{}' in {}", *word, opcode);
}

/// Of the needs that are not met, names the highest, so that one change of the header is enough.
Verdict check_needs(const isa::Instruction& instruction, const Context& context) {
  const isa::Header& header = context.module.header;
  const auto height = [&](const isa::Need* need) {
    const bool target_too_low = !is_met({.architecture = need->architecture, .variant = need->variant}, header);
    return std::pair(target_too_low ? need->architecture : 0, need->version);
  };
  const isa::Need* worst = nullptr;
  for (const isa::Need* need : context.match.needs) {
    if (is_met(*need, header)) continue;
    if (!need->operand.empty() && !is_present(need->operand, context.match.operands, instruction.operands)) continue;
    if (worst == nullptr || height(need) > height(worst)) worst = need;
  }
  if (worst == nullptr) return std::nullopt;
  Complaint complaint = explain_need(*worst, header, subject_of(*worst, context), context.opcode);
  if (worst->is_removal) complaint.suggestion = advise_on_successor(context);
  return complaint;
}

/// Targets before sm_20 have no f32 subnormals, so there `.ftz` holds wherever it could be written. Up to PTX 1.4,
/// conversions to and from 64 bits are exempt.
void imply_ftz(isa::Instruction& instruction, const isa::Header& header) {
  const isa::Form& form = *instruction.form;
  const isa::Modifiers& written = instruction.modifiers;
  if (header.architecture >= 20 || written.ftz || std::ranges::count(written.types, isa::Type::f32) == 0) return;
  const auto is_wide = [](isa::Type type) { return bits_of(type) == 64; };
  if (header.version <= 14 && form.mnemonic == "cvt" && std::ranges::any_of(written.types, is_wide)) return;

  std::vector<std::string_view> words = written.words;
  const auto follows_ftz = [](std::string_view word) { return word == "sat" || isa::type_named(word); };
  words.insert(std::ranges::find_if(words, follows_ftz), "ftz");
  const auto matches = isa::matches_of(fmt::format("{}.{}", form.mnemonic, fmt::join(words, ".")));
  for (const isa::Match& match : matches) {
    // A lone match may be a form of its own, as `slct.ftz` is.
    if (match.pattern->form != &form && matches.size() > 1) continue;
    isa::Instruction flushing = instruction;
    flushing.form = match.pattern->form;
    flushing.modifiers = match.modifiers;
    const isa::Form::Objection objection = flushing.form->objection;
    if (objection == nullptr || objection(flushing).empty()) instruction = std::move(flushing);
    return;
  }
}

std::optional<Mismatch> check_form(isa::Instruction& instruction, const Context& context) {
  const isa::Pattern& pattern = *context.match.pattern;
  if (pattern.form->mnemonic == "call") {
    if (auto complaint = check_call(instruction.operands, context)) return Mismatch{std::move(*complaint)};
  } else if (pattern.form->mnemonic == "launch") {
    if (auto complaint = check_launch(instruction.operands, context)) return Mismatch{std::move(*complaint)};
  } else if (!pattern.is_open) {
    if (auto mismatch = check_operands(instruction.operands, context)) return mismatch;
  }
  if (auto complaint = check_needs(instruction, context)) return Mismatch{std::move(*complaint), past_the_operands};
  instruction.form = pattern.form;
  instruction.modifiers = context.match.modifiers;
  const std::string_view objection = pattern.form->objection != nullptr ? pattern.form->objection(instruction) : "";
  if (objection.empty()) return std::nullopt;
  return Mismatch{{context.opcode, fmt::format("{}: {}", quoted(context.opcode), objection)}, past_the_operands};
}

}  // namespace

std::optional<isa::Instruction> check_instruction(WrittenInstruction written, const Surroundings& surroundings,
                                                  std::vector<Complaint>& complaints) {
  const std::span<const isa::Match> matches = isa::matches_of(written.opcode);
  std::optional<Mismatch> furthest;
  for (const isa::Match& match : matches) {
    isa::Instruction instruction;
    if (&match == &matches.back()) {
      instruction.operands = std::move(written.operands);
    } else {
      instruction.operands = written.operands;
    }
    const std::size_t earlier = complaints.size();
    auto mismatch = check_form(
        instruction, {surroundings, match, written.opcode, written.operand_texts, complaints, written.is_guarded});
    if (!mismatch) {
      imply_ftz(instruction, surroundings.module.header);
      return instruction;
    }
    complaints.resize(earlier);  // Drops the warnings of a form that was not taken.
    if (!furthest || mismatch->progress > furthest->progress) furthest = std::move(mismatch);
  }
  complaints.push_back(furthest ? std::move(furthest->complaint) : explain_opcode(written.opcode));
  return std::nullopt;
}

}  // namespace warpemu::frontend
