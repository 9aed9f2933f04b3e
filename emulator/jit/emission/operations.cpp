// One operation for a whole warp: in scalars, in vectors, or through the interpreter's handler.
#include <algorithm>
#include <cstddef>

#include "emulator/jit/emission/arithmetic.hpp"
#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {

using ir::Code;

void Emitter::emit_operation(const ir::Op& op) {
  active_ = running_;
  if (!op.guard) return emit_unguarded(op);
  const Held predicate = registers_.read(op.guard->predicate);
  const Term holds = registers_.row_of(predicate);
  const Term passing = out_.binary("and", running_, op.guard->negated ? out_.invert(holds) : holds);
  if (predicate.shape.is_varying()) active_ = passing;
  // Arithmetic whose result is blended does nothing when no lane passes.
  const bool needs_no_branch = predicate.shape.is_varying() && assembly_.subject.emits(op);
  needs_no_branch ? emit_unguarded(op) : out_.when(out_.compare("ne", passing, 0), [&] { emit_unguarded(op); });
  if (op.code != Code::exit && op.code != Code::ret) return;

  running_ = out_.binary("and", running_, out_.invert(passing));
  const Label has_lanes = out_.new_label();
  out_.branch(out_.compare("ne", running_, 0), has_lanes, first_waiting(plan()));
  out_.begin(has_lanes);
}

void Emitter::emit_unguarded(const ir::Op& op) {
  switch (op.code) {
    case Code::barrier: return emit_barrier();
    case Code::call: return emit_call(op);
    case Code::ret: return emit_return(op);
    case Code::exit: return routine_index_ == 0 ? remove_lanes(active_) : stop_here();
    case Code::enter:
      for (std::size_t i = 0; i < op.results.size(); ++i) {
        write_result(op, i, {Shape::varying(), {out_.load(row_type(ir::Width::word), in_activation(word_offset(i)))}});
      }
      return;
    default: break;
  }
  if (assembly_.subject.emits(op)) return emit_pure(op);
  if (!emit_affine_access(op) && !emit_exchange(op)) emit_through_interpreter(op);
}

void Emitter::write_result(const ir::Op& op, std::size_t index, const Held& value) {
  const bool blends = analysis_.must_blend(op, op.results[index], block_);
  registers_.write(op.results[index], value, blends ? std::optional(active_) : std::nullopt);
}

void Emitter::emit_pure(const ir::Op& op) {
  const Derivation derived = analysis_.derivation_of(op);
  if (op.sources.empty()) return write_result(op, 0, read_index(op, derived.shape));
  std::vector<Held> sources;
  for (const ir::Value source : op.sources)
    sources.push_back(analysis_.sees_nan_bits(op) ? registers_.read(source) : registers_.read_unsettled(source));
  const bool settles_nan = analysis_.must_settle_nan(op);

  // A register that varies anyway is not worth a check.
  if (!derived.shape.is_varying() && !(derived.must_not_wrap && analysis_.shape_of(op.results[0]).is_varying())) {
    if (derived.must_not_wrap) expect_no_wrap(op, *derived.must_not_wrap);
    Held result{derived.shape};
    for (unsigned row = 0; row < (derived.shape.by_rows ? geometry().rows() : 1); ++row) {
      Terms bases;
      for (const Held& source : sources) bases.push_back(source.base(row));
      result.parts.push_back(emit_arithmetic(out_, op, bases, settles_nan));
    }
    return write_result(op, 0, result);
  }
  Terms rows;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const bool chooses = op.sources[i].width == ir::Width::predicate && op.type != isa::Type::pred;
    const Term row = registers_.row_of(sources[i]);
    rows.push_back(chooses ? registers_.lanes_of(row) : row);
  }
  const Term result = emit_arithmetic(out_, op, rows, settles_nan);
  write_result(op, 0, {Shape::varying(), {out_.reinterpret(result, row_type(op.results[0].width))}});
}

