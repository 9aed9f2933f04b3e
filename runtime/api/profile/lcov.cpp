// Which lines threads have reached, as an lcov trace file. It covers all functions of each module that has run a
// kernel.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/core.h>

#include "runtime/api/messages.hpp"
#include "runtime/api/profile/profile.hpp"

namespace warpemu::internal::profile {
namespace {

struct FileCoverage {
  struct Function {
    std::uint32_t line = 0;
    std::uint64_t threads = 0;
  };

  std::map<std::string, Function> functions;
  std::map<std::uint32_t, std::uint64_t> threads_by_line;
};

using Coverage = std::map<std::string, FileCoverage>;

/// The threads that have reached each instruction of a function, in all kernels.
using Visits = std::map<const isa::Function*, std::vector<std::uint64_t>>;

Visits visits_of(const Profile& profile) {
  Visits visits;
  for (const Kernel& kernel : profile.kernels) {
    for (const emulator::FunctionCounts& function : kernel.counts.functions) {
      std::vector<std::uint64_t>& threads = visits[function.source];
      threads.resize(function.instructions.size());
      for (std::size_t i = 0; i < threads.size(); ++i)
        threads[i] += function.instructions[i][Counter::thread_instructions];
    }
  }
  return visits;
}

/// Within a function, a line has been reached as often as its busiest instruction.
void add_function(Coverage& coverage, const isa::Module& module, const isa::Function& function,
                  std::vector<std::uint64_t> threads) {
  threads.resize(function.body.size());
  std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> lines;
  const auto note = [&](const SourcePlace& place, std::uint64_t count) {
    std::uint64_t& most = lines[{place.file, place.line}];
    most = std::max(most, count);
  };
  const auto name_at = [&](const SourcePlace& place) {
    FileCoverage::Function& entry = coverage[place.file].functions[function.name];
    entry = {place.line, entry.threads + threads.front()};
  };
  for (std::size_t index = 0; index < threads.size(); ++index) {
    const std::vector<SourcePlace> places = emulator::source_places(module, {&function, &function.body[index]});
    if (lines.empty() && !places.empty() && emulator::is_users(places.back())) name_at(places.back());
    for (const SourcePlace& place : places) {
      if (emulator::is_users(place)) note(place, threads[index]);
    }
  }
  // Tools want to open each file, and the PTX inside a program is none.
  std::error_code error;
  if (module.source_files.empty() || std::filesystem::is_regular_file(function.unit, error)) {
    name_at({function.unit, function.position.line});
    for (std::size_t index = 0; index < threads.size(); ++index) {
      note({function.unit, function.body[index].position.line}, threads[index]);
    }
  }
  for (const auto& [place, count] : lines) coverage[place.first].threads_by_line[place.second] += count;
}

std::string record_of(const std::string& file, const FileCoverage& coverage) {
  std::error_code error;
  const bool exists = std::filesystem::exists(file, error);
  std::string text = fmt::format("TN:\nSF:{}\n", printable(exists ? std::filesystem::absolute(file).string() : file));
  std::size_t reached = 0;
  for (const auto& [name, function] : coverage.functions) text += fmt::format("FN:{},{}\n", function.line, name);
  for (const auto& [name, function] : coverage.functions) {
    text += fmt::format("FNDA:{},{}\n", function.threads, name);
    reached += function.threads != 0 ? 1 : 0;
  }
  text += fmt::format("FNF:{}\nFNH:{}\n", coverage.functions.size(), std::exchange(reached, 0));
  for (const auto& [line, threads] : coverage.threads_by_line) {
    text += fmt::format("DA:{},{}\n", line, threads);
    reached += threads != 0 ? 1 : 0;
  }
  return text + fmt::format("LF:{}\nLH:{}\nend_of_record\n", coverage.threads_by_line.size(), reached);
}

}  // namespace

std::string to_lcov(const Profile& profile) {
  Visits visits = visits_of(profile);
  Coverage coverage;
  std::set<const isa::Module*> modules;
  for (const Kernel& kernel : profile.kernels) {
    const isa::Module& module = *kernel.counts.module;
    if (!modules.insert(&module).second) continue;
    for (const isa::Function& function : module.functions) {
      if (!function.body.empty()) add_function(coverage, module, function, std::move(visits[&function]));
    }
  }
  std::string text;
  for (const auto& [file, lines] : coverage) text += record_of(file, lines);
  return text;
}

}  // namespace warpemu::internal::profile
