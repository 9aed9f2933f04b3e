// Hot handlers that work on registers alone. Each computes all 32 lanes, which vectorises, and keeps the active ones.
#pragma once

#include "emulator/interpreter/hot/rows.hpp"

namespace warpemu::emulator::hot {

template <class Cpu>
class Arithmetic {
 public:
  static Handler find(const ir::Op& op) {
    // clang-format off
    switch (op.code) {
      case Code::convert: return find_conversion(op.type, op.from);
      case Code::shuffle: return find_shuffle(static_cast<isa::lane::Shuffle>(op.immediate));
      case Code::launch_fact: case Code::parameter: case Code::block_fact: return find_broadcast(op);
      case Code::pack: return lanewise<pack>;
      case Code::high_half: return lanewise<high_half>;
      case Code::lane_index: return lane_index;
      case Code::warp_index: return warp_index;
      case Code::thread_index: return thread_index;
      default: break;
    }
    // clang-format on
    switch (op.type) {
      case Type::u32: return find_unsigned<U32>(op.code);
      case Type::u64: return find_unsigned<U64>(op.code);
      case Type::s32: return find_integer<std::int32_t>(op.code);
      case Type::s64: return find_integer<std::int64_t>(op.code);
      case Type::f32: return op.flushes ? find_flushing(op.code) : find_float<float>(op.code);
      case Type::f64: return find_float<double>(op.code);
      default: return nullptr;
    }
  }

 private:
  using R = Rows<Cpu>;
  using Code = ir::Code;
  using Type = isa::Type;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  template <auto Function, class Result, class... Sources, std::size_t... Index>
  [[gnu::always_inline]] static void apply(const Operands& operands, const Member& member, Result (*)(Sources...),
                                           std::index_sequence<Index...>) {
    const std::array<const std::byte*, sizeof...(Sources)> rows{operands.source<std::byte>(Index, member)...};
    Lanes<Slot<Result>> values;
    for (unsigned i = 0; i < warp_size; ++i) {
      values.of[i] = R::to_slot(
          Function(R::template from_slot<Sources>(reinterpret_cast<const Slot<Sources>*>(rows[Index])[i])...));
    }
    R::write(operands.result<Slot<Result>>(member), values, member.lanes);
  }

  template <class Result, class... Sources>
  static constexpr auto source_indices(Result (*)(Sources...)) {
    return std::index_sequence_for<Sources...>{};
  }

  template <auto Function>
  static const Step* lanewise(const Step* step, Members members, Context& context) {
    using Signature = decltype(Function);
    const Operands operands(*step, context);
    for (const Member& member : members)
      apply<Function>(operands, member, Signature{}, decltype(source_indices(Function)){});
    return step + 1;
  }

  template <isa::Compare How, class T>
  static const Step* compare(const Step* step, Members members, Context& context) {
    const Operands operands(*step, context);
    const LaneMask inversion = 0 - static_cast<LaneMask>(step->immediate);
    for (const Member& member : members) {
      const auto* a = operands.source<Slot<T>>(0, member);
      const auto* b = operands.source<Slot<T>>(1, member);
      Lanes<Slot<T>> holds;
      for (unsigned i = 0; i < warp_size; ++i) {
        holds.of[i] =
            isa::lane::compare<How>(R::template from_slot<T>(a[i]), R::template from_slot<T>(b[i])) ? ~Slot<T>{0} : 0;
      }
      R::write_predicate(operands.result<std::byte>(member), R::signs(holds) ^ inversion, member.lanes);
    }
    return step + 1;
  }

  template <class S>
  static const Step* select(const Step* step, Members members, Context& context) {
    const Operands operands(*step, context);
    for (const Member& member : members) {
      Lanes<S> values;
      R::merge(values.of, operands.source<S>(0, member), operands.source<S>(1, member),
               *operands.source<LaneMask>(2, member));
      R::write(operands.result<S>(member), values, member.lanes);
    }
    return step + 1;
  }

  template <class S>
  [[gnu::always_inline]] static const Step* fill(const Step* step, Members members, S first, S stride = 0) {
    Lanes<S> values;
    for (unsigned i = 0; i < warp_size; ++i) values.of[i] = first + i * stride;
    const std::int32_t result = step->result;
    for (const Member& member : members) R::write(reinterpret_cast<S*>(member.frame + result), values, member.lanes);
    return step + 1;
  }

