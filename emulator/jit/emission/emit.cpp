#include "emulator/jit/emission/emit.hpp"

#include <algorithm>
#include <utility>

#include "emulator/jit/emission/emitter.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator::jit {
namespace {

/// The analysis keeps sets of registers for each block, and so grows faster than its function.
constexpr std::size_t most_operations_per_function = 1 << 14;
constexpr std::size_t most_operations_per_module = 1 << 15;
/// Dead and hoisted code leaves registers without operations.
constexpr std::size_t most_operations_times_registers = 1 << 30;
/// A call may pass any number of words.
constexpr std::size_t operands_per_operation = 16;

/// Steps alone would leave out the blocks that only run on into the next.
std::size_t count_operations(const Routine& routine) {
  std::size_t count = 0;
  for (const ir::Block& block : routine.function->blocks) {
    for (const ir::Op& op : block.ops) count += 1 + (op.sources.size() + op.results.size()) / operands_per_operation;
  }
  return std::max(count, routine.steps.size());
}

std::optional<std::string> emit_function(Assembly& assembly, std::uint32_t routine) {
  try {
    return Emitter(assembly, routine).emit();
  } catch (const Analysis::TooTangled&) {
    return std::nullopt;
  }
}

std::string_view llvm_name(CpuLevel level) {
  return level == CpuLevel::avx512 ? "x86-64-v4" : level == CpuLevel::avx2 ? "x86-64-v3" : "x86-64";
}

}  // namespace

bool Assembly::include(std::uint32_t routine) {
  if (std::ranges::find(routines, routine) != routines.end()) return true;
  if (left_out.contains(routine)) return false;
  const Routine& candidate = subject.executable.routines[routine];
  const std::size_t size = count_operations(candidate);
  if (size > most_operations_per_function || operations + size > most_operations_per_module ||
      size * candidate.function->registers.size() > most_operations_times_registers) {
    left_out.insert(routine);
    return false;
  }
  operations += size;
  routines.push_back(routine);
  return true;
}

std::string function_name(std::uint32_t routine) { return "@routine" + std::to_string(routine); }

std::optional<Emitted> emit_kernel(const Executable& executable, const isa::Extent& block) {
  const Subject subject(executable, block);
  Assembly assembly{subject, {.row_lanes = subject.geometry.row_lanes, .uses_stack = subject.uses_stack}};
  if (!assembly.include(0)) return std::nullopt;
  assembly.legend.registers.resize(executable.routines.size());
  std::string text;
  // A function's calls add to the list.
  for (std::size_t done = 0; done < assembly.routines.size(); ++done) {
    const std::optional<std::string> function = emit_function(assembly, assembly.routines[done]);
    if (!function) return std::nullopt;
    text += *function;
  }
  for (const std::string& declaration : assembly.declarations) text += declaration;
  text += module_trailer(llvm_name(executable.cpu_level));
  Legend& legend = assembly.legend;
  legend.activation_bytes = static_cast<std::uint32_t>(align_up(legend.activation_bytes, alignof(Activation)));
  return Emitted{std::move(text), std::move(legend)};
}

}  // namespace warpemu::emulator::jit
