#include "runtime/diff/locate/probes.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <utility>

#include "runtime/diff/locate/alignment.hpp"
#include "runtime/diff/locate/incidental.hpp"
#include "runtime/diff/locate/values.hpp"
#include "runtime/diff/locate/waits.hpp"

namespace warpemu::diff {
namespace {

using isa::Instruction;

std::optional<std::uint32_t> only_kernel(const isa::Module& module) {
  const auto& functions = module.functions;
  if (std::ranges::count_if(functions, &isa::Function::is_kernel) != 1) return std::nullopt;
  return std::ranges::find_if(functions, &isa::Function::is_kernel) - functions.begin();
}

}  // namespace

Survey::Survey(const isa::Module& module, bool arguments_differ)
    : module_(module), incidental_(find_incidental(module, arguments_differ)) {
  std::ranges::transform(module.functions, std::back_inserter(uses_), find_uses);
  std::ranges::transform(module.functions, std::back_inserter(waits_), find_waits);
}

bool Survey::is_comparable(std::uint32_t function, std::uint32_t reg) const {
  // The halves of a wider one are seen where they are packed or unpacked.
  return !incidental_[function][reg] && isa::bits_of(module_.functions[function].registers[reg].type) <= 64;
}

std::vector<Probe> Survey::probes_at(std::uint32_t function, std::uint32_t at) const {
  const Instruction& instruction = module_.functions[function].body[at];
  // Its results may not be read until a later wait.
  if (is_any_of(instruction, {"wgmma"})) return {};
  if (waits_[function][at]) return {};
  const isa::Space space = instruction.modifiers.space;
  // A compiler keeps these two spaces in registers where it can.
  const bool stores =
      is_any_of(instruction, {"st", "red", "atom"}) && space != isa::Space::param && space != isa::Space::local;
  std::vector<Probe> probes;
  for (std::uint32_t i = 0; const Value& value : values_of(instruction)) {
    const Uses::Result& use = uses_[function].results[at][i];
    if (is_comparable(function, value.reg) && (value.is_result ? use.is_live && !use.may_fuse : stores)) {
      probes.push_back({function, at, i});
    }
    ++i;
  }
  return probes;
}

std::optional<std::uint32_t> Survey::product_in(std::uint32_t function, std::uint32_t before, std::uint32_t reg) const {
  const std::vector<Instruction>& body = module_.functions[function].body;
  for (std::uint32_t at = before; at-- > 0;) {
    const std::vector<Value> values = values_of(body[at]);
    const auto written =
        std::ranges::find_if(values, [&](const Value& one) { return one.is_result && one.reg == reg; });
    if (written == values.end()) continue;
    if (!uses_[function].results[at][static_cast<std::size_t>(written - values.begin())].may_fuse) break;
    if (!is_relay(body[at]) || values.size() != 2) return at;
    reg = values.back().reg;
  }
  return std::nullopt;
}

std::vector<Clue> Survey::clues_at(std::uint32_t function, std::uint32_t at) const {
  const std::vector<Instruction>& body = module_.functions[function].body;
  std::vector<Clue> clues;
  const auto add = [&](std::uint32_t instruction, std::uint32_t index, const Value& value) {
    if (!value.is_result && is_comparable(function, value.reg))
      clues.push_back({{function, instruction, index}, instruction != at});
  };
  for (std::uint32_t i = 0; const Value& value : values_of(body[at])) {
    const bool sums = is_any_of(body[at], {"add", "sub"}) && !value.is_result;
    const std::optional<std::uint32_t> product = sums ? product_in(function, at, value.reg) : std::nullopt;
    if (!product) {
      add(at, i, value);
    } else if (is_product(body[*product])) {
      for (std::uint32_t k = 0; const Value& factor : values_of(body[*product])) add(*product, k++, factor);
    }
    ++i;
  }
  return clues;
}

std::array<std::vector<Probe>, 2> pair_probes(const Survey& one, const Survey& other) {
  std::map<std::string_view, std::uint32_t> others;
  for (std::uint32_t i = 0; const isa::Function& function : other.module().functions) others[function.name] = i++;
  if (const auto first = only_kernel(one.module()), second = only_kernel(other.module()); first && second) {
    others[one.module().functions[*first].name] = *second;
  }
  std::array<std::vector<Probe>, 2> paired;
  for (std::uint32_t i = 0; i < one.module().functions.size(); ++i) {
    const isa::Function& function = one.module().functions[i];
    const auto twin = others.find(function.name);
    if (twin == others.end()) continue;
    const Variant variant{other.module(), other.module().functions[twin->second]};
    for (const auto& [here, there] : align({one.module(), function}, variant)) {
      const std::vector<Probe> first = one.probes_at(i, here);
      const std::vector<Probe> second = other.probes_at(twin->second, there);
      if (first.size() != second.size()) continue;
      paired[0].insert(paired[0].end(), first.begin(), first.end());
      paired[1].insert(paired[1].end(), second.begin(), second.end());
    }
  }
  return paired;
}

}  // namespace warpemu::diff
