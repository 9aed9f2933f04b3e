// Which values of a module can be watched without changing what it computes, and are worth comparing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/module.hpp"
#include "runtime/diff/locate/uses.hpp"

namespace warpemu::diff {

/// A source as it is before its instruction, or a result as it is after.
struct Probe {
  std::uint32_t function = 0;
  std::uint32_t instruction = 0;
  /// Into `values_of`.
  std::uint32_t value = 0;
};

/// An operand that explains an instruction's result.
struct Clue {
  Probe probe;
  /// It is a factor of a product that must go unread. The probe's instruction is that product.
  bool is_factor = false;
};

/// The module must outlive it.
class Survey {
 public:
  Survey(const isa::Module& module, bool arguments_differ);

  [[nodiscard]] const isa::Module& module() const { return module_; }

  /// Its results, and what it stores where.
  [[nodiscard]] std::vector<Probe> probes_at(std::uint32_t function, std::uint32_t at) const;
  [[nodiscard]] std::vector<Clue> clues_at(std::uint32_t function, std::uint32_t at) const;

 private:
  [[nodiscard]] bool is_comparable(std::uint32_t function, std::uint32_t reg) const;
  /// The product that `reg` may hold unrounded before that instruction, or the instruction that brought it.
  [[nodiscard]] std::optional<std::uint32_t> product_in(std::uint32_t function, std::uint32_t before,
                                                        std::uint32_t reg) const;

  const isa::Module& module_;
  std::vector<Uses> uses_;
  std::vector<std::vector<bool>> waits_;
  std::vector<std::vector<bool>> incidental_;
};

/// Probes of the two modules that answer to each other, in order. They lie in functions of one name, or in each
/// module's only kernel.
[[nodiscard]] std::array<std::vector<Probe>, 2> pair_probes(const Survey& one, const Survey& other);

}  // namespace warpemu::diff
