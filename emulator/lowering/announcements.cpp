#include "emulator/lowering/announcements.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace warpemu::emulator {
namespace {

using ir::Code;

class Announcer {
 public:
  explicit Announcer(ir::Function& function) : function_(function) {
    const std::vector<isa::Register>& own = function.source->registers;
    own_registers_ =
        own.size() + static_cast<std::size_t>(std::ranges::count(own, isa::Type::b128, &isa::Register::type));
  }

  void rewrite(std::vector<ir::Op>& ops, bool is_entry) {
    for (auto first = ops.begin(); first != ops.end(); is_entry = false) {
      const auto end = std::find_if(first + (is_entry ? 0 : 1), ops.end(), [&](const ir::Op& op) {
        return op.code == Code::notify || op.code >= Code::ret || op.origin != first->origin;
      });
      append({first, end}, is_entry);
      first = end;
    }
    ops = std::exchange(rewritten_, {});
  }

 private:
  /// The operations of one instruction, or of the entry.
  void append(std::span<ir::Op> ops, bool is_entry) {
    ir::Op results{.code = Code::notify, .immediate = 1, .origin = is_entry ? nullptr : ops.front().origin};
    for (const ir::Op& op : ops) {
      std::ranges::copy_if(op.results, std::back_inserter(results.sources),
                           [&](ir::Value result) { return result.index < own_registers_; });
    }
    const bool has_results = is_entry || !results.sources.empty();
    if (!is_entry && ops.front().code == Code::notify && results.origin->guard) {
      const ir::Value guard{results.origin->guard->predicate, ir::Width::predicate};
      ops.front().sources = {guard};
      rewritten_.push_back(std::move(ops.front()));
      ops = ops.subspan(1);
      const bool is_overwritten = std::ranges::find(results.sources, guard) != results.sources.end();
      results.sources.insert(results.sources.begin(), is_overwritten ? keep(guard, results.origin) : guard);
    }
    std::ranges::move(ops, std::back_inserter(rewritten_));
    if (has_results) rewritten_.push_back(std::move(results));
  }

  ir::Value keep(ir::Value guard, const isa::Instruction* origin) {
    const ir::Value copy{static_cast<std::uint32_t>(function_.registers.size()), ir::Width::predicate};
    function_.registers.push_back({ir::Width::predicate});
    rewritten_.push_back(
        {.code = Code::move, .type = isa::Type::pred, .results = {copy}, .sources = {guard}, .origin = origin});
    return copy;
  }

  ir::Function& function_;
  std::size_t own_registers_ = 0;
  std::vector<ir::Op> rewritten_;
};

}  // namespace

void announce_results(ir::Function& function) {
  Announcer announcer(function);
  for (ir::Block& block : function.blocks) announcer.rewrite(block.ops, &block == &function.blocks.front());
}

}  // namespace warpemu::emulator
