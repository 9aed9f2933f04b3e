#include "emulator/memory/module_image.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

bool is_defined_in(const isa::Variable& variable, isa::Space space) {
  return variable.space == space && variable.linkage != isa::Linkage::external;
}

}  // namespace

ModuleImage::ModuleImage(std::shared_ptr<const isa::Module> module, GlobalMemory& memory,
                         std::shared_ptr<const ModuleImage> sibling, std::vector<std::uint64_t> placed)
    : module_(std::move(module)), memory_(memory), sibling_(std::move(sibling)), addresses_(std::move(placed)) {
  addresses_.resize(module_->variables.size());
  try {
    place_variables();
  } catch (...) {
    release();
    throw;
  }
  for (std::uint32_t variable = 0; variable < addresses_.size(); ++variable) {
    if (holds(variable)) initialise(variable);
  }
}

void ModuleImage::release() {
  for (const std::uint64_t address : allocations_) memory_.release(address);
}

void ModuleImage::place_variables() {
  const auto allocate = [&](std::uint64_t bytes, Allocation::Kind kind, const std::string& name) {
    return allocations_.emplace_back(memory_.allocate(bytes, kind, name).address);
  };
  const std::vector<isa::Variable>& variables = module_->variables;
  std::vector<std::size_t> constants;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (addresses_[i] != 0) continue;
    if (variables[i].managed && sibling_) {
      addresses_[i] = sibling_->addresses_[i];
    } else if (is_defined_in(variables[i], isa::Space::global)) {
      const Allocation::Kind kind = variables[i].managed ? Allocation::Kind::host : Allocation::Kind::variable;
      addresses_[i] = allocate(variables[i].size, kind, variables[i].name);
    } else if (is_defined_in(variables[i], isa::Space::constant)) {
      addresses_[i] = align_up(bank_bytes_, variables[i].alignment);
      bank_bytes_ = addresses_[i] + variables[i].size;
      constants.push_back(i);
    }
  }
  if (constants.empty()) return;
  bank_address_ = allocate(bank_bytes_, Allocation::Kind::constants, module_->name);
  for (const std::size_t i : constants) addresses_[i] += bank_address_;
}

void ModuleImage::initialise(std::uint32_t variable) const {
  const isa::Variable& declared = module_->variables[variable];
  if (declared.size == 0 || (declared.managed && sibling_)) return;
  std::byte* bytes = memory_.host_address(addresses_[variable], declared.size);
  std::ranges::copy(declared.initial_bytes, reinterpret_cast<std::uint8_t*>(bytes));
  for (const isa::Relocation& relocation : declared.relocations) {
    const isa::Operand& target = relocation.target;
    std::uint64_t value = target.kind == isa::Operand::Kind::function ? function_address(*module_, target.index)
                          : relocation.generic                        ? generic_address(target.index)
                                                                      : address_in_own_space(target.index);
    value = (value + target.value) >> relocation.shift;
    std::memcpy(bytes + relocation.offset, &value, relocation.size);
  }
}

std::uint64_t ModuleImage::address_in_own_space(std::uint32_t variable) const {
  const bool in_bank = holds(variable) && module_->variables[variable].space == isa::Space::constant;
  return addresses_[variable] - (in_bank ? bank_address_ : 0);
}

std::uint32_t resolve_alias(const isa::Module& module, std::uint32_t index) {
  return module.functions[index].alias_of.value_or(index);
}

std::uint64_t function_address(const isa::Module& module, std::uint32_t index) {
  return code_begin + code_stride * resolve_alias(module, index);
}

}  // namespace warpemu::emulator
