// Hot loads, stores and atomic additions. Each finds a warp's region by its first lane's address, and leaves
// whatever does not fit that region to the general handler, which finds it elsewhere or reports the fault.
#pragma once

#include "emulator/interpreter/hot/rows.hpp"

namespace warpemu::emulator::hot {

template <class Cpu>
class Memory {
 public:
  static Handler find(const ir::Op& op) {
    switch (op.space) {
      case Space::global:
      case Space::generic: return find_in<Space::generic>(op);
      case Space::shared: return find_in<Space::shared>(op);
      case Space::local: return find_in<Space::local>(op);
      default: return nullptr;
    }
  }

 private:
  using R = Rows<Cpu>;
  using Space = isa::Space;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  /// Addresses are classified by half-warps, since a row of a 16 × 16 block is one.
  static constexpr unsigned half = warp_size / 2;
  static constexpr LaneMask half_mask = lane_bit(half) - 1;

  static Region stack_region(const Member& member, U64 start) {
    Stacks& stacks = member.warp->stacks;
    U32 lowest_top = ~U32{0};
    for (U32 i = 0; i < warp_size; ++i)
      lowest_top = std::min(lowest_top, stacks.tops[i] | ((member.lanes >> i & 1) - 1));
    return {start, lowest_top, stacks.bytes.data(), stacks.stride};
  }

  static Region window_region(const Context& context, const Member& member, U64 address) {
    const std::array<U64, 3>& windows = context.launch->facts.windows;
    const U64 local = windows[static_cast<std::size_t>(Window::local)];
    if (address - local < window_bytes) return stack_region(member, local);
    return {windows[static_cast<std::size_t>(Window::shared)] + context.shared.start, context.shared.size,
            context.shared.host};
  }

  /// A warp's addresses, as offsets into one region. Regions start aligned, so an offset is as aligned as its address.
  template <Space S, std::size_t Bytes>
  struct Target {
    using Address = std::conditional_t<S == Space::generic, U64, U32>;

    [[gnu::always_inline]] Target(const Step& of_step, Context& in_context, bool to_write)
        : step(of_step), context(in_context), operands(of_step, in_context), writes(to_write) {
      if constexpr (S == Space::shared) enter(context.shared);
    }

    /// Turns to a warp. As a rule it goes where the one before went.
    [[gnu::always_inline]] void aim(const Member& member) {
      addresses = operands.source<Address>(0, member);
      if constexpr (S == Space::local) enter(stack_region(member, 0));
      if constexpr (S == Space::generic) {
        const unsigned lane = first_lane(member.lanes);
        if (index(lane) < elements && lane_stride == 0) return;
        const U64 address = addresses[lane] + static_cast<U64>(step.immediate);
        enter(global_region(context, address, writes));
        if (host != nullptr) [[likely]] {
          if (writes) context.contacts.wrote_outside = true;
        } else if (step.op->space == Space::generic) {
          enter(window_region(context, member, address));
        }
      }
    }

    [[gnu::always_inline]] void enter(const Region& region) {
      host = region.host;
      lane_stride = region.lane_stride;
      bias = static_cast<Address>(static_cast<U64>(step.immediate) - region.start);
      elements = static_cast<Address>(region.size / Bytes);
    }

    /// Rotation carries any misalignment into the top bits, so that one comparison checks it with the range.
    [[gnu::always_inline]] Address index(unsigned lane) const {
      const Address offset = addresses[lane] + bias;
      constexpr int shift = std::countr_zero(Bytes);
      return shift == 0 ? offset : offset >> shift | offset << (8 * sizeof(Address) - shift) % (8 * sizeof(Address));
    }

    [[gnu::always_inline]] bool is_flat() const {
      return S == Space::shared || (S == Space::generic && lane_stride == 0);
    }

