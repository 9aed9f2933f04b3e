// How a machine is set up.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/computation.hpp"
#include "isa/device.hpp"

namespace warpemu::emulator {

using isa::best_cpu_level;
using isa::CpuLevel;

/// What kernels may ask of the device runtime. The defaults are CUDA's.
struct Limits {
  /// Launches by kernels that have not yet started.
  std::uint64_t pending_launches = 2048;
  /// The deepest level at which a kernel may wait for its children, counting the host's launch as 1.
  std::uint64_t sync_depth = 2;
  std::uint64_t heap_bytes = std::uint64_t{8} << 20;
};

enum class Engine : std::uint8_t {
  /// The interpreter, until a kernel has proved hot and has been compiled in the background.
  automatic,
  interpreter,
  jit,
};

struct Settings {
  const isa::DeviceProfile* device = &isa::default_device();
  /// Devices share one address space and one scheduler, so here more of them only mean more memory.
  unsigned device_count = 1;
  /// 0 for as many as the affinity mask allows.
  unsigned threads = 0;
  CpuLevel cpu = best_cpu_level();
  /// 0 for the device's limit.
  unsigned max_registers = 0;
  /// In seconds; 0 for none.
  double timeout = 0;
  /// Lets global accesses run on to the end of a GPU's allocation granule.
  bool granule_bounds = false;
  std::optional<std::uint64_t> schedule_seed;
  /// Fuses `mul` with `add` or `sub` where the GPU's compiler would.
  bool fmad = true;
  Limits limits;
  /// Under a seed, or an observer that watches warps, it is always the interpreter.
  Engine engine = Engine::automatic;
};

}  // namespace warpemu::emulator
