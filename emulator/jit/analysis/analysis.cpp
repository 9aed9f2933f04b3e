#include "emulator/jit/analysis/analysis.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

#include "emulator/effects/catalogue.hpp"
#include "emulator/jit/emission/arithmetic.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;
using isa::Space;

/// A loop runs one thread at a time when it has no more operations than this for each scattered access.
constexpr std::size_t operations_per_scattered_access = 8;
/// A fact may need a round over the function for each register that it passes through. After looking at this many
/// operations, the analysis assumes the worst of all registers.
constexpr std::size_t most_visits = 1 << 19;
/// Thousands of nested loops take as many rounds, each over as many sets. This is in words of sets, and an operation on
/// one counts for some more.
constexpr std::size_t most_effort = 1 << 28;
constexpr std::size_t effort_per_set = 16;

bool is_float_arithmetic(const ir::Op& op) {
  return isa::is_float(op.type) && op.code >= Code::add && op.code <= Code::rcp;
}

/// Every f32 operation makes a NaN canonical, but f64 ones pass it on.
enum class NanUse : std::uint8_t { ignores_bits, passes_on, shows_bits };

NanUse nan_use_of(const ir::Op& op) {
  const bool compares = op.code == Code::equal || op.code == Code::less || op.code == Code::less_equal;
  if (compares && isa::is_float(op.type)) return NanUse::ignores_bits;
  if (op.code == Code::convert && isa::is_float(op.from))
    return isa::is_float(op.type) ? NanUse::passes_on : NanUse::ignores_bits;
  if (is_float_arithmetic(op)) return op.type == isa::Type::f32 ? NanUse::ignores_bits : NanUse::passes_on;
  return op.code == Code::move || op.code == Code::select ? NanUse::passes_on : NanUse::shows_bits;
}

template <class T>
bool update(T& target, const T& value) {
  return std::exchange(target, value) != value;
}

}  // namespace

Subject::Subject(const Executable& of_kernel, const isa::Extent& block) : executable(of_kernel), geometry(block) {
  const ir::Program& program = executable.program;
  for (const ir::Invariant& invariant : program.invariants) {
    invariants.push_back(invariant.literal ? Shape::of_constant(*invariant.literal) : Shape::varying());
  }
  for (const ir::Op& op : program.prologue) {
    std::vector<Shape> sources;
    for (const ir::Value source : op.sources) sources.push_back(invariants[source.index]);
    const Derivation derived = derive(op, sources, geometry);
    if (op.results.size() == 1 && !derived.must_not_wrap) invariants[op.results[0].index] = derived.shape;
  }
  for (const Routine& routine : executable.routines) {
    uses_stack |=
        std::ranges::any_of(routine.steps, [](const Step& step) { return step.op->effect == allocate_on_stack; });
  }
}

bool Subject::emits(const ir::Op& op) const { return ir::is_pure(op.code) && has_arithmetic(op, executable.cpu_level); }

bool Subject::is_plain_access(const ir::Op& op) const {
  const bool is_flat =
      op.space == Space::global || op.space == Space::shared || (op.space == Space::generic && !uses_stack);
  return (op.code == Code::load || op.code == Code::store) && !op.is_ordered && !op.is_indivisible && is_flat;
}

Analysis::Analysis(const Subject& subject, const ir::Function& function)
    : subject_(subject),
      function_(function),
      shapes_(function.registers.size()),
      shows_nan_bits_(shapes_.size()),
      crosses_barrier_(shapes_.size()) {
  const Set none(shapes_.size());
  for (const ir::Block& block : function.blocks) {
    const bool only_exits =
        !blocks_.empty() && block.ops.size() == 1 && block.ops[0].code == Code::exit && function.source->is_kernel;
    blocks_.push_back({.live_in = none,
                       .live_out = none,
                       .waiting = Set(function.blocks.size()),
                       .spared = none,
                       .only_exits = only_exits});
  }
  find_liveness();
  find_visible_nans();
  blocks_[0].is_reached = true;
  blocks_[0].lacks_lanes = !function.source->is_kernel || subject.geometry.threads % warp_size != 0;
  for_each_in(blocks_[0].live_in, [&](std::uint32_t reg) { shapes_[reg] = Shape::uniform(0); });
  settle();
  if (choose_lane_loops()) settle();
}

Shape Analysis::shape_of(ir::Value value) const {
  if (value.is_invariant) return subject_.invariants[value.index];
  const Shape& shape = shapes_[value.index];
  return shape.kind == Shape::Kind::unwritten ? Shape::uniform(0) : shape;
}