  template <Code From, class T>
  static const Step* broadcast(const Step* step, Members members, Context& context) {
    const void* table = context.launch->arguments.data();
    if constexpr (From == Code::launch_fact) table = &context.launch->facts;
    if constexpr (From == Code::block_fact) table = &context.block->facts;
    T value;
    __builtin_memcpy(&value, static_cast<const std::byte*>(table) + step->immediate, sizeof value);
    return fill(step, members, R::to_slot(value));
  }

  static const Step* lane_index(const Step* step, Members members, Context& /*context*/) {
    return fill<U32>(step, members, 0, 1);
  }

  static const Step* warp_index(const Step* step, Members members, Context& /*context*/) {
    for (const Member& member : members) fill<U32>(step, {&member, 1}, member.warp->index);
    return step + 1;
  }

  static const Step* thread_index(const Step* step, Members members, Context& context) {
    const Operands operands(*step, context);
    const auto* rows = reinterpret_cast<const Lanes<U32>*>(context.cluster->thread_indices.data()) + step->immediate;
    for (const Member& member : members)
      R::write(operands.result<U32>(member), rows[3 * member.warp->index], member.lanes);
    return step + 1;
  }

  /// With the whole warp here, no member mask can name a lane that is missing, unless the lanes have several.
  template <isa::lane::Shuffle Mode>
  static const Step* shuffle(const Step* step, Members members, Context& context) {
    const Operands operands(*step, context);
    const std::int32_t flags = context.executable().place_of(*context.routine, step->op->results[1]);
    const ir::Value mask = step->op->sources.back();
    const bool masks_may_differ = step->op->has_members && !context.executable().program.literal_of(mask);
    const std::int32_t masks = masks_may_differ ? context.executable().place_of(*context.routine, mask) : 0;
    const Step* next = step + 1;
    for (const Member& member : members) {
      if (member.lanes != member.warp->live ||
          (masks_may_differ && lacks_members(context.at<U32>(member.frame, masks), member.lanes, *member.warp))) {
        next = handlers::compute(step, member, context);
        continue;
      }
      const U32* a = operands.source<U32>(0, member);
      const U32* b = operands.source<U32>(1, member);
      const U32* c = operands.source<U32>(2, member);
      Lanes<U32> from;
      Lanes<U32> in_range;
      Lanes<U32> values;
      for (unsigned i = 0; i < warp_size; ++i) {
        const isa::lane::ShuffleSource source = isa::lane::shuffle_source<Mode>(i, b[i], c[i]);
        from.of[i] = source.lane;
        in_range.of[i] = source.in_range ? ~U32{0} : 0;
      }
      for (unsigned i = 0; i < warp_size; ++i) values.of[i] = a[from.of[i]];
      R::write(operands.result<U32>(member), values, member.lanes);
      R::write_predicate(member.frame + flags, R::signs(in_range), member.lanes);
    }
    return next;
  }

  template <class S>
  [[gnu::always_inline]] static S same(S a) {
    return a;
  }
  [[gnu::always_inline]] static U64 pack(U32 low, U32 high) { return U64{high} << 32 | low; }
  [[gnu::always_inline]] static U32 high_half(U64 a) { return static_cast<U32>(a >> 32); }

  template <class T>
  static Handler find_comparison(Code code) {
    switch (code) {
      case Code::equal: return compare<isa::Compare::eq, T>;
      case Code::less: return compare<isa::Compare::lt, T>;
      case Code::less_equal: return compare<isa::Compare::le, T>;
      default: return nullptr;
    }
  }

  /// The operations for which the sign matters.
  template <class T>
  static Handler find_integer(Code code) {
    namespace lane = isa::lane;
    if constexpr (sizeof(T) == 4) {
      if (code == Code::mul_hi) return lanewise<lane::mul_hi<T>>;
      if (code == Code::mul_wide) return lanewise<lane::mul_wide<T>>;
      if (code == Code::mad_wide) return lanewise<lane::mad_wide<T>>;
      if (code == Code::div) return lanewise<lane::div<T>>;
      if (code == Code::rem) return lanewise<lane::rem<T>>;
    }
    if constexpr (std::is_signed_v<T>) {
      if (code == Code::abs) return lanewise<lane::abs<T>>;
    }
    switch (code) {
      case Code::min: return lanewise<lane::min<T>>;
      case Code::max: return lanewise<lane::max<T>>;
      case Code::shr: return lanewise<lane::shr<T>>;
      default: return find_comparison<T>(code);
    }
  }

