// Loads, stores and atomics, a lane at a time. Global memory is shared with other host threads, so ordered accesses
// to it are the host's own atomics.
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/atomics.hpp"
#include "emulator/interpreter/handlers.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using isa::Row;

constexpr std::size_t wide_bytes = 16;

/// Hosts have no portable 128-bit atomics, and PTX promises nothing between atomics of different sizes.
std::mutex& lock_of_wide(const void* memory) {
  struct alignas(64) Stripe {
    std::mutex mutex;
  };
  static constinit std::array<Stripe, 61> stripes;
  return stripes[reinterpret_cast<std::uintptr_t>(memory) / wide_bytes % stripes.size()].mutex;
}

class Access {
 public:
  Access(const Step& step, std::byte* frame, Context& context)
      : step_(step),
        op_(*step.op),
        context_(context),
        registers_(context, *context.routine, frame),
        sources_(context.rows.data()),
        results_(sources_ + op_.sources.size()),
        is_swap_(op_.code == Code::atomic && op_.sources.size() == (op_.type == isa::Type::b128 ? 5 : 3) &&
                 op_.origin->modifiers.vector == 1),
        count_(op_.code == Code::load ? op_.results.size() : (op_.sources.size() - 1) / (is_swap_ ? 2 : 1)) {}

  template <class T>
  void run(LaneMask lanes) {
    registers_.read(op_.sources, sources_);
    Row& addresses = sources_[0];
    const std::uint64_t address_bits = op_.sources[0].width == ir::Width::word ? ~std::uint32_t{0} : ~std::uint64_t{0};
    for (std::uint64_t& address : addresses) address = (address + op_.immediate) & address_bits;

    const AccessKind kind = kind_of_access(op_);
    const auto bytes = static_cast<unsigned>(count_ * sizeof(T));
    for (const unsigned lane : EachLane(lanes)) {
      const Location location =
          locate(context_, {kind, op_.space, addresses[lane], bytes, bytes, lane, op_.is_ordered});
      is_outside_ |= location.space == isa::Space::global;
      sight_ = mix_hash(sight_, addresses[lane] + lane);
      T* memory = reinterpret_cast<T*>(location.host);
      if (op_.type == isa::Type::b128) {
        access_wide(kind, reinterpret_cast<std::uint64_t*>(memory), lane);
      } else if (op_.is_indivisible && location.space == isa::Space::global) {
        access_at_once(kind, memory, lane);
      } else {
        access_elements(kind, memory, location.space, lane);
      }
    }
    registers_.write(op_.results, results_, lanes);

    if (changed_ && op_.is_ordered) context_.note_release(is_outside_);
    if (changed_) context_.contacts.wrote_outside |= is_outside_;
    if (!op_.is_ordered || op_.results.empty()) return;
    context_.note_poll(&step_, sight_, is_outside_, changed_);
    const unsigned lane = first_lane(lanes);
    context_.warp->last_poll = {context_.event(op_, lanes).site, op_.space, addresses[lane], results_[0][lane]};
  }

 private:
  template <class T>
  void access_elements(AccessKind kind, T* memory, isa::Space space, unsigned lane) {
    for (std::size_t i = 0; i < count_; ++i) access_element(kind, memory[i], space, i, lane);
  }

  template <class T>
  void access_at_once(AccessKind kind, T* memory, unsigned lane) {
    switch (count_ * sizeof(T)) {
      case 2: return access_packed<T>(kind, *reinterpret_cast<std::uint16_t*>(memory), lane);
      case 4: return access_packed<T>(kind, *reinterpret_cast<std::uint32_t*>(memory), lane);
      case 8: return access_packed<T>(kind, *reinterpret_cast<std::uint64_t*>(memory), lane);
      default: {
        const std::scoped_lock lock(lock_of_wide(memory));
        access_elements(kind, memory, isa::Space::global, lane);
      }
    }
  }

  /// A vector of `T` that fits one of the host's atomics.
  template <class T, class Packed>
  void access_packed(AccessKind kind, Packed& memory, unsigned lane) {
    const std::atomic_ref cell(memory);
    const Packed old = cell.load(std::memory_order_acquire);
    std::array<T, sizeof(std::uint64_t) / sizeof(T)> elements{};
    std::memcpy(elements.data(), &old, sizeof old);
    access_elements(kind, elements.data(), isa::Space::global, lane);
    if (kind == AccessKind::load) return;
    Packed fresh{};
    std::memcpy(&fresh, elements.data(), sizeof fresh);
    cell.store(fresh, std::memory_order_release);
  }

  template <class T>
  void access_element(AccessKind kind, T& memory, isa::Space space, std::size_t element, unsigned lane) {
    if (kind == AccessKind::load) {
      return see(element, lane, static_cast<std::uint64_t>(std::atomic_ref(memory).load(std::memory_order_acquire)));
    }
    const std::uint64_t b = sources_[1 + element][lane];
    if (kind == AccessKind::store) {
      changed_ |= std::atomic_ref(memory).load(std::memory_order_relaxed) != static_cast<T>(b);
      return std::atomic_ref(memory).store(static_cast<T>(b), std::memory_order_release);
    }
    if constexpr (std::is_unsigned_v<T>) {
      const std::uint64_t c = is_swap_ ? sources_[2][lane] : 0;
      const bool is_global = space == isa::Space::global;
      const Update<T> update =
          update_atomically(memory, is_global ? op_.global_update : op_.shared_update, b, c, is_global);
      changed_ |= update.changed;
      sight_ = mix_hash(sight_, b);
      see(element, lane, update.old);
    }
  }

  void access_wide(AccessKind kind, std::uint64_t* memory, unsigned lane) {
    using Wide = std::array<std::uint64_t, 2>;
    const auto operand = [&](std::size_t first) { return Wide{sources_[first][lane], sources_[first + 1][lane]}; };
    const std::scoped_lock lock(lock_of_wide(memory));
    const Wide old{memory[0], memory[1]};
    see(0, lane, old[0]);
    see(1, lane, old[1]);
    if (kind == AccessKind::load || (is_swap_ && old != operand(1))) return;
    const Wide fresh = operand(is_swap_ ? 3 : 1);
    changed_ |= fresh != old;
    std::memcpy(memory, fresh.data(), sizeof fresh);
  }

  void see(std::size_t element, unsigned lane, std::uint64_t value) {
    if (!op_.results.empty()) results_[element][lane] = value;
    sight_ = mix_hash(sight_, value);
  }

  const Step& step_;
  const ir::Op& op_;
  Context& context_;
  Registers registers_;
  Row* sources_;
  Row* results_;
  bool is_swap_;
  std::size_t count_;
  std::uint64_t sight_ = 0;
  bool is_outside_ = false;
  bool changed_ = false;
};

}  // namespace

const Step* handlers::access(const Step* step, const Member& member, Context& context) {
  context.warp = member.warp;
  Access access(*step, member.frame, context);
  const LaneMask lanes = member.lanes;
  const bool extends = step->op->code == Code::load && isa::is_signed(step->op->type);
  switch (isa::bytes_of(step->op->type)) {
    case 1: extends ? access.run<std::int8_t>(lanes) : access.run<std::uint8_t>(lanes); break;
    case 2: extends ? access.run<std::int16_t>(lanes) : access.run<std::uint16_t>(lanes); break;
    case 4: access.run<std::uint32_t>(lanes); break;
    default: access.run<std::uint64_t>(lanes);
  }
  return context.after(step);
}

}  // namespace warpemu::emulator
