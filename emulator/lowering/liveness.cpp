// Finds live ranges one register at a time, so that the work follows their total length and not registers × blocks.
// Where even that is too much, the longest are taken to span the function, which keeps the work linear.
#include <algorithm>

#include "emulator/lowering/passes.hpp"

namespace warpemu::emulator {
namespace {

using BlockId = std::uint32_t;

/// How many edges the walks may follow: at first, and further for each register.
constexpr std::int64_t first_allowance = 1 << 22;
constexpr std::int64_t allowance_per_register = 64;

void extend(LiveRange& range, std::uint32_t point) {
  range.first = std::min(range.first, point);
  range.last = std::max(range.last, point);
}

class Liveness {
 public:
  explicit Liveness(const ir::Function& function)
      : ranges_(function.registers.size()), mentions_(function.registers.size()), blocks_(function.blocks.size()) {
    std::uint32_t point = 0;
    for (BlockId id = 0; id < blocks_.size(); ++id) {
      blocks_[id].first_point = point;
      for (const ir::Op& op : function.blocks[id].ops) {
        ir::for_each_read(op, [&](ir::Value value) { note_read(value, id, point); });
        for (const ir::Value& result : op.results) {
          note_write(result, id, point + 1, !op.guard || function.registers[result.index].is_temporary);
        }
        point += 2;
      }
      blocks_[id].last_point = point - 1;
      for (const BlockId successor : function.blocks[id].successors) blocks_[successor].predecessors.push_back(id);
    }
  }

  std::vector<LiveRange> solve() && {
    for (std::uint32_t reg = 0; reg < ranges_.size(); ++reg) spread(reg);
    return std::move(ranges_);
  }

  std::vector<std::vector<std::uint32_t>> live_outs() && {
    live_outs_.resize(blocks_.size());
    for (std::uint32_t reg = 0; reg < ranges_.size(); ++reg) spread(reg);
    return std::move(live_outs_);
  }

 private:
  struct Mentions {
    /// Blocks that read the register before they overwrite it.
    std::vector<BlockId> exposed_in;
    std::vector<BlockId> overwritten_in;
    /// Blocks that write it under a guard.
    std::vector<BlockId> changed_in;
  };

  struct BlockState {
    std::uint32_t first_point = 0;
    std::uint32_t last_point = 0;
    std::vector<BlockId> predecessors;
    /// The register for which each was last found to hold.
    std::uint32_t overwrites = ~0U;
    std::uint32_t changes = ~0U;
    std::uint32_t has_live_in = ~0U;
  };

  static bool ends_with(const std::vector<BlockId>& blocks, BlockId block) {
    return !blocks.empty() && blocks.back() == block;
  }

  void note_read(ir::Value value, BlockId block, std::uint32_t point) {
    if (value.is_invariant) return;
    note_mention(value, point);
    Mentions& mentions = mentions_[value.index];
    if (!ends_with(mentions.overwritten_in, block) && !ends_with(mentions.exposed_in, block)) {
      mentions.exposed_in.push_back(block);
    }
  }

  void note_write(ir::Value value, BlockId block, std::uint32_t point, bool overwrites) {
    note_mention(value, point);
    Mentions& mentions = mentions_[value.index];
    std::vector<BlockId>& writers = overwrites ? mentions.overwritten_in : mentions.changed_in;
    if (!ends_with(writers, block)) writers.push_back(block);
  }

  void note_mention(ir::Value value, std::uint32_t point) {
    extend(ranges_[value.index], point);
    ++ranges_[value.index].mentions;
  }

  /// Walks back from each exposed read to the writes that reach it.
  void spread(std::uint32_t reg) {
    LiveRange& range = ranges_[reg];
    for (const BlockId block : mentions_[reg].overwritten_in) blocks_[block].overwrites = reg;
    for (const BlockId block : mentions_[reg].changed_in) blocks_[block].changes = reg;
    std::vector<BlockId>& work = mentions_[reg].exposed_in;
    const bool is_exposed_on_entry = !work.empty() && work.front() == 0;
    allowance_ += allowance_per_register;
    while (!work.empty()) {
      const BlockId id = work.back();
      work.pop_back();
      BlockState& block = blocks_[id];
      if (block.has_live_in == reg) continue;
      if (std::ssize(block.predecessors) > allowance_) return span_function(reg, is_exposed_on_entry);
      allowance_ -= std::ssize(block.predecessors);
      block.has_live_in = reg;
      extend(range, block.first_point);
      range.is_live_on_entry |= id == 0;
      for (const BlockId predecessor : block.predecessors) {
        extend(range, blocks_[predecessor].last_point);
        const bool overwrites = blocks_[predecessor].overwrites == reg;
        if (!overwrites) work.push_back(predecessor);
        if (!live_outs_.empty() && (overwrites || blocks_[predecessor].changes == reg)) {
          live_outs_[predecessor].push_back(reg);
        }
      }
    }
  }

  void span_function(std::uint32_t reg, bool is_exposed_on_entry) {
    extend(ranges_[reg], 0);
    extend(ranges_[reg], blocks_.back().last_point);
    ranges_[reg].is_live_on_entry = is_exposed_on_entry || blocks_.front().overwrites != reg;
    if (live_outs_.empty()) return;
    for (const BlockId block : mentions_[reg].overwritten_in) live_outs_[block].push_back(reg);
    for (const BlockId block : mentions_[reg].changed_in) live_outs_[block].push_back(reg);
  }

  std::int64_t allowance_ = first_allowance;
  std::vector<LiveRange> ranges_;
  std::vector<Mentions> mentions_;
  std::vector<BlockState> blocks_;
  /// Empty unless it is asked for.
  std::vector<std::vector<std::uint32_t>> live_outs_;
};

}  // namespace

std::vector<LiveRange> find_live_ranges(const ir::Function& function) { return Liveness(function).solve(); }

std::vector<std::vector<std::uint32_t>> find_live_outs(const ir::Function& function) {
  return Liveness(function).live_outs();
}

}  // namespace warpemu::emulator
