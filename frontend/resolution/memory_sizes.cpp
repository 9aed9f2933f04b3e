// Adds up the memory that a module and each of its kernels declare.
#include "frontend/resolution/memory_sizes.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include <fmt/core.h>

namespace warpemu::frontend {
namespace {

using isa::Space;
using Kind = isa::Operand::Kind;
using Indexes = std::set<std::uint32_t>;

constexpr std::uint64_t classic_parameter_bytes = 4352;
constexpr std::uint64_t max_constant_bytes = std::uint64_t{64} << 10;
constexpr std::uint64_t portable_shared_bytes = std::uint64_t{48} << 10;

/// Following every kernel's calls can take the square of a module's size. The kernels that this many steps do not
/// reach are left to the check at their launch.
constexpr std::uint64_t max_call_graph_steps = std::uint64_t{1} << 22;

/// Stays far above every limit instead of wrapping.
std::uint64_t end_after(std::uint64_t offset, const isa::Variable& variable) {
  return std::min(start_after(offset, variable) + variable.size, std::uint64_t{1} << 62);
}

struct Layout {
  std::uint64_t size = 0;
  std::optional<std::uint32_t> first_past_limit;
};

Layout lay_out(const isa::Module& module, const Indexes& variables, std::uint64_t limit) {
  Layout layout;
  for (const std::uint32_t index : variables) {
    layout.size = end_after(layout.size, module.variables[index]);
    if (layout.size > limit && !layout.first_past_limit) layout.first_past_limit = index;
  }
  return layout;
}

Indexes defined_in(const isa::Module& module, Space space) {
  Indexes variables;
  for (std::uint32_t i = 0; i < module.variables.size(); ++i) {
    const isa::Variable& variable = module.variables[i];
    if (variable.space == space && variable.linkage != isa::Linkage::external) variables.insert(variables.end(), i);
  }
  return variables;
}

/// The static shared variables that a function declares or names, and the functions that it names.
struct Uses {
  Indexes variables;
  Indexes functions;

  void add(std::span<const isa::Operand> operands, const Indexes& shared) {
    for (const isa::Operand& operand : operands) {
      if (operand.kind == Kind::variable && shared.contains(operand.index)) variables.insert(operand.index);
      if (operand.kind == Kind::function) functions.insert(operand.index);
      add(operand.elements, shared);
    }
  }
};

std::vector<Uses> find_uses(const isa::Module& module, const Indexes& shared) {
  std::vector<Uses> uses(module.functions.size());
  for (const std::uint32_t index : shared) {
    if (const auto owner = module.variables[index].owner) uses[*owner].variables.insert(index);
  }
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const isa::Function& function = module.functions[i];
    for (const isa::Instruction& instruction : function.body) uses[i].add(instruction.operands, shared);
    for (const isa::TargetList& list : function.target_lists) uses[i].add(list.targets, shared);
    if (function.alias_of) uses[i].functions.insert(*function.alias_of);
    // A kernel that is named is launched, and has shared memory of its own.
    std::erase_if(uses[i].functions, [&](std::uint32_t callee) { return module.functions[callee].is_kernel; });
  }
  return uses;
}

Indexes reachable_variables(const std::vector<Uses>& uses, std::uint32_t kernel, std::uint64_t& steps) {
  Indexes variables;
  Indexes seen = {kernel};
  for (std::vector<std::uint32_t> pending = {kernel}; !pending.empty();) {
    const Uses& next = uses[pending.back()];
    pending.pop_back();
    steps += next.variables.size() + next.functions.size();
    variables.insert(next.variables.begin(), next.variables.end());
    std::ranges::copy_if(next.functions, std::back_inserter(pending), [&](auto f) { return seen.insert(f).second; });
  }
  return variables;
}

std::vector<Excess> find_shared_excesses(const isa::Module& module, const isa::DeviceProfile& device) {
  const std::uint64_t limit = module.header.variant == 'a' ? device.max_shared_bytes_per_block : portable_shared_bytes;
  const Indexes shared = defined_in(module, Space::shared);
  if (lay_out(module, shared, limit).size <= limit) return {};

  std::vector<Excess> excesses;
  const std::vector<Uses> uses = find_uses(module, shared);
  std::uint64_t steps = 0;
  for (std::uint32_t i = 0; i < uses.size() && excesses.size() < Reporter::limit && steps < max_call_graph_steps; ++i) {
    if (!module.functions[i].is_kernel) continue;
    const Layout layout = lay_out(module, reachable_variables(uses, i, steps), limit);
    if (!layout.first_past_limit) continue;
    excesses.push_back({*layout.first_past_limit,
                        fmt::format("'{}' uses {} bytes of static shared memory; the limit is {}",
                                    module.functions[i].name, layout.size, limit),
                        "a kernel can have more as dynamic shared memory: '.extern .shared .b8 name[];'"});
  }
  return excesses;
}

}  // namespace

void check_parameter_size(ModuleContext& context, const isa::Prototype& kernel, Text name) {
  std::uint64_t size = 0;
  for (const isa::Variable& parameter : kernel.parameters) size = end_after(size, parameter);
  if (size > context.device.max_parameter_bytes) {
    context.reporter.error(
        name,
        fmt::format("'{}' has {} bytes of parameters; the limit is {}", name, size, context.device.max_parameter_bytes),
        "pass a pointer to the data");
  } else if (size > classic_parameter_bytes) {
    context.require(name, fmt::format("a kernel with over {} bytes of parameters", classic_parameter_bytes), {81, 70});
  }
}

std::vector<Excess> find_memory_excesses(const isa::Module& module, const isa::DeviceProfile& device) {
  std::vector<Excess> excesses = find_shared_excesses(module, device);
  const Layout constants = lay_out(module, defined_in(module, Space::constant), max_constant_bytes);
  // While there were banks to choose from, the limit held for each.
  if (constants.first_past_limit && module.header.version >= 22) {
    excesses.push_back(
        {*constants.first_past_limit,
         fmt::format("the module has {} bytes of constant memory; the limit is {}", constants.size, max_constant_bytes),
         "move large tables to .global"});
  }
  return excesses;
}

}  // namespace warpemu::frontend
