#include "runtime/debugger/statements.hpp"

#include <algorithm>

#include "runtime/cli/text.hpp"

namespace warpemu::debugger {
namespace {

constexpr std::size_t longest_statement = 400;

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_blank = c == ' ' || c == '\t' || c == '\n' || c == '\r';
    if (!is_blank || !line.ends_with(' ')) line += is_blank ? ' ' : c;
  }
  return std::string(cli::trim(line));
}

}  // namespace

std::string Statements::text_at(const emulator::Site& site) const {
  if (site.instruction == nullptr) return "";
  const std::string_view code = source_.code();
  const auto opcode = static_cast<std::size_t>(source_.token_at(site.instruction->position).data() - code.data());
  const std::size_t mark = code.substr(0, opcode).find_last_of("@;{}:");
  const std::size_t start = mark != std::string_view::npos && code[mark] == '@' ? mark : opcode;
  const std::string_view text = code.substr(start, longest_statement);
  return on_one_line(text.substr(0, text.find(';')));
}

bool share_statement(const isa::Instruction& one, const isa::Instruction& other) {
  return one.position.line == other.position.line && one.position.column == other.position.column;
}

bool starts_statement(const emulator::Site& site) {
  return site.instruction == &site.function->body.front() || !share_statement(site.instruction[-1], *site.instruction);
}

bool ends_statement(const emulator::Site& site) {
  return site.instruction == &site.function->body.back() || !share_statement(site.instruction[1], *site.instruction);
}

bool has_compound_statements(const isa::Module& module) {
  return std::ranges::any_of(module.functions, [](const isa::Function& function) {
    return std::ranges::adjacent_find(function.body, share_statement) != function.body.end();
  });
}

Stop to_statement(Session& session, const std::function<Stop()>& step) {
  while (true) {
    Stop stop = step();
    const std::optional<Event> next = session.event_at(session.now());
    if (stop.reason != Stop::Reason::arrived || !next || starts_statement(next->site)) return stop;
  }
}

}  // namespace warpemu::debugger