Derivation Analysis::derivation_of(const ir::Op& op) const {
  std::vector<Shape> sources;
  for (const ir::Value source : op.sources) sources.push_back(shape_of(source));
  if (is_plain_vote(op)) return {Shape::uniform()};
  if (subject_.emits(op)) return derive(op, sources, subject_.geometry);
  if (ir::is_pure(op.code))
    return {std::ranges::all_of(sources, &Shape::is_uniform) ? Shape::uniform() : Shape::varying()};
  if (op.code != Code::load || !subject_.is_plain_access(op) || !sources[0].is_level()) return {Shape::varying()};
  Shape loaded = Shape::uniform();
  loaded.by_rows = sources[0].by_rows;
  return {loaded};
}

bool Analysis::is_plain_vote(const ir::Op& op) const {
  if (op.code != Code::exchange || (op.has_members && !shape_of(op.sources.back()).is_uniform())) return false;
  return op.origin->form->mnemonic == "vote" || op.origin->form->mnemonic == "activemask";
}

bool Analysis::must_blend(const ir::Op& op, ir::Value result, std::uint32_t block) const {
  if (function_.registers[result.index].is_temporary) return false;
  return blocks_[block].spared[result.index] || (op.guard && shape_of(op.guard->predicate).is_varying());
}

void Analysis::spend(std::size_t set_operations) const {
  effort_ += set_operations * (effort_per_set + std::max(shapes_.size(), blocks_.size()) / Set::bits_per_block);
  if (effort_ > most_effort) throw TooTangled();
}

void Analysis::step_back(const ir::Op& op, Set& live) const {
  for (const ir::Value result : op.results) {
    if (!op.guard || function_.registers[result.index].is_temporary) live.reset(result.index);
  }
  ir::for_each_read(op, [&](ir::Value value) {
    if (!value.is_invariant) live.set(value.index);
  });
}

std::vector<Set> Analysis::live_sets(std::uint32_t block) const {
  const std::vector<ir::Op>& ops = function_.blocks[block].ops;
  std::vector<Set> sets(ops.size());
  Set live = blocks_[block].live_out;
  for (std::size_t i = ops.size(); i-- > 0;) {
    step_back(ops[i], live);
    sets[i] = live;
  }
  return sets;
}

void Analysis::find_liveness() {
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t index = blocks_.size(); index-- > 0;) {
      const ir::Block& block = function_.blocks[index];
      spend(block.successors.size() + block.ops.size());
      for (const std::uint32_t successor : block.successors) blocks_[index].live_out |= blocks_[successor].live_in;
      Set live = blocks_[index].live_out;
      for (const ir::Op& op : std::views::reverse(block.ops)) {
        step_back(op, live);
        if (op.code == Code::barrier && function_.source->is_kernel) crosses_barrier_ |= live;
      }
      changed |= update(blocks_[index].live_in, live);
    }
  }
}

bool Analysis::sees_nan_bits(const ir::Op& op) const {
  const NanUse use = nan_use_of(op);
  return use == NanUse::shows_bits || (use == NanUse::passes_on && shows_nan_bits_[op.results[0].index]);
}

bool Analysis::must_settle_nan(const ir::Op& op) const {
  return shows_nan_bits_[op.results[0].index] && !settles_when_read(op.results[0]);
}

void Analysis::find_visible_nans() {
  std::size_t visits = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    if (visits > most_visits) shows_nan_bits_.set();
    for (const auto& block : std::views::reverse(function_.blocks)) {
      for (const ir::Op& op : std::views::reverse(block.ops)) {
        ++visits;
        if (!sees_nan_bits(op)) continue;
        for (const ir::Value source : op.sources)
          changed |= !source.is_invariant && !shows_nan_bits_.test_set(source.index);
      }
    }
  }
  // One that crosses a barrier is handed over as it is.
  Set computed(shapes_.size());
  Set otherwise = crosses_barrier_;
  for (const ir::Block& block : function_.blocks) {
    for (const ir::Op& op : block.ops) {
      const std::optional<std::uint64_t> moved =
          op.code == Code::move ? shape_of(op.sources[0]).constant : std::nullopt;
      if (moved && !std::isnan(std::bit_cast<float>(static_cast<std::uint32_t>(*moved)))) continue;
      const bool is_computed = is_float_arithmetic(op) && op.type == isa::Type::f32;
      for (const ir::Value result : op.results) (is_computed ? computed : otherwise).set(result.index);
    }
  }
  settles_when_read_ = (computed - otherwise) & shows_nan_bits_;
}

/// Shapes decide which branches diverge, and those decide which writes blend. Both only ever get more general.
void Analysis::settle() {
  std::size_t visits = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    if (visits > most_visits) std::ranges::fill(shapes_, Shape::varying());
    for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
      if (!blocks_[index].is_reached) continue;
      visits += function_.blocks[index].ops.size();
      changed |= spread_shapes(index);
      changed |= spread_flow(index);
    }
  }
}

