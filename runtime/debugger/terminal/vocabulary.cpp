#include "runtime/debugger/terminal/vocabulary.hpp"

#include <algorithm>
#include <filesystem>

#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/columns.hpp"
#include "runtime/debugger/expressions/syntax.hpp"
#include "runtime/debugger/terminal/values.hpp"

namespace warpemu::debugger {
namespace {

using cli::quote;
using cli::refuse;
using Takes = Verb::Takes;

constexpr std::string_view glossary = R"(
LOCATION   a line, FILE:LINE, a label, a function, or FUNCTION:LABEL
SCOPE      warp, block, grid or all
PLACE      a register, y, y[3], y[10:20], f32[%rd1], shared.u32[%r2], or PLACE@COUNT
EXPRESSION places, numbers, &y[3], %tid.x and its kin, with C's operators
CONDITION  an expression; it must hold in one of the lanes
FORMAT     x, d, u, f or t (binary)

Any start of a name will do, Tab completes, and an empty line repeats a move.)";

struct Chapter {
  std::string_view title;
  std::vector<Verb> verbs;
};

void help(Terminal& terminal, std::string_view arguments);

const std::vector<Chapter>& chapters() {
  static const std::vector<Chapter> all = {
      {"Moving", moving_verbs()},
      {"Stopping", breaking_verbs()},
      {"Who is where", focusing_verbs()},
      {"Values and code", inspecting_verbs()},
      {"The debugger",
       {{"help", "h", "[COMMAND]", "List the commands, or explain one.", Takes::command, help},
        {"echo", "", "TEXT", "Print a line.", Takes::text, [](Terminal&, std::string_view text) { say("{}", text); }},
        {"quit", "q exit", "", "Leave.", Takes::nothing,
         [](Terminal& terminal, std::string_view) { terminal.has_quit = true; }}}},
  };
  return all;
}

/// A word that can come next. It has no verb if a further one must follow.
struct Word {
  std::string_view text;
  const Verb* verb = nullptr;
};

/// The first words of all names, or those that follow `family`, such as `info`.
std::vector<Word> words_after(std::string_view family) {
  std::vector<Word> words;
  for (const Chapter& chapter : chapters()) {
    for (const Verb& verb : chapter.verbs) {
      const cli::Cut name = cli::cut(verb.name, ' ');
      if (!family.empty() && name.head != family) continue;
      const Word word = !family.empty() ? Word{name.tail, &verb} : Word{name.head, name.found ? nullptr : &verb};
      if (std::ranges::count(words, word.text, &Word::text) == 0) words.push_back(word);
    }
  }
  return words;
}

std::vector<std::string_view> texts_of(const std::vector<Word>& words) {
  std::vector<std::string_view> texts;
  for (const Word& word : words) texts.push_back(word.text);
  return texts;
}

/// As in `print/x`, a format needs no space before it. cuda-gdb's `cuda lane` and `info cuda lanes` work too.
Word take_name(std::string_view& line, std::string_view family) {
  if (line.starts_with("cuda ")) take_word(line);
  const std::string_view typed = line.substr(0, line.find_first_of(" \t/%", 1));
  line = cli::trim(line.substr(typed.size()));
  std::vector<Word> words = words_after(family);
  const std::vector<std::string_view> all = texts_of(words);
  if (typed.empty()) refuse("{} must be followed by one of {}", quote(family), cli::list_names(all));
  for (const Word& word : words) {
    if (word.text == typed) return word;
    if (word.verb != nullptr && std::ranges::count(cli::split(word.verb->aliases, ' '), typed) != 0) return word;
  }
  std::erase_if(words, [&](const Word& word) { return !word.text.starts_with(typed); });
  if (words.size() == 1) return words.front();
  if (words.size() > 1) refuse("{} could be {}", quote(typed), cli::list_names(texts_of(words)));
  if (!family.empty()) cli::refuse_unknown(fmt::format("word after {}:", quote(family)), typed, all);
  refuse("unknown command {}; {}", quote(typed), cli::did_you_mean(typed, all).value_or("'help' lists them"));
}

std::vector<std::string> help_row(const Verb& verb) {
  const bool is_family = verb.name.find(' ') != std::string_view::npos;
  const std::string_view alias = is_family ? "" : cli::cut(verb.aliases, ' ').head;
  return {fmt::format("  {}{}{} {}", verb.name, alias.empty() ? "" : ", ", alias, verb.syntax), std::string(verb.help)};
}

void help(Terminal& /*terminal*/, std::string_view arguments) {
  cli::Rows rows;
  if (arguments.empty()) {
    for (const Chapter& chapter : chapters()) {
      rows.push_back({fmt::format("{}:", chapter.title), ""});
      for (const Verb& verb : chapter.verbs) rows.push_back(help_row(verb));
    }
    return say("{}{}", cli::in_columns(rows), glossary);
  }
  Word word = take_name(arguments, "");
  if (word.verb == nullptr && !arguments.empty()) word = take_name(arguments, word.text);
  for (const Word& each : word.verb != nullptr ? std::vector{word} : words_after(word.text)) {
    rows.push_back(help_row(*each.verb));
  }
  cli::console::print(cli::in_columns(rows));
  for (std::string_view line : cli::split(glossary, '\n')) {
    const std::string_view term = cli::cut(line, ' ').head;
    if (word.verb != nullptr && !term.empty() && word.verb->syntax.find(term) != term.npos) say("{}", line);
  }
}

std::vector<std::string> locations(const isa::Module& module) {
  std::vector<std::string> names;
  const auto add_file = [&](const std::string& path) {
    names.push_back(std::filesystem::path(path).filename().string() + ':');
  };
  for (const isa::Function& function : module.functions) {
    if (function.body.empty()) continue;
    names.push_back(internal::readable_name(function.name));
    add_file(function.unit);
    for (const isa::Label& label : function.labels) names.push_back(label.name);
  }
  for (const auto& [number, path] : module.source_files) add_file(path);
  return names;
}

std::vector<std::string> value_names(const Terminal& terminal) {
  std::vector<std::string> names(special_names.begin(), special_names.end());
  for (const isa::Register& reg : terminal.site().function->registers) names.push_back(reg.name);
  for (const Symbol& symbol : terminal.symbols()) names.push_back(short_name(symbol));
  return names;
}

std::vector<std::string> complete_or_throw(const Terminal& terminal, std::string_view start) {
  const auto names_after = [](std::string_view family) {
    const std::vector<std::string_view> texts = texts_of(words_after(family));
    return std::vector<std::string>(texts.begin(), texts.end());
  };
  if (start.empty()) return names_after("");
  Word word = take_name(start, "");
  if (word.verb == nullptr && start.empty()) return names_after(word.text);
  if (word.verb == nullptr) word = take_name(start, word.text);
  switch (word.verb->takes) {
    case Takes::scope: return {"warp", "block", "grid", "all"};
    case Takes::language: return {"ptx", "cuda"};
    case Takes::command: return complete_or_throw(terminal, start);
    case Takes::location: return start.empty() ? locations(terminal.session.module()) : value_names(terminal);
    case Takes::expression: return value_names(terminal);
    default: return {};
  }
}

}  // namespace

const Verb& take_verb(std::string_view& line) {
  const Word first = take_name(line, "");
  return first.verb != nullptr ? *first.verb : *take_name(line, first.text).verb;
}

std::vector<std::string> complete(const Terminal& terminal, std::string_view start) {
  try {
    return complete_or_throw(terminal, cli::trim(start));
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace warpemu::debugger