  template <class U>
  static Handler find_unsigned(Code code) {
    namespace lane = isa::lane;
    switch (code) {
      case Code::move: return lanewise<same<U>>;
      case Code::select: return select<U>;
      case Code::add: return lanewise<lane::add<U>>;
      case Code::sub: return lanewise<lane::sub<U>>;
      case Code::neg: return lanewise<lane::neg<U>>;
      case Code::mul: return lanewise<lane::mul_lo<U>>;
      case Code::mad: return lanewise<lane::mad_lo<U>>;
      case Code::bit_and: return lanewise<lane::bit_and<U>>;
      case Code::bit_or: return lanewise<lane::bit_or<U>>;
      case Code::bit_xor: return lanewise<lane::bit_xor<U>>;
      case Code::bit_not: return lanewise<lane::bit_not<U>>;
      case Code::shl: return lanewise<lane::shl<U>>;
      case Code::funnel_left: return lanewise<lane::funnel_left_wrap>;
      case Code::funnel_right: return lanewise<lane::funnel_right_wrap>;
      default: return find_integer<U>(code);
    }
  }

  template <class F>
  static Handler find_float(Code code) {
    namespace lane = isa::lane;
    switch (code) {
      case Code::add: return lanewise<lane::fadd<F>>;
      case Code::sub: return lanewise<lane::fsub<F>>;
      case Code::mul: return lanewise<lane::fmul<F>>;
      case Code::mad: return lanewise<lane::ffma<F>>;
      case Code::div: return lanewise<lane::fdiv<F>>;
      case Code::sqrt: return lanewise<lane::fsqrt<F>>;
      case Code::rcp: return lanewise<lane::frcp<F>>;
      case Code::neg: return lanewise<lane::fneg<F>>;
      case Code::abs: return lanewise<lane::fabs<F>>;
      case Code::min: return lanewise<lane::fmin<F>>;
      case Code::max: return lanewise<lane::fmax<F>>;
      default: return find_comparison<F>(code);
    }
  }

  static Handler find_flushing(Code code) {
    switch (code) {
      case Code::add: return lanewise<isa::lane::fadd_ftz>;
      case Code::sub: return lanewise<isa::lane::fsub_ftz>;
      case Code::mul: return lanewise<isa::lane::fmul_ftz>;
      case Code::mad: return lanewise<isa::lane::ffma_ftz>;
      default: return nullptr;
    }
  }

  template <class To, class From>
  static constexpr Handler convert = lanewise<isa::lane::convert<To, From>>;

  template <class F, class OtherFloat>
  static Handler find_conversion_to_float(Type from) {
    switch (from) {
      case Type::s32: return convert<F, std::int32_t>;
      case Type::u32: return convert<F, U32>;
      case Type::s64: return convert<F, std::int64_t>;
      case Type::u64: return convert<F, U64>;
      default: return convert<F, OtherFloat>;
    }
  }

  static Handler find_conversion(Type to, Type from) {
    if (to == Type::f32) return find_conversion_to_float<float, double>(from);
    if (to == Type::f64) return find_conversion_to_float<double, float>(from);
    switch (from) {
      case Type::f32: return to == Type::s32 ? convert<std::int32_t, float> : convert<U32, float>;
      case Type::f64: return to == Type::s32 ? convert<std::int32_t, double> : convert<U32, double>;
      case Type::s8: return convert<U32, std::int8_t>;
      case Type::u8: return convert<U32, std::uint8_t>;
      case Type::s16: return convert<U32, std::int16_t>;
      case Type::u16: return convert<U32, std::uint16_t>;
      case Type::s32: return convert<U64, std::int32_t>;
      case Type::u32: return convert<U64, U32>;
      default: return convert<U32, U64>;
    }
  }

  static Handler find_broadcast(const ir::Op& op) {
    const bool is_wide = isa::bits_of(op.type) == 64;
    if (op.code == Code::block_fact) return broadcast<Code::block_fact, U32>;
    if (op.code == Code::launch_fact)
      return is_wide ? broadcast<Code::launch_fact, U64> : broadcast<Code::launch_fact, U32>;
    switch (op.type) {
      case Type::s8: return broadcast<Code::parameter, std::int8_t>;
      case Type::u8: return broadcast<Code::parameter, std::uint8_t>;
      case Type::s16: return broadcast<Code::parameter, std::int16_t>;
      case Type::u16: return broadcast<Code::parameter, std::uint16_t>;
      default: return is_wide ? broadcast<Code::parameter, U64> : broadcast<Code::parameter, U32>;
    }
  }

  static Handler find_shuffle(isa::lane::Shuffle mode) {
    using enum isa::lane::Shuffle;
    return mode == up ? shuffle<up> : mode == down ? shuffle<down> : mode == bfly ? shuffle<bfly> : shuffle<idx>;
  }
};

}  // namespace warpemu::emulator::hot
