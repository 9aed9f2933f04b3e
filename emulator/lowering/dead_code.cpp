// Removes operations that nothing depends on.
#include <algorithm>
#include <ranges>
#include <utility>

#include "emulator/lowering/passes.hpp"

namespace warpemu::emulator {

void remove_dead_code(ir::Function& function) {
  std::vector<std::uint32_t> reads(function.registers.size());
  const auto count_reads = [&](const ir::Op& op, int change) {
    ir::for_each_read(op, [&](ir::Value value) {
      if (!value.is_invariant) reads[value.index] += static_cast<std::uint32_t>(change);
    });
  };
  for (const ir::Block& block : function.blocks) {
    for (const ir::Op& op : block.ops) count_reads(op, 1);
  }

  // Going backwards frees whole chains in one sweep.
  for (auto& block : std::views::reverse(function.blocks)) {
    std::vector<ir::Op> kept;
    for (ir::Op& op : std::views::reverse(block.ops)) {
      const bool unread = std::ranges::all_of(op.results, [&](ir::Value result) { return reads[result.index] == 0; });
      if (unread && ir::is_pure(op.code)) {
        count_reads(op, -1);
        continue;
      }
      if (unread && op.code == ir::Code::atomic) op.results.clear();
      kept.push_back(std::move(op));
    }
    std::ranges::reverse(kept);
    block.ops = std::move(kept);
  }
}

}  // namespace warpemu::emulator
