// Which products the GPU's compiler fuses with which sums. The rules were read off ptxas 13 and checked on an H100.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "emulator/lowering/fusion/constants.hpp"

namespace warpemu::emulator::fusion {

/// A `mul` without a rounding modifier, or an approximate division, which ends in one.
struct Product {
  /// Its place among the block's operations.
  std::uint32_t at = 0;
  /// How many hidden branches come before it in the block: see `hides_branch`.
  std::uint32_t branches_before = 0;
  std::uint32_t sums = 0;
  /// Something needs its rounded value.
  bool is_needed = false;
  bool is_fused = false;
  /// Which of its factors' registers are overwritten before some sum uses it.
  std::array<bool, 2> loses_factor{};
};

/// A product, or its opposite.
struct Term {
  std::uint32_t product = 0;
  bool is_negated = false;
};

/// An `add` or `sub` without a rounding modifier.
struct Sum {
  std::uint32_t at = 0;
  std::array<std::optional<Term>, 2> terms;
  /// Which of the two is fused into it.
  std::optional<unsigned> fused;
};

/// Both lists are in the block's order.
struct Plan {
  std::vector<Product> products;
  std::vector<Sum> sums;
};

[[nodiscard]] bool is_product(const ir::Op& op);

/// Plans one block after another.
class Planner {
 public:
  Planner(const ir::Function& function, const Constants& constants);

  /// `live_out` has the registers that the block writes and later blocks read.
  [[nodiscard]] Plan plan(std::span<const ir::Op> ops, std::span<const std::uint32_t> live_out);

 private:
  struct RegisterState {
    bool is_live = false;
    std::optional<Term> term;
    /// One more than the place of the last operation that wrote it.
    std::uint32_t written_before = 0;
  };

  [[nodiscard]] std::vector<bool> find_dead_ops(std::span<const std::uint32_t> live_out);
  [[nodiscard]] std::optional<Term> term_in(ir::Value value) const;
  [[nodiscard]] bool hides_branch(const ir::Op& op) const;
  [[nodiscard]] std::optional<Term> visit(std::uint32_t at);
  void visit_sum(std::uint32_t at);
  void need(ir::Value value);
  void choose(Sum& sum, std::uint32_t most_sums);

  const Constants& constants_;
  std::vector<RegisterState> registers_;
  std::span<const ir::Op> ops_;
  std::uint32_t branches_before_ = 0;
  Plan plan_;
};

}  // namespace warpemu::emulator::fusion
