#include "emulator/footprint.hpp"

#include <algorithm>

#include "emulator/facts.hpp"
#include "emulator/launch.hpp"

namespace warpemu::emulator {

Footprint footprint_of(const Executable& executable, const isa::DeviceProfile& device) {
  const isa::Tuning& tuning = executable.kernel().tuning;
  const isa::Extent largest_block =
      tuning.required_threads.value_or(tuning.max_threads.value_or(isa::Extent{device.max_threads_per_block, 1, 1}));
  const auto threads =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(volume(largest_block), device.max_threads_per_block));
  std::uint32_t registers = 1;
  for (const Routine& routine : executable.routines)
    registers = std::max<std::uint32_t>(registers, routine.layout.registers);
  // Programs work out block sizes from the registers, so those must allow what the kernel can run with.
  registers = std::min({registers, tuning.max_registers.value_or(registers),
                        device.registers_per_multiprocessor / std::max(threads, 1U)});
  return {.max_threads_per_block = threads,
          .registers = registers,
          .local_bytes = static_cast<std::uint32_t>(executable.program.functions.front().local_bytes),
          .shared_bytes = static_shared_bytes(executable),
          .constant_bytes = static_cast<std::uint32_t>(executable.image->constant_bytes())};
}

}  // namespace warpemu::emulator
