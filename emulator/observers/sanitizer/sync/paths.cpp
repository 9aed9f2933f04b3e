#include "emulator/observers/sanitizer/sync/paths.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace warpemu::emulator {
namespace {

bool holds(const ir::Block& block, const ir::Op* op) {
  return !std::less{}(op, block.ops.data()) && std::less{}(op, block.ops.data() + block.ops.size());
}

bool search(const ir::Function& function, const ir::Op* from, const ir::Op* to) {
  const auto start = std::ranges::find_if(function.blocks, [&](const ir::Block& block) { return holds(block, from); });
  if (start == function.blocks.end()) return false;
  if (holds(*start, to) && from < to) return true;
  std::vector<bool> is_seen(function.blocks.size());
  for (std::vector<std::uint32_t> work = start->successors; !work.empty();) {
    const std::uint32_t index = work.back();
    work.pop_back();
    if (is_seen[index]) continue;
    is_seen[index] = true;
    const ir::Block& block = function.blocks[index];
    if (holds(block, to)) return true;
    work.insert(work.end(), block.successors.begin(), block.successors.end());
  }
  return false;
}

}  // namespace

bool Paths::leads(const ir::Function& function, const ir::Op* from, const ir::Op* to) {
  const auto [entry, is_new] = known_.try_emplace({from, to});
  if (is_new) entry->second = search(function, from, to);
  return entry->second;
}

}  // namespace warpemu::emulator
