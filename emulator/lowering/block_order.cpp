// Orders basic blocks for reconvergence. Nothing here recurses, since a function may have any number of blocks.
#include <algorithm>
#include <iterator>
#include <numeric>
#include <random>
#include <ranges>
#include <utility>

#include "emulator/lowering/passes.hpp"

namespace warpemu::emulator {
namespace {

using BlockId = std::uint32_t;
constexpr BlockId no_block = ~0U;

struct DepthFirstSearch {
  /// The reachable blocks.
  std::vector<BlockId> preorder;
  std::vector<BlockId> postorder;
  /// A block's descendants are those entered in `[entered, left)`.
  std::vector<std::uint32_t> entered;
  std::vector<std::uint32_t> left;
  std::vector<std::vector<BlockId>> predecessors;

  [[nodiscard]] bool descends_from(BlockId block, BlockId ancestor) const {
    return entered[ancestor] <= entered[block] && entered[block] < left[ancestor];
  }
};

/// The successor visited last comes first in the order. Without a seed that is the lowest-numbered: a branch's
/// target goes before its fall-through, and of several labels the earliest in the text.
std::vector<BlockId> visiting_stack(const ir::Block& block, std::optional<std::mt19937_64>& random) {
  std::vector<BlockId> successors = block.successors;
  std::ranges::sort(successors);
  successors.erase(std::unique(successors.begin(), successors.end()), successors.end());
  if (random && !successors.empty()) std::swap(successors.front(), successors[(*random)() % successors.size()]);
  return successors;
}

DepthFirstSearch search(const std::vector<ir::Block>& blocks, std::optional<std::uint64_t> seed) {
  DepthFirstSearch found{.entered = std::vector(blocks.size(), no_block),
                         .left = std::vector(blocks.size(), no_block),
                         .predecessors = std::vector<std::vector<BlockId>>(blocks.size())};
  std::optional<std::mt19937_64> random;
  if (seed.value_or(0) != 0) random.emplace(*seed);
  std::vector<std::pair<BlockId, std::vector<BlockId>>> path;
  const auto enter = [&](BlockId block) {
    found.entered[block] = static_cast<std::uint32_t>(found.preorder.size());
    found.preorder.push_back(block);
    path.emplace_back(block, visiting_stack(blocks[block], random));
  };
  enter(0);
  while (!path.empty()) {
    auto& [block, unvisited] = path.back();
    if (unvisited.empty()) {
      found.left[block] = static_cast<std::uint32_t>(found.preorder.size());
      found.postorder.push_back(block);
      path.pop_back();
      continue;
    }
    const BlockId next = unvisited.back();
    unvisited.pop_back();
    found.predecessors[next].push_back(block);
    if (found.entered[next] == no_block) enter(next);
  }
  return found;
}

struct LoopForest {
  /// The header of the innermost loop around a block. For a header, that of the loop around its own.
  std::vector<BlockId> parent;
  /// For a header, the blocks that jump back to it.
  std::vector<std::vector<BlockId>> back_edges;
};

/// Collapses loops from the inside out. A second entry into a loop is ignored: such flow reconverges later than it
/// might, but runs correctly in any order.
LoopForest find_loops(const DepthFirstSearch& graph) {
  const std::size_t count = graph.entered.size();
  LoopForest loops{std::vector(count, no_block), std::vector<std::vector<BlockId>>(count)};
  std::vector<BlockId> collapsed_into(count);
  std::iota(collapsed_into.begin(), collapsed_into.end(), 0);
  const auto outermost = [&](BlockId block) {
    while (collapsed_into[block] != block) block = collapsed_into[block] = collapsed_into[collapsed_into[block]];
    return block;
  };
  for (std::size_t i = graph.preorder.size(); i-- > 0;) {
    const BlockId header = graph.preorder[i];
    for (const BlockId from : graph.predecessors[header]) {
      if (graph.descends_from(from, header)) loops.back_edges[header].push_back(from);
    }
    std::vector<BlockId> work = loops.back_edges[header];
    while (!work.empty()) {
      const BlockId member = outermost(work.back());
      work.pop_back();
      if (member == header || !graph.descends_from(member, header)) continue;
      loops.parent[member] = collapsed_into[member] = header;
      work.insert(work.end(), graph.predecessors[member].begin(), graph.predecessors[member].end());
    }
  }
  return loops;
}

/// Lanes that take different ways back would otherwise start the next trip apart. Returns the new latch, if any.
BlockId add_latch(std::vector<ir::Block>& blocks, const LoopForest& loops, BlockId header) {
  const std::vector<BlockId>& sources = loops.back_edges[header];
  const BlockId first = sources.front();
  const bool closes_the_loop = first == header || (loops.parent[first] == header && loops.back_edges[first].empty());
  if (sources.size() == 1 && closes_the_loop) return no_block;
  const auto latch = static_cast<BlockId>(blocks.size());
  const ir::Op jump{.code = ir::Code::jump, .origin = blocks[first].ops.back().origin};
  blocks.push_back({.ops = {jump}, .successors = {header}});
  return latch;
}

/// `latches` is by header. One pass serves them all, since a table may lead back to any number of headers.
void lead_back_edges_to_latches(std::vector<ir::Block>& blocks, const DepthFirstSearch& graph,
                                const std::vector<BlockId>& latches) {
  for (const BlockId source : graph.preorder) {
    for (BlockId& target : blocks[source].successors) {
      if (latches[target] != no_block && graph.descends_from(source, target)) target = latches[target];
    }
  }
}

}  // namespace

void order_blocks(ir::Function& function, std::optional<std::uint64_t> seed) {
  std::vector<ir::Block>& blocks = function.blocks;
  const DepthFirstSearch graph = search(blocks, seed);
  const LoopForest loops = find_loops(graph);

  // Each list is in postorder, so that it pops off a stack in topological order.
  std::vector<std::vector<BlockId>> members(blocks.size());
  std::vector<BlockId> stack;
  for (const BlockId block : graph.postorder) {
    (loops.parent[block] == no_block ? stack : members[loops.parent[block]]).push_back(block);
  }
  std::vector<BlockId> order;
  std::vector<BlockId> latches(blocks.size(), no_block);
  while (!stack.empty()) {
    const BlockId block = stack.back();
    stack.pop_back();
    order.push_back(block);
    if (block >= members.size() || loops.back_edges[block].empty()) continue;
    latches[block] = add_latch(blocks, loops, block);
    if (latches[block] != no_block) stack.push_back(latches[block]);
    stack.insert(stack.end(), members[block].begin(), members[block].end());
  }
  lead_back_edges_to_latches(blocks, graph, latches);

  std::vector<BlockId> new_id(blocks.size());
  for (BlockId position = 0; position < order.size(); ++position) new_id[order[position]] = position;
  std::vector<ir::Block> ordered;
  ordered.reserve(order.size());
  for (const BlockId block : order) {
    for (BlockId& successor : blocks[block].successors) successor = new_id[successor];
    ordered.push_back(std::move(blocks[block]));
  }
  blocks = std::move(ordered);
}

void join_blocks(ir::Function& function) {
  std::vector<std::uint32_t> entries(function.blocks.size());
  for (const ir::Block& block : function.blocks) {
    for (const BlockId successor : block.successors) ++entries[successor];
  }
  std::vector<ir::Block> joined;
  std::vector<BlockId> new_id;
  for (ir::Block& block : function.blocks) {
    const auto id = static_cast<BlockId>(new_id.size());
    if (id > 0 && entries[id] == 1 && joined.back().ops.back().code == ir::Code::jump &&
        joined.back().successors[0] == id) {
      joined.back().ops.pop_back();
      std::ranges::move(block.ops, std::back_inserter(joined.back().ops));
      joined.back().successors = std::move(block.successors);
    } else {
      joined.push_back(std::move(block));
    }
    new_id.push_back(static_cast<BlockId>(joined.size() - 1));
  }
  for (ir::Block& block : joined) {
    for (BlockId& successor : block.successors) successor = new_id[successor];
  }
  function.blocks = std::move(joined);
}

}  // namespace warpemu::emulator
