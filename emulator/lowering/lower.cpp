#include "emulator/lowering/lower.hpp"

#include <set>
#include <utility>

#include <fmt/core.h>

#include "emulator/lowering/announcements.hpp"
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

/// Each word of a `.param` variable costs a register, and an operation wherever it is passed. For small variables that
/// is in proportion to the text.
constexpr std::uint64_t small_parameter_bytes = 256;
constexpr std::uint64_t most_large_parameter_bytes = std::uint64_t{8} << 20;

/// A variable counts once, and again for each time that it is passed or received.
std::uint64_t large_parameter_bytes(const isa::Module& module, const isa::Function& function) {
  std::uint64_t bytes = 0;
  std::set<std::uint32_t> seen;
  const auto count = [&](const isa::Operand& outer, bool is_passed) {
    for_each_nested(outer, [&](const isa::Operand& operand) {
      if (operand.kind != isa::Operand::Kind::variable) return;
      const isa::Variable& variable = module.variables[operand.index];
      // One that overflows the stack is never passed.
      if (variable.space != isa::Space::param || variable.size <= small_parameter_bytes ||
          variable.size > max_stack_bytes)
        return;
      if (seen.insert(operand.index).second) bytes += variable.size;
      if (is_passed) bytes += variable.size;
    });
  };
  for (const isa::Operand& formal : function.parameters) count(formal, true);
  for (const isa::Instruction& instruction : function.body) {
    for (const isa::Operand& operand : instruction.operands) count(operand, instruction.form->mnemonic == "call");
    if (instruction.form->mnemonic != "ret") continue;
    for (const isa::Operand& formal : function.results) count(formal, true);
  }
  for (const isa::Operand& formal : function.results) count(formal, true);
  return bytes;
}

void check_parameter_bytes(const ProgramBuilder& builder, std::uint32_t kernel) {
  std::uint64_t bytes = 0;
  for (const std::uint32_t index : builder.reach().functions) {
    const isa::Function& function = builder.module().functions[index];
    bytes += large_parameter_bytes(builder.module(), function);
    if (bytes <= most_large_parameter_bytes) continue;
    refuse_kernel(builder.image(), kernel,
                  {{&function},
                   fmt::format("the kernel and its functions declare and pass more than {} MiB of .param variables",
                               most_large_parameter_bytes >> 20)});
  }
}

}  // namespace

ir::Program lower_kernel(const ModuleImage& image, std::uint32_t kernel, const LoweringOptions& options) {
  ProgramBuilder builder(image, kernel, options);
  check_parameter_bytes(builder, kernel);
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