    /// The first of `Count` lanes' elements, if they are all in the region and each is `Stride` elements after the
    /// last.
    template <unsigned Count, unsigned Stride>
    [[gnu::always_inline]] std::byte* regular(unsigned first) const {
      const Address* row = addresses + first;
      if (!is_flat() || row[Count - 1] - row[0] != (Count - 1) * Stride * Bytes) return nullptr;
      const Address start = index(first);
      if (start >= elements || (Count - 1) * Stride >= elements - start) return nullptr;
      using Vector [[gnu::vector_size(sizeof(typename R::Words))]] = Address;
      constexpr unsigned width = R::template lanes_per_vector<Address>;
      Vector expected{};
      for (unsigned i = 0; i < width; ++i) expected[i] = i * Stride * Bytes;
      expected += row[0];
      typename R::Words differences{};
      for (unsigned i = 0; i < Count; i += width, expected += width * Stride * Bytes) {
        differences |= R::load(row + i) ^ __builtin_bit_cast(typename R::Words, expected);
      }
      if (!Cpu::is_zero(differences)) return nullptr;
      if (host == nullptr) __builtin_unreachable();
      return host + start * Bytes;
    }

    /// Where each lane's element lies, if they are many and all in the region. The other lanes get `nowhere`, so that
    /// a loop over all of them needs no branch: the end of a loop over a mask is hard to predict.
    [[gnu::always_inline]] bool find_all(LaneMask lanes, std::byte* nowhere, Lanes<U64>& places) const {
      if (!is_flat() || std::popcount(lanes) < least_found_together) return false;
      Lanes<Address> strays;
      Lanes<U64> spares;
      for (unsigned i = 0; i < warp_size; ++i) {
        strays.of[i] = index(i) >= elements ? ~Address{0} : 0;
        places.of[i] = reinterpret_cast<U64>(host) + static_cast<Address>(addresses[i] + bias);
        spares.of[i] = reinterpret_cast<U64>(nowhere);
      }
      if (lanes != all_lanes) R::merge(places.of, places.of, spares.of, lanes);
      return (R::signs(strays) & lanes) == 0;
    }

    /// Calls `visit(lane, host)` until a lane does not fit; returns that lane and those after it.
    template <class Visitor>
    [[gnu::always_inline]] LaneMask one_by_one(LaneMask lanes, const Visitor& visit) const {
      const std::size_t stride = S == Space::shared ? 0 : lane_stride;
      for (; lanes != 0; lanes &= lanes - 1) {
        const unsigned lane = first_lane(lanes);
        const U64 element = index(lane);
        if (element >= elements) [[unlikely]]
          break;
        visit(lane, host + element * Bytes + lane * stride);
      }
      return lanes;
    }

    [[gnu::always_inline]] void leave_to_general_handler(const Member& member, LaneMask lanes) const {
      if (lanes != 0) [[unlikely]]
        handlers::access(&step, {member.frame, member.warp, lanes}, context);
    }

    static constexpr int least_found_together = 8;

    const Step& step;
    Context& context;
    Operands operands;
    bool writes;
    const Address* addresses = nullptr;
    std::byte* host = nullptr;
    std::size_t lane_stride = 0;
    Address bias = 0;
    Address elements = 0;
  };

  /// The registers that an access reads or writes, an element each.
  template <class T, unsigned N>
  class Data {
   public:
    [[gnu::always_inline]] Data(const ir::Value* values, std::int32_t first_place, const Context& context)
        : invariants_(context.invariants), places_{first_place} {
      for (unsigned k = 1; k < N; ++k) places_[k] = context.executable().place_of(*context.routine, values[k]);
    }

    [[gnu::always_inline]] std::array<Slot<T>*, N> rows(const Member& member, bool may_be_invariant) const {
      std::array<Slot<T>*, N> rows;
      for (unsigned k = 0; k < N; ++k) {
        rows[k] =
            reinterpret_cast<Slot<T>*>((may_be_invariant && places_[k] < 0 ? invariants_ : member.frame) + places_[k]);
      }
      return rows;
    }

   private:
    std::byte* invariants_;
    std::array<std::int32_t, N> places_;
  };

  template <class T>
  [[gnu::always_inline]] static T element_at(const std::byte* host, std::size_t index) {
    T value;
    __builtin_memcpy(&value, host + index * sizeof(T), sizeof(T));
    return value;
  }

  template <class T>
  [[gnu::always_inline]] static void set_element(std::byte* host, std::size_t index, T value) {
    __builtin_memcpy(host + index * sizeof(T), &value, sizeof(T));
  }

