// The registers that an instruction reads and writes, as a flat list.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "isa/module.hpp"

namespace warpemu::diff {

struct Value {
  /// Into `Function::registers`.
  std::uint32_t reg = 0;
  /// What the instruction takes it for.
  isa::Type type = isa::Type::none;
  bool is_result = false;
  /// The base of an address, to which `offset` is added.
  bool is_address = false;
  std::uint64_t offset = 0;
};

/// In the order of the operands, and without the guard.
[[nodiscard]] std::vector<Value> values_of(const isa::Instruction& instruction);

[[nodiscard]] bool is_any_of(const isa::Instruction& instruction, std::initializer_list<std::string_view> mnemonics);

/// Whether it is an `ld.param` of one of the function's own parameters, and the function is a kernel.
[[nodiscard]] bool loads_kernel_parameter(const isa::Instruction& instruction, const isa::Function& function);

}  // namespace warpemu::diff
