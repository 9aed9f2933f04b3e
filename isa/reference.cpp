#include "isa/reference.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include <fmt/core.h>

#include "isa/families/families.hpp"
#include "isa/special.hpp"
#include "isa/spelling.hpp"
#include "isa/table/table.hpp"

namespace warpemu::isa {
namespace {

constexpr std::size_t terminal_width = 100;
constexpr std::size_t markdown_width = 120;

constexpr std::string_view legend =
    "`{.x}` may be left out, `(.x|.y)` is a choice, and a name such as `.type` stands for one of the words listed for "
    "it. `d` and `p` are results. An operand is a register or a constant of the instruction's first type, unless a "
    "`where` line says otherwise. A `needs` line gives the least `.version` and `.target`; a clause with a colon "
    "applies when those modifiers or operands are written.";

constexpr std::string_view traits = R"(| In a `where` line | The operand |
|---|---|
| `u32`, `.atype` | has that type, or the one written for `.atype` |
| `wide`, `wider` | is twice as wide as the type; may be in a wider register |
| `register`, `constant` | is only that |
| `0..15`, `24..256/8`, `4 8 16` | if constant, lies in that range, in those steps, or is one of those |
| `sink` | may be `_` |
| `vector`, `x4`, `x.dim` | is a vector as long as `.v2`, `.v4` or `.v8` says; of four; of the number in `.dim` |
| `padded`, `layered` | may be padded to two or four elements; starts with a `u32` layer |
| `parts`, `fragment` | is two or four pieces in braces; is this lane's share of a matrix |
| `special`, `symbol`, `pointer` | may be a special register; may be a variable's address; has 32 or 64 bits |
| `if .word` | is there exactly when that modifier is |
)";

/// Fills lines with the words of `text`. Lines after the first are indented by `hang` more.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width, std::size_t hang = 0) {
  std::string lines;
  std::string line;
  for (const std::string_view word : split(text, " ")) {
    if (!line.empty() && line.size() + 1 + word.size() > width) {
      lines += line + '\n';
      line.clear();
    }
    line.append(line.empty() ? indent + (lines.empty() ? 0 : hang) : 1, ' ').append(word);
  }
  return lines + line + '\n';
}

/// A clause a line, after the label.
std::string clauses(std::string_view label, std::string_view text, std::size_t indent, std::size_t width) {
  std::string lines;
  for (const std::string_view clause : split(text, ";")) lines += wrap(clause, indent + label.size() + 1, width, 4);
  return lines.empty() ? lines : lines.replace(indent, label.size(), label);
}

/// Whether a form has the modifier `.name`, or the operand `name`.
bool mentions(const Form& form, std::string_view name) {
  const std::size_t operands = std::min(form.syntax.find(' '), form.syntax.size());
  const bool is_modifier = name.starts_with('.');
  const Words pieces = split(is_modifier ? form.syntax.substr(0, operands) : form.syntax.substr(operands), ".{}()|, ");
  return std::ranges::count(pieces, name.substr(is_modifier ? 1 : 0)) > 0;
}

/// The page's own `where`, and of the clauses that hold everywhere those that its forms use.
std::string where_of(const Page& page) {
  std::string where(page.where);
  for (const std::string_view clause : split(common_where, ";")) {
    const std::string_view name = clause.substr(0, clause.find_first_of(" :"));
    const bool is_used = std::ranges::any_of(page.forms, [&](const Form& form) { return mentions(form, name); });
    const bool is_overridden = where.find(fmt::format("{} =", name)) != std::string::npos;
    if (is_used && !is_overridden) where.append("; ").append(clause);
  }
  return where;
}

std::string forms_of(const Page& page, std::size_t indent, std::size_t width) {
  std::string text;
  for (const Form& form : page.forms) {
    text += std::string(indent, ' ').append(form.syntax) + '\n';
    text += clauses("where", form.where, indent + 4, width) + clauses("needs", form.needs, indent + 4, width);
  }
  return text + clauses("where", where_of(page), indent, width) + clauses("needs", page.needs, indent, width);
}

std::string terminal_page(const Family& family, const Page& page) {
  std::string text = fmt::format("{} ({})\n{}\nForms:\n{}\nExample:\n", page.name, family.title,
                                 wrap(page.help, 2, terminal_width), forms_of(page, 2, terminal_width));
  for (const std::string_view line : split(page.example, "\n")) text += fmt::format("  {}\n", line);
  return text;
}

template <class Predicate>
std::string terminal_pages(Predicate wanted) {
  std::string text;
  for (const Family* family : families::all) {
    for (const Page& page : family->pages) {
      if (wanted(page)) text += (text.empty() ? "" : "\n") + terminal_page(*family, page);
    }
  }
  return text;
}