  template <class T, unsigned N, unsigned Count, unsigned Stride, class AnyTarget>
  [[gnu::always_inline]] static bool load_regular(const AnyTarget& target, const std::array<Slot<T>*, N>& rows,
                                                  unsigned first) {
    const std::byte* host = target.template regular<Count, Stride>(first);
    if (host == nullptr) return false;
    for (unsigned k = 0; k < N; ++k) {
      if constexpr (N == 1 && Stride == 1 && sizeof(T) >= 4) {
        R::template copy<Count * sizeof(T)>(rows[k] + first, host);
      } else {
        alignas(64) Slot<T> values[Count];
        for (unsigned i = 0; i < Count; ++i) values[i] = R::to_slot(element_at<T>(host, i * Stride * N + k));
        R::template copy<sizeof values>(rows[k] + first, values);
      }
    }
    return true;
  }

  template <class T, class AnyTarget>
  [[gnu::always_inline]] static bool gather(const AnyTarget& target, Slot<T>* row, LaneMask lanes) {
    T nothing{};
    Lanes<U64> places;
    if (!target.find_all(lanes, reinterpret_cast<std::byte*>(&nothing), places)) return false;
    Lanes<Slot<T>> values;
#pragma GCC unroll 32
    for (unsigned i = 0; i < warp_size; ++i)
      values.of[i] = R::to_slot(element_at<T>(reinterpret_cast<std::byte*>(places.of[i]), 0));
    R::write(row, values, lanes);
    return true;
  }

  /// Calls `update(host, value)` for each lane in turn, if that can be done without a branch.
  template <class T, class AnyTarget, class Update>
  [[gnu::always_inline]] static bool scatter(const AnyTarget& target, const Slot<T>* row, LaneMask lanes,
                                             const Update& update) {
    T nothing{};
    Lanes<U64> places;
    if (!target.find_all(lanes, reinterpret_cast<std::byte*>(&nothing), places)) return false;
#pragma GCC unroll 32
    for (unsigned i = 0; i < warp_size; ++i) update(reinterpret_cast<std::byte*>(places.of[i]), static_cast<T>(row[i]));
    return true;
  }

  template <Space S, class T, unsigned N>
  static const Step* load(const Step* step, Members members, Context& context) {
    Target<S, N * sizeof(T)> target(*step, context, false);
    const Data<T, N> data(step->op->results.data(), step->result, context);
    for (const Member& member : members) {
      target.aim(member);
      const auto rows = data.rows(member, false);
      LaneMask lanes = member.lanes;
      if (lanes == all_lanes && load_regular<T, N, warp_size, 1>(target, rows, 0)) continue;
#pragma GCC unroll 2
      for (unsigned first = 0; first < warp_size; first += half) {
        if ((lanes >> first & half_mask) != half_mask) continue;
        if (load_regular<T, N, half, 0>(target, rows, first) || load_regular<T, N, half, 1>(target, rows, first)) {
          lanes &= ~(half_mask << first);
        }
      }
      if (lanes == 0 || (N == 1 && gather<T>(target, rows[0], lanes))) continue;
      lanes = target.one_by_one(lanes, [&](std::size_t lane, const std::byte* host) __attribute__((always_inline)) {
        for (unsigned k = 0; k < N; ++k) rows[k][lane] = R::to_slot(element_at<T>(host, k));
      });
      target.leave_to_general_handler(member, lanes);
    }
    return step + 1;
  }

  template <class T, unsigned N, unsigned Count, class AnyTarget>
  [[gnu::always_inline]] static bool store_regular(const AnyTarget& target, const std::array<Slot<T>*, N>& rows,
                                                   unsigned first) {
    std::byte* host = target.template regular<Count, 1>(first);
    if (host == nullptr) return false;
    if constexpr (N == 1 && sizeof(T) >= 4) {
      R::template copy<Count * sizeof(T)>(host, rows[0] + first);
    } else {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (unsigned i = 0; i < Count; ++i) {
        for (unsigned k = 0; k < N; ++k) set_element(host, i * N + k, static_cast<T>(rows[k][first + i]));
      }
    }
    return true;
  }

