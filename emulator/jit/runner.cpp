#include "emulator/jit/runner.hpp"

#include <algorithm>
#include <utility>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/cluster.hpp"
#include "emulator/interpreter/warp/groups.hpp"

namespace warpemu::emulator::jit {
namespace {

/// Compiled calls are on the host's stack. Deeper ones are the interpreter's.
constexpr std::size_t deepest_call = 32;
/// The safety net for waits that show no repeat, as in the interpreter: the budgets after which a block that polls, and
/// one that does not, is handed over, so that others get to run.
constexpr std::uint64_t polling_budgets = 16;
constexpr std::uint64_t working_budgets = 1 << 14;

}  // namespace

Runner::Runner(Context& context) : context_(context) {
  run_step = [](Interface* self, Place place, LaneMask lanes) { return self_of(self).interpret(place, lanes); };
  aim = [](Interface* self, AccessWindow* window, std::uint64_t address, std::uint64_t bytes) {
    return self_of(self).aim_window(*window, address, bytes);
  };
  keep_going = [](Interface* self) { return self_of(self).should_stop() ? 1U : 0U; };
}

void Runner::begin(const Compiled& compiled, const Launch& launch, Cluster& cluster) {
  const Legend& legend = compiled.legend;
  compiled_ = &compiled;
  launch_ = &launch;
  cluster_ = &cluster;
  is_cluster_fresh_ = false;
  // Memory may have been released since the last job.
  windows_.assign(legend.windows.size(), {});
  windows = windows_.data();
  for (const Routine& routine : launch.executable->routines) scratch_.grow_to(routine.layout.bytes);
  scratch = scratch_.data();
  const std::size_t warps = (volume(launch.facts.block) + warp_size - 1) / warp_size;
  activation_bytes = legend.activation_bytes;
  activations_.grow_to((warps + (legend.has_calls ? deepest_call : 0)) * activation_bytes);
  calls = activations_.data() + warps * activation_bytes;
  calls_end = calls + (legend.has_calls ? deepest_call : 0) * activation_bytes;
  arguments = launch.arguments.data();
  launch_facts = &launch.facts;
}

void Runner::start_block(std::uint64_t index) {
  if (is_cluster_fresh_) return advance_cluster(*cluster_);
  start_cluster(*cluster_, *launch_, index);
  Block& block = cluster_->blocks.front();
  enter_cluster(context_, *cluster_);
  enter_block(context_, block);
  invariants = context_.invariants;
  thread_indices = cluster_->thread_indices.data();
  facts = &block.facts;
  shared = {context_.shared.start, context_.shared.size, context_.shared.host};
  for (Warp& each : block.warps) stack_tops[each.index] = each.stacks.tops.data();
  is_cluster_fresh_ = !compiled_->legend.has_effects;
}

bool Runner::run(std::uint64_t index) {
  start_block(index);
  context_.signs = {};
  has_passed_barrier = 0;
  budgets_spent_ = 0;
  const bool has_ended = compiled_->code.entry()(this, activations_.data()) == 0;
  if (has_ended && is_cluster_fresh_) return true;
  try {
    if (has_ended) {
      for (Warp& each : context_.block->warps) end_threads(context_, each, all_lanes);
      return true;
    }
    is_cluster_fresh_ = false;
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    hand_over(context_, compiled_->legend, *this, activations_.data(), std::exchange(interrupted_, std::nullopt));
    if (failure) std::rethrow_exception(failure);
    return false;
  } catch (...) {
    rethrow_as_fault(*cluster_, context_);
  }
}

std::uint32_t Runner::interpret(Place place, LaneMask lanes) noexcept {
  context_.warp = &context_.block->warps[warp];
  context_.routine = &launch_->executable->routines[place >> 32];
  const Step& step = context_.routine->steps[static_cast<std::uint32_t>(place)];
  const Member member{scratch, context_.warp, lanes};
  // The warp's own mask stays whole, for the next block and for `hand_over`.
  const LaneMask whole = std::exchange(member.warp->live, live[warp]);
  const Step* next = nullptr;
  try {
    next = step.run(&step, {&member, 1}, context_);
  } catch (...) {
    failure_ = std::current_exception();
  }
  member.warp->live = whole;
  if (next == nullptr) return 1;
  // A system call may have freed memory.
  if (step.op->code == ir::Code::effect && step.op->origin != nullptr && step.op->origin->form->mnemonic == "call") {
    std::ranges::fill(windows_, AccessWindow{});
  }
  const bool is_paused = next == Context::paused_mark();
  if (!is_paused && !context_.signs.repeated) return 0;
  const LaneMask unfinished = is_paused ? context_.paused.lanes : 0;
  interrupted_ = {static_cast<std::uint32_t>(place), lanes & ~unfinished, unfinished};
  return 1;
}

std::byte* Runner::aim_window(AccessWindow& window, std::uint64_t address, std::uint64_t bytes) const {
  const WindowUse& use = compiled_->legend.windows[static_cast<std::size_t>(&window - windows)];
  Region region = use.space == isa::Space::shared ? context_.shared : global_region(context_, address, use.writes);
  if (region.host == nullptr && use.space == isa::Space::generic) {
    region = context_.shared;
    region.start += launch_->facts.windows[static_cast<std::size_t>(Window::shared)];
  }
  // Places are counted from the region's start, which is of no use when that is not aligned.
  const bool has_starts = region.size >= use.bytes && region.start % use.alignment == 0;
  window = {region.start, region.size, region.host, has_starts ? (region.size - use.bytes) / use.alignment + 1 : 0};
  const std::uint64_t offset = address - region.start;
  return region.holds(offset, bytes) && address % use.alignment == 0 ? region.host + offset : nullptr;
}

bool Runner::should_stop() {
  return context_.cause_to_stop() || ++budgets_spent_ >= (context_.signs.polled ? polling_budgets : working_budgets);
}

}  // namespace warpemu::emulator::jit
