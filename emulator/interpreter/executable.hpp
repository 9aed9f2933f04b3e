// A kernel in the form that the interpreter runs: pre-decoded steps over allocated registers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/lanes.hpp"
#include "emulator/lowering/lower.hpp"
#include "emulator/lowering/passes.hpp"
#include "emulator/settings.hpp"

namespace warpemu::emulator {

/// Bytes aligned for the widest vector.
class AlignedBytes {
 public:
  void resize(std::size_t bytes) { lines_.resize((bytes + sizeof(Line) - 1) / sizeof(Line)); }
  void grow_to(std::size_t bytes) {
    if (bytes > size()) resize(bytes);
  }
  [[nodiscard]] std::size_t size() const { return lines_.size() * sizeof(Line); }
  [[nodiscard]] std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
  [[nodiscard]] const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> lines_;
};

class Observer;
struct Context;
struct Step;
struct Warp;

/// Lanes of one warp that run a step. There is at least one.
struct Member {
  std::byte* frame;
  Warp* warp;
  LaneMask lanes;
};

/// One, unless the step's `Pace` allows more.
using Members = std::span<const Member>;

/// Runs one step, and returns the next or what `Context::pause` returns. It reads all its sources before it writes a
/// result, since they may share a slot, and leaves other lanes alone.
using Handler = const Step* (*)(const Step* step, Members members, Context& context);

/// What a step means to warps that run in lockstep.
enum class Pace : std::uint8_t {
  /// Its handler takes them all at once, and never needs to pause.
  together,
  /// The same, when no warp has live lanes elsewhere.
  whole_warps,
  jump,
  branch,
  /// The branch is taken where its predicate does not hold.
  inverted_branch,
  /// A plain wait for the whole block.
  barrier,
  exit,
  guarded_exit,
  /// Each warp must go on by itself.
  alone,
};

struct Step {
  Handler run = nullptr;
  /// The places of the first result and sources: an offset into the frame or, if negative, from the end of the
  /// launch's invariants. Handlers with more operands find them through `op`.
  std::int32_t result = 0;
  std::array<std::int32_t, 3> sources{};
  /// The operation's. For a branch, the distance to its target in steps.
  std::int64_t immediate = 0;
  const ir::Op* op = nullptr;
  Pace pace = Pace::alone;
};

struct Routine {
  const ir::Function* function = nullptr;
  FrameLayout layout;
  std::vector<Step> steps;
  /// Under an observer, by step: the handlers that those of `watching.hpp` stand in for.
  std::vector<Handler> watched;
  /// The first step of each block.
  std::vector<std::uint32_t> block_starts;
  /// Its results receive the arguments. Null for a kernel.
  const ir::Op* enter = nullptr;
};

struct CpuKernels;

/// Immutable once made, and shared by every launch of the kernel.
struct Executable {
  /// The observer is null unless one watches warps. Throws a `Fault` when the kernel needs something unsupported.
  Executable(std::shared_ptr<const ModuleImage> module_image, std::uint32_t kernel_index, const Settings& settings,
             const Observer* observer);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  [[nodiscard]] const isa::Function& kernel() const { return *program.functions.front().source; }
  [[nodiscard]] std::int32_t place_of(const Routine& routine, ir::Value value) const {
    return value.is_invariant ? invariant_places[value.index] : routine.layout.offsets[value.index];
  }

  std::shared_ptr<const ModuleImage> image;
  ir::Program program;
  ParameterLayout parameters;
  CpuLevel cpu_level;
  const CpuKernels* cpu;
  /// Whether each instruction is announced, so that warps cannot run in lockstep.
  bool is_stepped;
  /// The kernel comes first.
  std::vector<Routine> routines;
  std::unordered_map<std::uint64_t, const Routine*> routine_at_address;
  /// A launch copies `literals` and runs `prologue` over the copy.
  std::vector<std::int32_t> invariant_places;
  AlignedBytes literals;
  Routine prologue;
  /// The most sources and results that any one operation has.
  std::size_t most_operands = 0;
};

}  // namespace warpemu::emulator
