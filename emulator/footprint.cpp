#include "emulator/footprint.hpp"

#include <algorithm>

#include "emulator/facts.hpp"
#include "emulator/launch.hpp"
#include "emulator/model/occupancy.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t absurd_bytes = std::uint64_t{1} << 40;

std::uint32_t most_threads(const isa::Tuning& tuning, const isa::DeviceProfile& device) {
  const isa::Extent largest_block =
      tuning.required_threads.value_or(tuning.max_threads.value_or(isa::Extent{device.max_threads_per_block, 1, 1}));
  return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(volume(largest_block), 1, device.max_threads_per_block));
}

/// A GPU's compiler keeps to a kernel's launch bounds, so that as many blocks fit as they ask for.
std::uint32_t estimate_registers(const Executable& executable, const isa::DeviceProfile& device) {
  const isa::Tuning& tuning = executable.kernel().tuning;
  std::uint32_t registers = 1;
  for (const Routine& routine : executable.routines)
    registers = std::max<std::uint32_t>(registers, routine.layout.registers);
  registers = std::min(registers, tuning.max_registers.value_or(registers));
  if (!tuning.max_threads && !tuning.required_threads) return registers;
  const std::uint32_t threads = most_threads(tuning, device);
  const std::uint32_t blocks = std::min(std::max(tuning.min_blocks_per_multiprocessor.value_or(1), 1U),
                                        resident_blocks({.threads = threads}, device));
  while (registers > 1 && resident_blocks({.threads = threads, .registers = registers}, device) < blocks) --registers;
  return registers;
}

}  // namespace

Footprint footprint_of(const Executable& executable, const isa::DeviceProfile& device) {
  return {.max_threads_per_block = most_threads(executable.kernel().tuning, device),
          .registers = estimate_registers(executable, device),
          .local_bytes = static_cast<std::uint32_t>(executable.program.functions.front().local_bytes),
          .shared_bytes = static_shared_bytes(executable),
          .constant_bytes = static_cast<std::uint32_t>(executable.image->constant_bytes())};
}

std::uint64_t block_shared_bytes(const Executable& executable, std::uint64_t dynamic_bytes) {
  const ir::SharedLayout& layout = executable.program.shared;
  return layout.dynamic_begin - layout.static_begin + std::min(dynamic_bytes, absurd_bytes);
}

}  // namespace warpemu::emulator