/// Whether `name` is `prefix`, or that and further modifiers.
bool extends(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && (name.size() == prefix.size() || name[prefix.size()] == '.');
}

/// Whether some form of the page takes all the words of `opcode`, which need not be complete.
bool covers(const Page& page, std::string_view opcode) {
  const Words words = split(opcode, ".");
  return !words.empty() && std::ranges::any_of(patterns_of(words.front()), [&](const Pattern& pattern) {
    if (pattern.page != &page) return false;
    const Fit found = fit(pattern, std::span(words).subspan(1));
    return pattern.is_open ? found.missing.empty() : found.extra.empty();
  });
}

std::string name_of(const SpecialFacts& facts) {
  std::string name(facts.name);
  if (facts.count > 1) name.replace(name.find('#'), 1, fmt::format("<0..{}>", facts.count - 1));
  return facts.is_vector ? name + ".{x,y,z}" : name;
}

std::string needs_of(const SpecialFacts& facts) {
  return fmt::format("ptx {} {}", version_name(facts.version), target_name(facts.architecture));
}

std::string markdown_specials() {
  std::string text =
      "## Special registers\n\n`mov` and `cvt` read them.\n\n| Name | Type | Needs | Value |\n|---|---|---|---|\n";
  for (const SpecialFacts& facts : special_registers()) {
    text +=
        fmt::format("| `{}` | `.{}` | {} | {} |\n", name_of(facts), name_of(facts.type), needs_of(facts), facts.help);
  }
  return text;
}

std::string page_names(const Family& family, std::string_view quote) {
  std::string names;
  for (const Page& page : family.pages)
    names += fmt::format("{0}{1}{2}{1}", names.empty() ? "" : " ", quote, page.name);
  return names;
}

}  // namespace

std::string reference_index() {
  std::string text;
  for (const Family* family : families::all) {
    text += fmt::format("{}\n{}", family->title, wrap(page_names(*family, ""), 2, terminal_width));
  }
  std::string specials;
  for (const SpecialFacts& facts : special_registers()) specials += name_of(facts) + ' ';
  return text + "Special registers\n" + wrap(specials, 2, terminal_width);
}

std::optional<std::string> reference_entry(std::string_view name) {
  const std::string_view first_word = name.substr(0, name.find('.'));
  auto special = special_named(first_word);
  if (!special) special = special_named(fmt::format("%{}", first_word));
  if (special) {
    const SpecialFacts& facts = facts_of(special->special);
    return fmt::format("{} (special register, .{})\n  {}\n  needs {}\n", name_of(facts), name_of(facts.type),
                       facts.help, needs_of(facts));
  }
  std::string text = terminal_pages([&](const Page& page) { return page.name == name; });
  if (text.empty()) text = terminal_pages([&](const Page& page) { return extends(page.name, name); });
  if (text.empty()) text = terminal_pages([&](const Page& page) { return covers(page, name); });
  if (text.empty()) return std::nullopt;
  return text;
}

std::string reference_legend() {
  return wrap(fmt::format("{} `warpemu isa --markdown` explains the words of a `where` line.", legend), 0,
              terminal_width);
}

std::string version_name(unsigned version) { return fmt::format("{}.{}", version / 10, version % 10); }

std::string target_name(unsigned architecture, char variant) {
  return fmt::format("sm_{}{}", architecture, std::string_view(&variant, variant == 0 ? 0 : 1));
}

std::string_view closest_mnemonic(std::string_view name) {
  return closest(name.substr(0, name.find('.')), mnemonics());
}

std::string reference_markdown() {
  std::string text = "# The instruction set\n\n";
  text +=
      "`warpemu isa --markdown` writes this page from the instruction table. `warpemu isa NAME` shows one entry.\n\n";
  text += "| Family | Instructions |\n|---|---|\n";
  for (const Family* family : families::all)
    text += fmt::format("| {} | {} |\n", family->title, page_names(*family, "`"));
  text += fmt::format("\n## How to read a form\n\n{}\n{}\nEvery form needs:\n\n```\n{}```\n\n",
                      wrap(legend, 0, markdown_width), traits, wrap(common_needs, 0, markdown_width));
  for (const Family* family : families::all) {
    text += fmt::format("## {}\n\n", family->title);
    for (const Page& page : family->pages) {
      text += fmt::format("### {}\n\n{}\n```\n{}```\n\n```ptx\n{}\n```\n\n", page.name,
                          wrap(page.help, 0, markdown_width), forms_of(page, 0, markdown_width), page.example);
    }
  }
  return text + markdown_specials();
}

}  // namespace warpemu::isa
