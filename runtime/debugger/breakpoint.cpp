// From what a user calls a place in the code to its instructions.
#include "runtime/debugger/breakpoint.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <set>

#include "runtime/api/cpp_names.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::debugger {
namespace {

using internal::quote;
using internal::refuse;

/// The line that an instruction has in the file in question, or 0, and the inlined call that it is in.
struct Line {
  std::uint32_t number = 0;
  std::uint32_t call = 0;
};
using LineOf = std::function<Line(const isa::Function&, const isa::Instruction&)>;

bool is_named(const std::string& path, std::string_view name) {
  return path == name || path.ends_with(fmt::format("/{}", name));
}

bool is_named(const isa::Function& function, std::string_view name) {
  return function.name == name || internal::answers_to(internal::cpp_signature(function.name), name);
}

/// By instruction, whether a branch leads there. Compilers have labels for their debugging tables too.
std::vector<bool> find_targets(const isa::Function& function) {
  std::vector<bool> is_target(function.body.size() + 1);
  const auto mark = [&](const std::vector<isa::Operand>& operands) {
    for (const isa::Operand& operand : operands) {
      if (operand.kind == isa::Operand::Kind::label) is_target[function.labels[operand.index].instruction] = true;
    }
  };
  for (const isa::Instruction& instruction : function.body) mark(instruction.operands);
  for (const isa::TargetList& list : function.target_lists) mark(list.targets);
  return is_target;
}

/// Where the code comes to the first line from `line` on that has any. A compiler may have put it in several places,
/// and mixed it with others: between two targets, only its first instruction in each inlined call counts.
std::vector<Site> sites_of_line(const isa::Module& module, std::uint64_t line, const LineOf& line_of) {
  std::vector<Site> sites;
  std::uint32_t nearest = std::numeric_limits<std::uint32_t>::max();
  for (const isa::Function& function : module.functions) {
    const std::vector<bool> is_target = find_targets(function);
    std::set<std::uint32_t> calls_seen;
    std::uint32_t previous = 0;
    for (std::size_t index = 0; index < function.body.size(); ++index) {
      if (is_target[index]) calls_seen.clear();
      const auto [own, call] = line_of(function, function.body[index]);
      if (own == 0 || std::exchange(previous, own) == own || own < line || own > nearest) continue;
      if (std::exchange(nearest, own) != own) {
        sites.clear();
        calls_seen.clear();
      }
      if (calls_seen.insert(call).second) sites.push_back({&function, &function.body[index]});
    }
  }
  return sites;
}

LineOf lines_of_file(const isa::Module& module, std::string_view file) {
  std::vector<std::string_view> known;
  for (const isa::Function& function : module.functions) {
    if (function.body.empty()) continue;
    if (std::ranges::count(known, function.unit) == 0) known.push_back(function.unit);
    if (!is_named(function.unit, file)) continue;
    return [&unit = function.unit](const isa::Function& owner, const isa::Instruction& instruction) {
      return Line{owner.unit == unit ? instruction.position.line : 0};
    };
  }
  std::vector<std::uint32_t> numbers;
  for (const auto& [number, path] : module.source_files) {
    known.push_back(path);
    if (is_named(path, file)) numbers.push_back(number);
  }
  if (numbers.empty()) internal::refuse_unknown("file", file, known);
  return [numbers](const isa::Function& owner, const isa::Instruction& instruction) {
    for (isa::SourceLine source = instruction.source;; source = owner.inlined_calls[source.inlined_at - 1]) {
      if (std::ranges::count(numbers, source.file) != 0) return Line{source.line, source.inlined_at};
      if (source.inlined_at == 0) return Line{};
    }
  };
}

std::vector<Site> sites_of_name(const isa::Module& module, std::string_view location, std::string_view owner,
                                std::string_view label_name) {
  std::vector<Site> sites;
  std::vector<std::string> known;
  bool is_known = false;
  const auto add = [&](const isa::Function& function, std::uint32_t index) {
    is_known = true;
    if (index < function.body.size()) sites.push_back({&function, &function.body[index]});
  };
  for (const isa::Function& function : module.functions) {
    if (!function.is_defined) continue;
    known.push_back(internal::readable_name(function.name));
    if (is_named(function, location)) add(function, 0);
    if (!owner.empty() && !is_named(function, owner)) continue;
    for (const isa::Label& label : function.labels) {
      known.push_back(owner.empty() ? label.name : fmt::format("{}:{}", owner, label.name));
      if (label.name == label_name) add(function, label.instruction);
    }
  }
  if (!is_known) {
    internal::refuse_unknown("function or label", location, std::vector<std::string_view>(known.begin(), known.end()));
  }
  return sites;
}

}  // namespace

std::vector<Site> find_sites(const isa::Module& module, std::string_view location) {
  const std::size_t colon = location.rfind(':');
  const std::string_view head = colon == std::string_view::npos ? "" : location.substr(0, colon);
  const std::string_view tail = location.substr(colon + 1);
  const std::optional<std::uint64_t> line = cli::to_count(tail);
  if (line == 0U) refuse("lines count from 1");
  std::vector<Site> sites = line
                                ? sites_of_line(module, *line, lines_of_file(module, head.empty() ? module.name : head))
                                : sites_of_name(module, location, head, tail);
  if (sites.empty()) refuse("there is no instruction at {} or after it", quote(location));
  return sites;
}

}  // namespace warpemu::debugger
