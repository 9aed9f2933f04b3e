#include "emulator/lowering/lower.hpp"

#include <utility>

#include "emulator/lowering/announcements.hpp"
#include "emulator/lowering/limits.hpp"
#include "emulator/lowering/passes.hpp"
#include "emulator/lowering/program_builder.hpp"
#include "emulator/lowering/translate/translate.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

[[noreturn]] void refuse_kernel(const ModuleImage& image, std::uint32_t kernel, const ir::Unsupported& what) {
  Fault fault(FaultKind::unsupported, what.message);
  fault.module = image.shared_module();
  fault.kernel = &image.module().functions[kernel];
  fault.stack = {what.site};
  throw Fault(std::move(fault));
}

}  // namespace

ir::Program lower_kernel(const ModuleImage& image, std::uint32_t kernel, const LoweringOptions& options) {
  ProgramBuilder builder(image, kernel, options);
  if (const std::optional<ir::Unsupported> excess = find_excess(image.module(), builder.reach()))
    refuse_kernel(image, kernel, *excess);
  ir::Program& program = builder.program();
  for (const std::uint32_t index : builder.reach().functions) {
    ir::Function function = translate_function(builder, image.module().functions[index]);
    // A function that is only a possible target of an indirect call fails when the instruction is reached.
    if (function.unsupported && program.functions.size() < builder.reach().called_by_name) {
      refuse_kernel(image, kernel, *function.unsupported);
    }
    order_blocks(function, options.schedule_seed);
    // The GPU's compiler does none of this to code that is built for debugging.
    if (!image.module().header.debug) {
      join_blocks(function);
      fold_constant_divisors(function, program);
      if (options.fuses) fuse_products(function, builder);
    }
    if (options.observed) {
      announce_results(function);
    } else {
      hoist_invariants(function, program);
      remove_dead_code(function);
    }
    program.functions.push_back(std::move(function));
  }
  return std::move(program);
}

ParameterLayout lay_out_parameters(const isa::Module& module, const isa::Function& kernel) {
  ParameterLayout layout;
  for (const isa::Operand& parameter : kernel.parameters) {
    const isa::Variable& variable = module.variables[parameter.index];
    layout.offsets.push_back(static_cast<std::uint32_t>(align_up(layout.bytes, variable.alignment)));
    layout.bytes = layout.offsets.back() + static_cast<std::uint32_t>(variable.size);
  }
  return layout;
}

}  // namespace warpemu::emulator
