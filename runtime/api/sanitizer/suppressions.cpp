#include "runtime/api/sanitizer/suppressions.hpp"

#include <algorithm>
#include <sstream>
#include <string_view>

#include <fnmatch.h>

#include "emulator/observers/sanitizer/checker.hpp"
#include "runtime/api/input_file.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/sanitizer/record.hpp"
#include "runtime/api/text.hpp"

namespace warpemu::internal {
namespace {

/// A name such as `scan<int>(int*)` also stands for itself.
bool matches(const std::string& pattern, std::string_view name) {
  return pattern == name || ::fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

/// A rule that no finding could match is a slip.
void check_kind(const std::string& kind) {
  std::vector<std::string_view> known;
  for (const emulator::Check& check : emulator::all_checks()) known.push_back(check.name);
  for (const std::string_view name : emulator::finding_names) {
    if (std::ranges::count(known, name) == 0) known.push_back(name);
  }
  if (std::ranges::none_of(known, [&](std::string_view name) { return matches(kind, name); }))
    refuse_unknown("kind of finding", kind, known);
}

void add_function(std::vector<std::string>& names, const std::string& function) {
  names.push_back(function);
  const std::string bare = function.substr(0, function.find_first_of("(<"));
  names.push_back(bare.substr(bare.rfind(' ') + 1));
}

void add_place(std::vector<std::string>& names, const emulator::SourcePlace& place) {
  for (const std::string& file : {place.file, place.file.substr(place.file.rfind('/') + 1)}) {
    names.push_back(file);
    names.push_back(label({file, place.line}));
  }
}

std::vector<std::string> names_in(const Record& record) {
  std::vector<std::string> names{record.variable};
  for (const Record::Event& event : record.events) {
    add_function(names, event.kernel);
    for (const Record::Frame& frame : event.stack) {
      add_function(names, frame.function);
      add_place(names, {frame.ptx_file, frame.ptx.line});
      for (const emulator::SourcePlace& place : frame.source) add_place(names, place);
    }
  }
  return names;
}

}  // namespace

Suppressions::Suppressions(const std::string& file) {
  if (file.empty()) return;
  // Each process of a program reads it.
  std::istringstream lines(read_text_file(file, largest_text_mib, Pipes::refused));
  std::size_t number = 0;
  for (std::string raw; std::getline(lines, raw);) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = std::min(line.find(':'), line.size());
    const Rule rule{std::string(trim(line.substr(0, colon))),
                    std::string(trim(line.substr(std::min(colon + 1, line.size()))))};
    try {
      if (rule.kind.empty() || rule.pattern.empty())
        refuse("expected KIND:PATTERN, such as race:file.cu:12, not {}", quote(line));
      if (rule.kind != "version") {
        check_kind(rule.kind);
      } else if (rule.pattern != "1") {
        refuse("this warpemu reads suppressions of version 1, not {}", quote(rule.pattern));
      }
    } catch (const InputError& error) {
      refuse("{}:{}: {}", file, number, error.what());
    }
    rules_.push_back(rule);
  }
}

bool Suppressions::cover(const Record& record) const {
  const std::vector<std::string> names = names_in(record);
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return (matches(rule.kind, record.kind->check) || matches(rule.kind, record.kind->name)) &&
           std::ranges::any_of(names, [&](const std::string& name) { return matches(rule.pattern, name); });
  });
}

}  // namespace warpemu::internal
