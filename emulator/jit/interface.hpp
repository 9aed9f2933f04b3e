// What compiled code and the emulator agree on.
//
// A compiled kernel runs one whole block: each warp in turn up to a barrier, again and again. When it meets something
// that it cannot vouch for, it stops at a *site*, with its live registers saved, and the interpreter takes the block
// over.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulator/interpreter/state.hpp"
#include "emulator/jit/analysis/shape.hpp"

namespace warpemu::emulator::jit {

/// The region that an access last went to.
struct AccessWindow {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::byte* host = nullptr;
  /// At how many aligned places in it one lane's batch of accesses can start.
  std::uint64_t starts = 0;
};

struct WindowUse {
  isa::Space space;
  bool writes;
  /// Of one access, and of a lane's whole batch.
  std::uint64_t alignment;
  std::uint64_t bytes;
};

/// The first argument of every compiled function and of every service. None of them throws.
struct Interface {
  /// A place in the program: a routine's index above a step's.
  using Place = std::uint64_t;

  /// Has the interpreter run a step on `scratch`. This and `keep_going` return 0 to go on.
  std::uint32_t (*run_step)(Interface* self, Place place, LaneMask lanes) = nullptr;
  /// Aims a window at the region of an address, and finds that on the host. Null unless it is aligned, and the region
  /// holds `bytes` from there.
  std::byte* (*aim)(Interface* self, AccessWindow* window, std::uint64_t address, std::uint64_t bytes) = nullptr;
  /// For when a budget of steps is spent.
  std::uint32_t (*keep_going)(Interface* self) = nullptr;

  const std::byte* invariants = nullptr;
  const std::byte* thread_indices = nullptr;
  const std::byte* arguments = nullptr;
  const LaunchFacts* launch_facts = nullptr;
  const BlockFacts* facts = nullptr;
  AccessWindow shared;
  AccessWindow* windows = nullptr;
  /// A frame in the interpreter's layout, for the operands of `run_step`.
  std::byte* scratch = nullptr;
  /// An `Activation` for each warp, and from `calls` on one for each level of calls.
  std::byte* calls = nullptr;
  std::byte* calls_end = nullptr;
  std::uint64_t activation_bytes = 0;
  std::array<std::uint32_t*, most_warps_per_block> stack_tops{};

  /// The warp that runs, and the lanes of each that have not exited.
  std::uint32_t warp = 0;
  std::array<LaneMask, most_warps_per_block> live{};
  /// Until then, the warps after the running one have not started.
  std::uint32_t has_passed_barrier = 0;
  /// The steps left, on their way into or out of a call.
  std::int32_t budget = 0;
  /// What a row without lanes loads from and stores to.
  std::array<std::byte, 1024> nowhere{};
};

/// Steps between two calls of `keep_going`.
inline constexpr std::int32_t steps_per_budget = 1 << 18;

/// The start of what one call of a function keeps in memory. For a device function, a row for each word of its
/// arguments and results follows. Saved registers and masks come last.
struct alignas(64) Activation {
  /// For a kernel's warp that waits at a barrier, where it goes on; 0 once it has ended.
  std::uint32_t resumption;
  /// Where it stopped.
  std::uint32_t site;
  LaneMask lanes;
  /// The lanes that called a device function, and those of them that have not returned.
  LaneMask entered;
  LaneMask present;
  alignas(64) std::array<std::uint32_t, warp_size> stack_tops_on_entry;
};

/// Returns 0 when the block has ended.
using CompiledKernel = std::uint32_t (*)(Interface* interface, std::byte* activations);

struct SavedRegister {
  Shape shape;
  /// In the activation: a row, a mask, or a doubleword for each base.
  std::uint32_t offset = 0;
};

/// Lanes at one step, and the registers that they need.
struct SavedGroup {
  std::uint32_t pc = 0;
  /// Of their mask in the activation.
  std::uint32_t offset = 0;
  std::vector<std::uint32_t> live;
};

struct Stop {
  std::uint32_t routine = 0;
  /// The running lanes come first. After a fault there are no others, and no registers.
  std::vector<SavedGroup> groups;
  /// For a stop inside a call.
  bool is_in_call = false;
};

/// How to make sense of what compiled code leaves behind.
struct Legend {
  std::vector<Stop> sites;
  /// The sites of the kernel's barriers, by `Activation::resumption` less one.
  std::vector<std::uint32_t> barriers;
  /// By routine and register.
  std::vector<std::vector<SavedRegister>> registers;
  unsigned row_lanes = warp_size;
  std::vector<WindowUse> windows;
  std::uint32_t activation_bytes = 0;
  bool has_calls = false;
  bool uses_stack = false;
  /// Whether warps have more state than their registers, which then must be set up for each block.
  bool has_effects = false;
};

[[nodiscard]] inline std::size_t argument_words(const Routine& routine) {
  return routine.enter != nullptr ? routine.enter->results.size() : 0;
}

[[nodiscard]] inline std::size_t result_words(const Routine& routine) {
  const auto is_return = [](const Step& step) { return step.op->code == ir::Code::ret; };
  const auto last = std::find_if(routine.steps.rbegin(), routine.steps.rend(), is_return);
  return routine.enter != nullptr && last != routine.steps.rend() ? last->op->sources.size() : 0;
}

/// Where word `index` of a device function's arguments, and after them of its results, lies in its activation.
[[nodiscard]] constexpr std::uint32_t word_offset(std::size_t index) {
  return static_cast<std::uint32_t>(sizeof(Activation) + index * row_bytes);
}

}  // namespace warpemu::emulator::jit
