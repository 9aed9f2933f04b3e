// Recognises the common slips behind a syntax error, and says how to mend them.
#include "frontend/syntax/explanation.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include <fmt/core.h>

#include "frontend/source/decoding.hpp"
#include "frontend/source/reporter.hpp"
#include "frontend/syntax/tokens.hpp"

namespace warpemu::frontend::syntax {
namespace {

// clang-format off
constexpr auto directives = std::to_array<Text>({
    ".version", ".target", ".address_size", ".visible", ".extern", ".weak", ".common", ".entry", ".func", ".reg",
    ".param", ".global", ".shared", ".const", ".local", ".align", ".pragma", ".alias", ".file", ".loc", ".section",
    ".branchtargets", ".calltargets", ".callprototype",
});
// clang-format on

/// Characters that word processors, web pages and terminals put into copied text.
struct Lookalike {
  std::u32string_view characters;
  Text advice;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {U"\u201c\u201d\u201e\u2018\u2019", "use straight quotes: \""},
    {U"\u2212\u2010\u2011\u2013\u2014", "use the ASCII minus sign: -"},
    {U"\u00a0\u2002\u2003\u2009\u202f\u3000", "it looks like a space; replace it with a plain one"},
    {U"\u200b\u200c\u200d\u2060\u00ad\ufeff", "it is invisible; delete it"},
    {U"\uff1b\u037e", "use the ASCII semicolon: ;"},
    {U"\x1b", "it starts a terminal's colour code; save the text without colours"},
    {U"\uff0c", "use the ASCII comma: ,"},
});

/// What stands on either side of a mismatch.
struct Surroundings {
  Surroundings(Text code, const Mismatch& mismatch)
      : before(trim_back(Text(code.begin(), mismatch.where))),
        after(trim_front(Text(mismatch.where, code.end()))),
        found(first_token(after)) {}

  [[nodiscard]] bool is_at_line_break() const { return std::find(before.end(), after.begin(), '\n') != after.begin(); }
  [[nodiscard]] Text end_of_before() const { return before.substr(before.size()); }

  Text before;
  Text after;
  Text found;
};

bool is_foreign(char byte) { return is_control(byte) || static_cast<unsigned char>(byte) >= 0x80; }

Complaint explain_character(Text text) {
  const char32_t character = first_character(text);
  const auto* lookalike = std::ranges::find_if(
      lookalikes, [&](const Lookalike& group) { return group.characters.find(character) != Text::npos; });
  return {text.substr(0, 1), fmt::format("the character U+{:04X} is not part of PTX", std::uint32_t{character}),
          std::string(lookalike != lookalikes.end() ? lookalike->advice : "outside comments, PTX is plain ASCII")};
}

Complaint explain_hash(Text text) {
  const Text word = first_token(text.substr(1));
  constexpr auto preprocessor_words = std::to_array<Text>({"include", "define", "if", "ifdef", "ifndef", "pragma"});
  if (std::ranges::count(preprocessor_words, word) > 0) {
    return {text.substr(0, word.size() + 1), fmt::format("'#{}' needs a preprocessor", word),
            "run the file through 'cpp' first"};
  }
  return {text.substr(0, 1), "unexpected '#'", "a comment starts with //"};
}

Complaint explain_directive(Text word) {
  if (word == ".branchtargets" || word == ".calltargets" || word == ".callprototype") {
    return {word, fmt::format("'{}' needs a label", word), fmt::format("write 'name: {} ...'", word)};
  }
  if (word == ".align" || word == ".attribute" || isa::type_named(word.substr(1))) {
    return {word, "a declaration needs a state space", "start it with .reg, .shared, .global or another space"};
  }
  return {word, fmt::format("unknown directive '{}'", word), did_you_mean(word, directives)};
}

std::string advice_for(const Surroundings& at, Text expected) {
  const char found = at.found.front();
  const bool starts_operand = is_name_part(found) || found == '%' || found == '[' || found == '{';
  const bool is_instruction = !at.before.starts_with('.');
  if (expected == "a constant offset" && starts_operand) {
    return "only a constant can be added here; compute the sum into a register first";
  }
  if (expected == "a statement" && found == ';')
    return "remove it; PTX has no empty statement, and comments start with //";
  if (found == '-' && is_instruction && (expected == "']'" || expected == "';'")) {
    return "a negative offset is written '+-', as in [%rd1+-4]";
  }
  if (found == '=' && is_instruction) return "an instruction is written 'opcode result, operand, ...;'";
  if (starts_operand && (expected == "';'" || expected.starts_with("','"))) return "is a ',' missing before it?";
  if (expected == "a type") return "a type starts with a dot, as in '.reg .u32 x'";
  return found == '.' && std::ranges::count(directives, at.found) == 0 ? did_you_mean(at.found, directives) : "";
}

}  // namespace

bool lacks_semicolon(Text code, const Mismatch& mismatch) {
  return mismatch.expected == "';'" && Surroundings(code, mismatch).is_at_line_break();
}

Complaint explain(Text code, const Mismatch& mismatch) {
  const Surroundings at(code, mismatch);
  if (at.after.starts_with("/*")) return {at.after.substr(0, 2), "this comment is never closed", "end it with */"};
  if (lacks_semicolon(code, mismatch)) return {at.end_of_before(), "expected ';' at the end of the statement"};
  if (at.after.empty()) {
    return {at.end_of_before(), fmt::format("expected {}, but the file ends here", mismatch.expected),
            "was the file cut short?"};
  }
  if (is_foreign(at.after.front())) return explain_character(at.after);
  if (at.found == "#") return explain_hash(at.after);
  if (at.before.empty() && at.found.size() > 1 && at.found.starts_with('.')) return explain_directive(at.found);
  return {at.found, fmt::format("expected {}, found '{}'", mismatch.expected, at.found),
          advice_for(at, mismatch.expected)};
}

}  // namespace warpemu::frontend::syntax
