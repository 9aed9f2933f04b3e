// The pieces of text that the parts of the printer share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "isa/module.hpp"

namespace warpemu::frontend {

/// The texts that `print` gives for the items, leaving out empty ones.
[[nodiscard]] std::string join(const auto& items, std::string_view separator, const auto& print) {
  std::string text;
  for (const auto& item : items) {
    const std::string part = print(item);
    if (!text.empty() && !part.empty()) text += separator;
    text += part;
  }
  return text;
}

/// A literal that has exactly these bits.
[[nodiscard]] std::string literal_text(isa::Type type, std::uint64_t bits);
/// `+8`, `+-4`, or nothing.
[[nodiscard]] std::string offset_text(std::uint64_t offset);
/// `.visible `, or nothing.
[[nodiscard]] std::string_view linkage_text(isa::Linkage linkage);
/// From the space to the dimensions: `.shared .align 16 .b8 tile[64]`.
[[nodiscard]] std::string declaration_text(const isa::Variable& variable);
/// ` = {1, 2}`, or nothing.
[[nodiscard]] std::string initializer_text(const isa::Module& module, const isa::Variable& variable);

/// The declaration, in the `reg` space, of the first of `registers`. `v.x` and `v.y` are one vector `v`.
[[nodiscard]] isa::Variable first_declared(std::span<const isa::Register> registers);

[[nodiscard]] std::string print_operand(const isa::Module& module, const isa::Function& function,
                                        const isa::Operand& operand);

}  // namespace warpemu::frontend