Held Emitter::read_index(const ir::Op& op, const Shape& shape) {
  const auto at = static_cast<std::int64_t>(op.immediate);
  if (shape.constant) return {shape, {constant(i32, *shape.constant)}};
  switch (op.code) {
    case Code::warp_index: return {shape, {warp_}};
    case Code::block_fact:
      return {shape, {out_.load_fixed(i32, out_.offset(fixed_pointer(offsetof(Interface, facts)), at))}};
    case Code::lane_index: {
      Held lanes{shape};
      for (unsigned lane = 0; lane < warp_size; lane += geometry().row_lanes)
        lanes.parts.push_back(constant(i32, lane));
      return lanes;
    }
    case Code::thread_index: {
      if (at == 0 && geometry().block[0] == geometry().threads) return {shape, {out_.binary("mul", warp_, warp_size)}};
      const Term rows = out_.offset(fixed_pointer(offsetof(Interface, thread_indices)),
                                    out_.binary("mul", out_.resize(warp_, 64), 3 * row_bytes));
      return registers_.read_fixed(shape, ir::Width::word, out_.offset(rows, at * row_bytes));
    }
    default: {
      const Term table = fixed_pointer(op.code == Code::parameter ? offsetof(Interface, arguments)
                                                                  : offsetof(Interface, launch_facts));
      const Term value = out_.load_fixed({isa::bits_of(op.type)}, out_.offset(table, at));
      return {shape, {out_.resize(value, scalar_type(op.results[0].width).bits, isa::is_signed(op.type))}};
    }
  }
}

void Emitter::expect_no_wrap(const ir::Op& op, std::size_t source) {
  const Held word = registers_.read(op.sources[source]);
  const bool is_signed = isa::is_signed(op.code == Code::convert ? op.from : op.type);
  const auto [least, most] = std::ranges::minmax(word.shape.pattern);
  // Counted from the type's lowest value, a base must leave room for the pattern on both sides.
  const auto lowest_base = static_cast<std::uint64_t>((is_signed ? 0x8000'0000 : 0) - least);
  const auto room = static_cast<std::uint64_t>(0xffff'ffff - (most - least));
  Term holds = constant(i1, 1);
  for (const Term& base : word.parts)
    holds = out_.binary("and", holds, out_.compare("ule", out_.binary("sub", base, lowest_base), room));
  out_.expect(holds, hand_over());
}

void Emitter::emit_through_interpreter(const ir::Op& op) {
  assembly_.legend.has_effects |= op.code == Code::effect;
  const Term scratch = fixed_pointer(offsetof(Interface, scratch));
  const auto slot_of = [&](ir::Value value) { return out_.offset(scratch, routine_.layout.offsets[value.index]); };
  for (const ir::Value source : op.sources) {
    if (!source.is_invariant) out_.store(registers_.read_row(source), slot_of(source));
  }
  // What is the same in every lane is computed for the first alone.
  const Shape shape = op.results.empty() ? Shape::varying() : analysis_.derivation_of(op).shape;
  const Term lanes = shape.is_varying() ? active_ : constant(i32, 1);
  const Term stopped = out_.call(i32, fixed_pointer(offsetof(Interface, run_step)), {interface_, place_of(op), lanes});
  const bool may_lack_members =
      op.has_members && (!active_.is_constant() || !analysis_.shape_of(op.sources.back()).is_uniform());
  const bool may_wait = (op.code == Code::effect && routine_.steps[steps_.at(&op)].pace != Pace::together) ||
                        (op.is_ordered && !op.results.empty()) || may_lack_members;
  if (may_wait || !ir::is_pure(op.code))
    out_.expect(out_.compare("eq", stopped, 0), may_wait ? hand_over() : stop_for_fault());
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    const ir::Width width = op.results[i].width;
    const Type type = shape.is_varying() ? row_type(width) : width == ir::Width::predicate ? i32 : scalar_type(width);
    const Term value = out_.load(type, slot_of(op.results[i]));
    write_result(op, i, {shape, {shape.is_varying() ? value : out_.resize(value, scalar_type(width).bits)}});
  }
}

}  // namespace warpemu::emulator::jit
