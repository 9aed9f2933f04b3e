// Hoists launch invariants: parameters, shapes and all that is computed from them alone.
#include <algorithm>
#include <utility>

#include "emulator/lowering/passes.hpp"

namespace warpemu::emulator {
namespace {

class Hoister {
 public:
  Hoister(const ir::Function& function, ir::Program& program)
      : program_(program), writes_(function.registers.size()), replacements_(function.registers.size()) {
    for (const ir::Block& block : function.blocks) {
      for (const ir::Op& op : block.ops) {
        for (const ir::Value& result : op.results) ++writes_[result.index];
      }
    }
  }

  void substitute(ir::Op& op) const {
    ir::for_each_read(op, [&](ir::Value& value) {
      if (!value.is_invariant) value = replacements_[value.index].value_or(value);
    });
  }

  /// A register with a single write holds that value or an undefined one, so it does not matter whether the write
  /// comes before every read.
  bool try_hoist(ir::Op& op) {
    substitute(op);
    if (!ir::depends_only_on_launch(op.code) || op.guard) return false;
    if (!std::ranges::all_of(op.sources, &ir::Value::is_invariant)) return false;
    if (!std::ranges::all_of(op.results, [&](ir::Value result) { return writes_[result.index] == 1; })) return false;
    if (op.code == ir::Code::move) {
      replacements_[op.results[0].index] = op.sources[0];
      return true;
    }
    for (ir::Value& result : op.results) {
      const ir::Value invariant{static_cast<std::uint32_t>(program_.invariants.size()), result.width, true};
      program_.invariants.push_back({.width = result.width});
      replacements_[result.index] = invariant;
      result = invariant;
    }
    program_.prologue.push_back(std::move(op));
    return true;
  }

 private:
  ir::Program& program_;
  std::vector<std::uint32_t> writes_;
  std::vector<std::optional<ir::Value>> replacements_;
};

}  // namespace

void hoist_invariants(ir::Function& function, ir::Program& program) {
  Hoister hoister(function, program);
  for (ir::Block& block : function.blocks) {
    std::vector<ir::Op> kept;
    for (ir::Op& op : block.ops) {
      if (!hoister.try_hoist(op)) kept.push_back(std::move(op));
    }
    block.ops = std::move(kept);
  }
  // In a loop a read may stand before the write.
  for (ir::Block& block : function.blocks) {
    for (ir::Op& op : block.ops) hoister.substitute(op);
  }
}

}  // namespace warpemu::emulator
