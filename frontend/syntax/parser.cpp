// Decides how much of the code to give up after a syntax error.
#include "frontend/syntax/parser.hpp"

#include <algorithm>
#include <array>

#include "frontend/syntax/explanation.hpp"
#include "frontend/syntax/grammar.hpp"
#include "frontend/syntax/tokens.hpp"

namespace warpemu::frontend::syntax {
namespace {

/// These end with their line, not with a semicolon.
constexpr auto line_directives =
    std::to_array<Text>({".version", ".target", ".address_size", ".file", ".loc", ".b8", ".b16", ".b32", ".b64"});

/// The end of the faulty statement that `code` starts with: its semicolon, the end of the body that it has, or the end
/// of the block that it is in.
const char* end_of_statement(Text code, const char* fault) {
  std::size_t depth = 0;
  bool has_body = false;
  char previous = 0;
  for (const char* next = code.begin(); next != code.end(); ++next) {
    if (*next == '{') {
      // An initialiser follows `=`, and a vector follows an opcode.
      if (depth++ == 0) has_body = code.starts_with('.') && previous != '=';
    } else if (*next == '}') {
      if (depth == 0) return next;
      if (--depth == 0 && has_body) return next + 1;
    } else if (*next == ';' && next >= fault && !has_body) {
      return next + 1;
    }
    if (!is_blank(*next)) previous = *next;
  }
  return code.end();
}

const char* where_to_resume(Text code, const Mismatch& mismatch) {
  const Text rest = trim_front(Text(mismatch.where, code.end()));
  if (lacks_semicolon(code, mismatch)) return rest.begin();
  if (code.starts_with(';')) return code.begin() + 1;

  const bool is_stray_text = rest.begin() == code.begin() && !code.starts_with('.');
  if (is_stray_text || std::ranges::count(line_directives, first_token(code)) > 0) {
    return std::ranges::find(code, '\n');
  }
  return end_of_statement(code, mismatch.where);
}

}  // namespace

std::optional<Statement> Parser::next() {
  rest_ = trim_front(rest_);
  if (rest_.empty()) return std::nullopt;
  try {
    Statement statement = parse_statement(rest_);
    rest_.remove_prefix(statement.text.size());
    return statement;
  } catch (const Mismatch& mismatch) {
    reporter_.add(explain(rest_, mismatch));
    return take_unreadable(where_to_resume(rest_, mismatch));
  } catch (const Refusal& refusal) {
    reporter_.add(refusal.complaint);
    return take_unreadable(where_to_resume(rest_, Mismatch(refusal.complaint.where.data(), "")));
  }
}

Statement Parser::take_unreadable(const char* end) {
  const Text skipped(rest_.begin(), std::max(end, rest_.begin() + 1));
  rest_.remove_prefix(skipped.size());
  return {skipped, Unreadable{}};
}

}  // namespace warpemu::frontend::syntax
