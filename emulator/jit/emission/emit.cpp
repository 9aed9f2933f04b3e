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

std::string_view llvm_name(CpuLevel level) {
  return level == CpuLevel::avx512 ? "x86-64-v4" : level == CpuLevel::avx2 ? "x86-64-v3" : "x86-64";
}

}  // namespace

bool Assembly::includes(std::uint32_t routine) {
  if (std::ranges::find(routines, routine) != routines.end()) return true;
  const std::size_t size = subject.executable.routines[routine].steps.size();
  if (size > most_operations_per_function || operations + size > most_operations_per_module) return false;
  operations += size;
  routines.push_back(routine);
  return true;
}

std::string function_name(std::uint32_t routine) { return "@routine" + std::to_string(routine); }

std::optional<Emitted> emit_kernel(const Executable& executable, const isa::Extent& block) {
  const Subject subject(executable, block);
  Assembly assembly{subject, {.row_lanes = subject.geometry.row_lanes, .uses_stack = subject.uses_stack}};
  if (!assembly.includes(0)) return std::nullopt;
  assembly.legend.registers.resize(executable.routines.size());
  std::string text;
  // A function's calls add to the list.
  for (std::size_t done = 0; done < assembly.routines.size(); ++done) {
    const std::optional<std::string> function = Emitter(assembly, assembly.routines[done]).emit();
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