bool Analysis::spread_shapes(std::uint32_t index) {
  BlockPlan& plan = blocks_[index];
  spend(plan.waiting.count());
  for_each_in(plan.waiting, [&](std::uint32_t other) { plan.spared |= blocks_[other].live_in; });
  bool changed = false;
  for (const ir::Op& op : function_.blocks[index].ops) {
    if (op.results.empty()) continue;
    const Shape made = plan.is_in_lane_loop ? Shape::varying() : derivation_of(op).shape;
    for (const ir::Value result : op.results) {
      Shape& shape = shapes_[result.index];
      changed |= update(shape, must_blend(op, result, index) ? Shape::varying() : meet(shape, made));
    }
  }
  return changed;
}

bool Analysis::spread_flow(std::uint32_t index) {
  const ir::Block& block = function_.blocks[index];
  BlockPlan& plan = blocks_[index];
  const ir::Op& last = block.ops.back();
  plan.diverges |= last.code == Code::branch_table ||
                   (last.code == Code::branch && (plan.is_in_lane_loop || shape_of(last.sources[0]).is_varying()));
  const auto leaves = [](const ir::Op& op) { return op.code == Code::exit || op.code == Code::ret; };
  const bool loses_lanes = plan.lacks_lanes || std::ranges::any_of(block.ops, leaves);
  const Set waiting = plan.waiting;

  // With no lane here, control passes on at once.
  bool changed = arrive(waiting, loses_lanes);
  Set candidates = waiting;
  bool has_exit = false;
  for (const std::uint32_t successor : block.successors) {
    if (!plan.diverges) candidates = waiting;
    has_exit = blocks_[successor].only_exits || (has_exit && plan.diverges);
    if (!blocks_[successor].only_exits) candidates.set(successor);
    if (!plan.diverges) changed |= arrive(candidates, loses_lanes || has_exit);
  }
  return (plan.diverges && arrive(candidates, loses_lanes || has_exit)) || changed;
}

/// Control goes to the lowest of the blocks that may have lanes, and the others wait.
bool Analysis::arrive(const Set& candidates, bool lacks_lanes) {
  if (candidates.none()) return false;
  constexpr std::size_t copies_and_comparisons = 8;
  spend(copies_and_comparisons);
  const std::size_t lowest = candidates.find_first();
  BlockPlan& next = blocks_[lowest];
  bool changed = update(next.is_reached, true);
  changed |= update(next.lacks_lanes, next.lacks_lanes || lacks_lanes);
  changed |= update(next.waiting, (next.waiting | candidates).reset(lowest));
  return changed;
}

bool Analysis::choose_lane_loops() {
  bool chose = false;
  // From the end, so that an outer loop is tried before those in it.
  for (auto last = static_cast<std::uint32_t>(blocks_.size()); last-- > 0;) {
    for (const std::uint32_t first : function_.blocks[last].successors) {
      if (first > last || blocks_[last].is_in_lane_loop || !suits_lane_loop(first, last)) continue;
      blocks_[first].lane_loop_end = last;
      for (std::uint32_t index = first; index <= last; ++index) blocks_[index].is_in_lane_loop = true;
      chose = true;
    }
  }
  return chose;
}

/// Lanes with different trip counts that chase their own addresses make poor vectors.
bool Analysis::suits_lane_loop(std::uint32_t first, std::uint32_t last) const {
  spend(blocks_.size() / effort_per_set);
  std::size_t operations = 0;
  std::size_t scattered = 0;
  bool leaves_unevenly = false;
  for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
    const ir::Block& block = function_.blocks[index];
    const bool is_inside = index >= first && index <= last;
    for (const std::uint32_t successor : block.successors) {
      if (is_inside ? successor < first || (successor == first && index != last)
                    : successor > first && successor <= last)
        return false;
      leaves_unevenly |= is_inside && successor > last && blocks_[index].diverges;
    }
    if (!is_inside) continue;
    for (const ir::Op& op : block.ops) {
      const bool is_access = subject_.is_plain_access(op);
      const bool is_arithmetic = subject_.emits(op) && !op.sources.empty();
      if (!is_access && !is_arithmetic && op.code != Code::jump && op.code != Code::branch) return false;
      const bool moves =
          is_access && !op.sources[0].is_invariant && std::ranges::any_of(block.ops, [&](const ir::Op& other) {
            return std::ranges::find(other.results, op.sources[0]) != other.results.end();
          });
      scattered += moves && shape_of(op.sources[0]).is_varying() ? 1 : 0;
      ++operations;
    }
  }
  return leaves_unevenly && operations <= scattered * operations_per_scattered_access;
}

}  // namespace warpemu::emulator::jit
