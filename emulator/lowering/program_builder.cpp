#include "emulator/lowering/program_builder.hpp"

#include <algorithm>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t least_dynamic_alignment = 16;
/// Far beyond any device's shared memory, so that the launch is refused, yet safe from overflow.
constexpr std::uint64_t absurd_shared_bytes = std::uint64_t{1} << 30;

}  // namespace

ProgramBuilder::ProgramBuilder(const ModuleImage& image, std::uint32_t kernel, const LoweringOptions& options)
    : image_(image), options_(options), reach_(find_reach(image.module(), kernel)) {
  program_.may_widen_atomics = reach_.swaps_words;
  place_shared_variables();
  place_other_variables(module().functions[kernel]);
  for (const auto& [index, address] : addresses_) program_.variables.emplace_back(&module().variables[index], address);
}

ir::Value ProgramBuilder::constant(ir::Width width, std::uint64_t bits) {
  if (width == ir::Width::word) bits = static_cast<std::uint32_t>(bits);
  if (width == ir::Width::predicate) bits = bits != 0 ? 1 : 0;
  const ir::Value fresh{static_cast<std::uint32_t>(program_.invariants.size()), width, true};
  const auto [entry, is_new] = constants_.try_emplace({width, bits}, fresh);
  if (is_new) program_.invariants.push_back({width, bits});
  return entry->second;
}

std::optional<std::uint64_t> ProgramBuilder::fixed_address(std::uint32_t variable) const {
  if (image_.holds(variable)) return image_.address_in_own_space(variable);
  const auto found = addresses_.find(variable);
  return found == addresses_.end() ? std::nullopt : std::optional(found->second);
}

void ProgramBuilder::place_shared_variables() {
  const std::uint32_t reserved = options_.device->reserved_shared_bytes_per_block;
  std::uint64_t end = reserved;
  std::uint64_t dynamic_alignment = 1;
  std::vector<std::uint32_t> dynamic;
  for (const std::uint32_t index : reach_.variables) {
    const isa::Variable& variable = module().variables[index];
    if (variable.space != isa::Space::shared) continue;
    if (variable.linkage == isa::Linkage::external) {
      dynamic.push_back(index);
      dynamic_alignment = std::max({dynamic_alignment, least_dynamic_alignment, std::uint64_t{variable.alignment}});
    } else {
      addresses_[index] = align_up(end, variable.alignment);
      end = std::min(addresses_[index] + std::min(variable.size, absurd_shared_bytes), absurd_shared_bytes);
    }
  }
  program_.shared = {.floor = reach_.uses_reserved_shared ? 0 : reserved,
                     .static_begin = reserved,
                     .static_end = static_cast<std::uint32_t>(end),
                     .dynamic_begin = static_cast<std::uint32_t>(align_up(end, dynamic_alignment)),
                     .is_ranked = reach_.sees_cluster_ranks};
  for (const std::uint32_t index : dynamic) addresses_[index] = program_.shared.dynamic_begin;
}

void ProgramBuilder::place_other_variables(const isa::Function& kernel) {
  const ParameterLayout layout = lay_out_parameters(module(), kernel);
  parameter_bytes_ = layout.bytes;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    addresses_[kernel.parameters[i].index] = kernel_parameters_begin + layout.offsets[i];
  }
  for (const std::uint32_t index : reach_.variables) {
    const isa::Variable& variable = module().variables[index];
    if (variable.space != isa::Space::local || variable.owner) continue;
    addresses_[index] = align_up(module_local_bytes_, variable.alignment);
    module_local_bytes_ = addresses_[index] + variable.size;
  }
}

}  // namespace warpemu::emulator
