// A module's global and constant variables, placed in device memory.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/memory/global_memory.hpp"
#include "isa/module.hpp"

namespace warpemu::emulator {

/// Each global variable is an allocation of its own, so that it has exact bounds. Constant variables share one
/// read-only allocation, the bank, because a `.const` address is a small offset.
class ModuleImage {
 public:
  /// Throws `std::bad_alloc`, and then leaves nothing allocated.
  /// With `sibling`, an image of the same module, it uses that one's managed variables.
  /// `placed` is empty, or has for each variable zero or the address of an allocation to take for it.
  ModuleImage(std::shared_ptr<const isa::Module> module, GlobalMemory& memory,
              std::shared_ptr<const ModuleImage> sibling = nullptr, std::vector<std::uint64_t> placed = {});
  ModuleImage(const ModuleImage&) = delete;
  ModuleImage& operator=(const ModuleImage&) = delete;
  ~ModuleImage() { release(); }

  [[nodiscard]] const isa::Module& module() const { return *module_; }
  [[nodiscard]] const std::shared_ptr<const isa::Module>& shared_module() const { return module_; }

  /// Whether the variable is a global or constant one that this module defines.
  [[nodiscard]] bool holds(std::uint32_t variable) const { return addresses_[variable] != 0; }
  [[nodiscard]] std::uint64_t generic_address(std::uint32_t variable) const { return addresses_[variable]; }
  [[nodiscard]] std::uint64_t address_in_own_space(std::uint32_t variable) const;
  [[nodiscard]] std::uint64_t constant_bank() const { return bank_address_; }
  [[nodiscard]] std::uint64_t constant_bytes() const { return bank_bytes_; }

 private:
  void place_variables();
  void initialise(std::uint32_t variable) const;
  void release();

  std::shared_ptr<const isa::Module> module_;
  GlobalMemory& memory_;
  std::shared_ptr<const ModuleImage> sibling_;
  std::vector<std::uint64_t> addresses_;
  std::vector<std::uint64_t> allocations_;
  std::uint64_t bank_address_ = 0;
  std::uint64_t bank_bytes_ = 0;
};

/// The function that `index` stands for, through any `.alias`.
[[nodiscard]] std::uint32_t resolve_alias(const isa::Module& module, std::uint32_t index);
[[nodiscard]] std::uint64_t function_address(const isa::Module& module, std::uint32_t index);

}  // namespace warpemu::emulator