  template <Space S, class T, unsigned N>
  static const Step* store(const Step* step, Members members, Context& context) {
    Target<S, N * sizeof(T)> target(*step, context, true);
    const Data<T, N> data(step->op->sources.data() + 1, step->sources[1], context);
    for (const Member& member : members) {
      target.aim(member);
      const auto rows = data.rows(member, true);
      LaneMask lanes = member.lanes;
      if (lanes == all_lanes && store_regular<T, N, warp_size>(target, rows, 0)) continue;
      for (unsigned first = 0; first < warp_size; first += half) {
        if ((lanes >> first & half_mask) == half_mask && store_regular<T, N, half>(target, rows, first)) {
          lanes &= ~(half_mask << first);
        }
      }
      const auto replace = [](std::byte* host, T value) __attribute__((always_inline)) { set_element(host, 0, value); };
      if (N == 1 && scatter<T>(target, rows[0], lanes, replace)) continue;
      lanes = target.one_by_one(lanes, [&](std::size_t lane, std::byte* host) __attribute__((always_inline)) {
        for (unsigned k = 0; k < N; ++k) set_element(host, k, static_cast<T>(rows[k][lane]));
      });
      target.leave_to_general_handler(member, lanes);
    }
    return step + 1;
  }

  /// An integer addition whose old value nobody reads. Neighbouring lanes with one address share one host atomic.
  template <Space S, class T>
  static const Step* add_to_memory(const Step* step, Members members, Context& context) {
    Target<S, sizeof(T)> target(*step, context, true);
    T* cell = nullptr;
    T sum = 0;
    const auto flush = [&]() __attribute__((always_inline)) {
      if (sum != 0) std::atomic_ref(*cell).fetch_add(sum);
    };
    for (const Member& member : members) {
      target.aim(member);
      const T* addends = target.operands.template source<T>(1, member);
      const auto add = [](std::byte* host, T value)
                           __attribute__((always_inline)) { set_element<T>(host, 0, element_at<T>(host, 0) + value); };
      if (S == Space::shared && member.lanes == all_lanes && scatter<T>(target, addends, all_lanes, add)) continue;
      const LaneMask left =
          target.one_by_one(member.lanes, [&](std::size_t lane, std::byte* host) __attribute__((always_inline)) {
            if constexpr (S == Space::shared) {
              *reinterpret_cast<T*>(host) += addends[lane];
            } else if (reinterpret_cast<T*>(host) == cell) {
              sum += addends[lane];
            } else {
              flush();
              cell = reinterpret_cast<T*>(host);
              sum = addends[lane];
            }
          });
      target.leave_to_general_handler(member, left);
    }
    flush();
    context.warp = members.back().warp;
    context.note_release(false);
    return context.after(step);
  }

  template <Space S, class T, unsigned N>
  static Handler find_plain(const ir::Op& op) {
    if constexpr (sizeof(T) < 4 && N == 1) {
      if (op.code == ir::Code::load && isa::is_signed(op.type)) return load<S, std::make_signed_t<T>, N>;
    }
    return op.code == ir::Code::load ? load<S, T, N> : store<S, T, N>;
  }

  template <Space S>
  static Handler find_in(const ir::Op& op) {
    const unsigned bytes = isa::bytes_of(op.type);
    if (op.code == ir::Code::atomic) {
      if (S == Space::local || op.global_update != nullptr || !op.results.empty() || bytes > 8) return nullptr;
      constexpr Space space = S == Space::shared ? S : Space::generic;
      return bytes == 4 ? add_to_memory<space, U32> : add_to_memory<space, U64>;
    }
    if (op.is_ordered || op.is_indivisible) return nullptr;
    switch (op.code == ir::Code::load ? op.results.size() : op.sources.size() - 1) {
      case 1:
        return bytes == 1   ? find_plain<S, std::uint8_t, 1>(op)
               : bytes == 2 ? find_plain<S, std::uint16_t, 1>(op)
               : bytes == 4 ? find_plain<S, U32, 1>(op)
                            : find_plain<S, U64, 1>(op);
      case 2: return bytes == 4 ? find_plain<S, U32, 2>(op) : bytes == 8 ? find_plain<S, U64, 2>(op) : nullptr;
      case 4: return bytes == 4 ? find_plain<S, U32, 4>(op) : nullptr;
      default: return nullptr;
    }
  }
};

}  // namespace warpemu::emulator::hot
