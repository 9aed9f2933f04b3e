#include "emulator/observers/sanitizer/values/report.hpp"

#include <array>
#include <bit>
#include <string>

#include <fmt/core.h>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {
namespace {

constexpr FindingKind uninitialised{"uninitialised", "uninitialised",
                                    "Write the memory or variable before it is read: a GPU clears nothing."};
constexpr FindingKind inactive_lane{
    "uninitialised", "inactive-lane",
    "Have every lane that is read take part in the shuffle, or drop what comes from those that do not."};

/// By `Use`.
constexpr std::array uses{"a branch", "an address", "what is stored to global memory", "what is printed"};

struct Source {
  std::string variable;
  std::string what;
};

Source shared_source(const Launch& launch, std::uint64_t address) {
  for (const auto& [variable, start] : launch.executable->program.variables) {
    const bool is_dynamic = variable->linkage == isa::Linkage::external;
    if (variable->space != isa::Space::shared || address < start ||
        (!is_dynamic && address - start >= variable->size)) {
      continue;
    }
    const std::string name = plain_variable_name(variable->name);
    return {name, fmt::format("read at offset {} of shared variable '{}'", address - start, name)};
  }
  return {"", "read from shared memory"};
}

Source source_of(const WarpEvent& where, const Origin& origin) {
  switch (origin.kind) {
    case Origin::Kind::global: return {"", "read " + where.context.memory->describe(origin.detail, 1)};
    case Origin::Kind::shared: return shared_source(where.launch, origin.detail);
    case Origin::Kind::local: return {"", "read from local memory"};
    case Origin::Kind::inactive_lane: return {"", fmt::format("shuffled from inactive lane {}", origin.detail)};
    case Origin::Kind::unwritten_register: break;
  }
  const std::vector<isa::Register>& registers = origin.site.function->registers;
  if (origin.detail >= registers.size()) return {"", "a parameter or result that was never written"};
  return {registers[origin.detail].name, fmt::format("register {} was never written", registers[origin.detail].name)};
}

}  // namespace

void report_use(Findings& findings, const WarpEvent& where, LaneMask lanes, Use use, const Origin& origin) {
  const bool is_shuffled = origin.kind == Origin::Kind::inactive_lane;
  const auto describe = [&] {
    const char* value = is_shuffled ? "a value shuffled from an inactive lane" : "an uninitialised value";
    const Source source = source_of(where, origin);
    const Evidence used = evidence_of(where, first_lane(lanes), "used");
    return Finding{.message = fmt::format("{} decides {}", value, uses[static_cast<std::size_t>(use)]),
                   .variable = source.variable,
                   .evidence = {used, {.what = source.what, .module = used.module, .stack = {origin.site}}}};
  };
  findings.report(is_shuffled ? inactive_lane : uninitialised, {where.site.instruction}, describe,
                  static_cast<std::uint64_t>(std::popcount(lanes)));
}

}  // namespace warpemu::emulator
