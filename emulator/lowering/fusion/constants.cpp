#include "emulator/lowering/fusion/constants.hpp"

namespace warpemu::emulator {

Constants::Constants(const ir::Function& function, const ir::Program& program)
    : program_(program), of_registers_(function.registers.size()) {
  std::vector<std::uint32_t> writes(function.registers.size());
  for (const ir::Block& block : function.blocks) {
    for (const ir::Op& op : block.ops) {
      for (const ir::Value& result : op.results) ++writes[result.index];
    }
  }
  for (const ir::Block& block : function.blocks) {
    for (const ir::Op& op : block.ops) {
      if (op.code != ir::Code::move || op.guard || writes[op.results[0].index] != 1) continue;
      of_registers_[op.results[0].index] = (*this)[op.sources[0]];
    }
  }
}

}  // namespace warpemu::emulator
