// How the emulator is set up.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <warpemu/export.hpp>

namespace warpemu {

/// The host instructions that the engine may use. Results are the same on all.
enum class Cpu : std::uint8_t { best, avx512, avx2, baseline };

/// Which global accesses count as out of bounds.
enum class Bounds : std::uint8_t {
  exact,    ///< Any beyond the bytes that were allocated.
  granule,  ///< Only those beyond the 256-byte granule, which is as far as a GPU lets them pass unnoticed.
};

/// What runs kernels. Results are the same with all.
enum class Engine : std::uint8_t {
  automatic,  ///< The interpreter, and compiled code once a kernel has proved hot and is compiled in the background.
  interpreter,
  jit,  ///< Compiles every kernel before its first block.
};

/// Each member is the command line's option of the same name, unless its comment gives another. Later releases add
/// members but keep the order of these, so name those that you set: `{.device = "a100", .threads = 2}`.
struct WARPEMU_API Options {
  // The device.

  /// The GPU to stand in for; `warpemu devices` lists them. A name that ends in `.toml` is a device's file.
  std::string device = "h100";
  /// The devices that a CUDA program finds. They are all alike.
  unsigned device_count = 1;
  /// `--sms`: multiprocessors, for a smaller device; 0 for all that it has.
  unsigned multiprocessors = 0;
  /// `--clock`: one of the device's clock levels; 0 for its usual one.
  unsigned clock_mhz = 0;
  /// Whether memory has ECC, which takes a share of it on some devices.
  bool ecc = false;
  /// The words of device memory that are struck before each launch by the host, and the bits that flip in each.
  std::uint64_t flips = 0;
  unsigned flip_bits = 1;
  /// Chooses the words and the bits.
  std::uint64_t flip_seed = 0;

  // How kernels run.

  /// Host threads that run blocks; 0 for as many as the process's affinity mask allows.
  unsigned threads = 0;
  Engine engine = Engine::automatic;
  Cpu cpu = Cpu::best;
  /// `--max-regs`: registers a thread before values spill; 0 for the device's limit.
  unsigned max_registers = 0;
  /// Seconds after which a launch is stopped; 0 for never.
  double timeout = 0;
  Bounds bounds = Bounds::exact;
  /// Whether a `mul` and an `add` or `sub` without rounding modifiers become one `fma` where they would on a GPU.
  bool fmad = true;
  /// With a seed, threads interleave in one reproducible order, on one host thread.
  std::optional<std::uint64_t> schedule_seed;
  /// Whether shared memory, and what `malloc` and CUDA allocate, start with a pattern in place of zeros.
  bool poison = false;

  // What kernels may ask for.

  /// Launches by kernels that may be waiting to start.
  std::uint64_t pending_launches = 2048;
  /// The deepest level at which a kernel may wait for its children. The host's launch is at level 1.
  std::uint64_t sync_depth = 2;
  /// What `malloc` in kernels can give out in all.
  std::uint64_t heap_bytes = std::uint64_t{8} << 20;

  // Tools. Their reports come when the device or the process ends: text on standard error, and files that are named.

  /// A file for a timeline of all work, which Perfetto opens.
  std::string trace;
  /// Whether to print the tree of launches.
  bool tree = false;
  /// The sanitizer's checks: `all`, or names with commas between. Empty for none. A finding is printed at once.
  std::string sanitize;
  /// A file that names findings to ignore.
  std::string suppressions;
  /// Files for the findings.
  std::string sanitize_json;
  std::string sanitize_sarif;
  /// Whether to print a profile of the kernels.
  bool profile = false;
  /// Files for the profile.
  std::string profile_json;
  std::string profile_html;
  std::string profile_lcov;

  /// The defaults, changed by any `WARPEMU_*` variables. Throws `InputError` for a bad value.
  [[nodiscard]] static Options from_environment();
};

}  // namespace warpemu
