// Operations that compilers use to take structures apart and put them together are followed bit by bit, and count as
// copies. All others spoil what they might, and count as computation.
#include "emulator/observers/sanitizer/values/propagation.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "emulator/lowering/shuffles.hpp"
#include "isa/form.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using isa::Type;

constexpr std::uint64_t all_bits = ~std::uint64_t{0};
constexpr unsigned word_bits = 32;

std::uint64_t extend(std::uint64_t bits, Type type) {
  const unsigned unused = 64 - isa::bits_of(type);
  if (!isa::is_signed(type)) return bits << unused >> unused;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

Taint computed(Taint taint, std::uint64_t bits = all_bits) {
  taint.bits = taint.bits != 0 ? bits : 0;
  taint.origin.is_computed = true;
  return taint;
}

/// One lane of an operation, of whose sources some are tainted.
class LaneRule {
 public:
  LaneRule(const ir::Op& op, const Activation& registers, unsigned lane) : op_(op), registers_(registers), lane_(lane) {
    for (const ir::Value source : op.sources) {
      const Taint taint = registers.taint(source, lane);
      if (taint.bits != 0 && (all_.bits == 0 || (taint.origin.is_computed && !all_.origin.is_computed))) {
        all_.origin = taint.origin;
      }
      all_.bits |= taint.bits;
    }
  }

  [[nodiscard]] Taint result() const {
    switch (op_.code) {
      case Code::move: return all_;
      case Code::pack: return copied(bits(0) | bits(1) << word_bits);
      case Code::high_half: return copied(bits(0) >> word_bits);
      case Code::convert:
        return is_integer() && !isa::is_float(op_.from) ? copied(extend(bits(0), op_.from)) : spoilt();
      case Code::select: return bits(2) != 0 ? computed(taint(2)) : taint(value(2) != 0 ? 0 : 1);
      case Code::bit_and: return masked(all_.bits & (bits(0) | value(0)) & (bits(1) | value(1)));
      case Code::bit_or: return masked(all_.bits & (bits(0) | ~value(0)) & (bits(1) | ~value(1)));
      case Code::bit_xor: return computed(all_, has_twin_sources() ? 0 : all_.bits);
      case Code::bit_not: return computed(all_, all_.bits);
      case Code::shl:
      case Code::shr: return bits(1) != 0 ? spoilt() : shifted();
      case Code::funnel_left:
      case Code::funnel_right: return bits(2) != 0 ? spoilt() : funnelled();
      case Code::equal: return is_integer() && ((value(0) ^ value(1)) & ~all_.bits) != 0 ? Taint{} : spoilt();
      case Code::mul:
      case Code::mad: return is_integer() && (is_zero(0) || is_zero(1)) ? addend() : carried();
      case Code::sub: return is_integer() && has_twin_sources() ? Taint{} : carried();
      case Code::add:
      case Code::neg: return carried();
      case Code::compute: return by_mnemonic();
      default: return spoilt();
    }
  }

 private:
  [[nodiscard]] Taint taint(std::size_t source) const { return registers_.taint(op_.sources[source], lane_); }
  [[nodiscard]] std::uint64_t bits(std::size_t source) const { return taint(source).bits; }
  [[nodiscard]] std::uint64_t value(std::size_t source) const { return registers_.value(op_.sources[source], lane_); }
  [[nodiscard]] bool is_zero(std::size_t source) const { return (bits(source) | value(source)) == 0; }
  [[nodiscard]] bool is_integer() const { return !isa::is_float(op_.type); }
  [[nodiscard]] bool has_twin_sources() const { return op_.sources[0] == op_.sources[1]; }

  [[nodiscard]] Taint copied(std::uint64_t undefined) const { return {undefined, all_.origin}; }
  [[nodiscard]] Taint spoilt() const { return computed(all_); }
  [[nodiscard]] Taint addend() const { return op_.code == Code::mad ? computed(taint(2)) : Taint{}; }
  /// In integers, only higher bits depend on a bit.
  [[nodiscard]] Taint carried() const { return is_integer() ? computed(all_, all_.bits | (0 - all_.bits)) : spoilt(); }

  /// Fields are cut out with constants, and joined to words that have room for them. Anything else is arithmetic.
  [[nodiscard]] Taint masked(std::uint64_t undefined) const {
    const bool has_whole_word = std::max(bits(0), bits(1)) == low_bits(isa::bits_of(op_.type));
    const bool has_constant = op_.sources[0].is_invariant || op_.sources[1].is_invariant || is_zero(0) || is_zero(1);
    return has_whole_word && !has_constant ? computed(all_, undefined) : copied(undefined);
  }

  /// By whole bytes it moves a field, and otherwise it is a product or a quotient.
  [[nodiscard]] Taint moved_by(std::uint64_t distance, std::uint64_t undefined) const {
    return distance % 8 == 0 ? copied(undefined) : computed(all_, undefined);
  }

  [[nodiscard]] Taint shifted() const {
    const std::uint64_t distance = value(1);
    const std::uint64_t undefined = extend(bits(0), op_.type);
    if (op_.code == Code::shr && isa::is_signed(op_.type)) {
      const std::int64_t spread = static_cast<std::int64_t>(undefined) >> std::min<std::uint64_t>(distance, 63);
      return moved_by(distance, static_cast<std::uint64_t>(spread));
    }
    if (distance >= 64) return {};
    return moved_by(distance, op_.code == Code::shl ? undefined << distance : undefined >> distance);
  }

  [[nodiscard]] Taint funnelled() const {
    const std::uint64_t distance = value(2) % word_bits;
    const std::uint64_t both = bits(0) | bits(1) << word_bits;
    return moved_by(distance, both >> (op_.code == Code::funnel_left ? word_bits - distance : distance));
  }

  [[nodiscard]] Taint by_mnemonic() const {
    const std::string_view name = op_.origin->form->mnemonic;
    if (name == "prmt" || name == "bfi") return rearranged(2);
    if (name == "bfe") return rearranged(1);
    const Type type = op_.origin->modifiers.type();
    if ((type != Type::f16x2 && type != Type::bf16x2) || name == "cvt" || name == "setp") return spoilt();
    const auto half = [&](std::uint64_t mask) { return (all_.bits & mask) != 0 ? mask : 0; };
    return computed(all_, half(0xffff) | half(0xffff'0000));
  }

  /// The instruction moves the marks of its first sources as it moves their bits. The other sources say how.
  [[nodiscard]] Taint rearranged(std::size_t data_sources) const {
    std::array<isa::Row, 4> sources{};
    for (std::size_t i = 0; i < op_.sources.size(); ++i) {
      if (i >= data_sources && bits(i) != 0) return spoilt();
      sources[i][0] = i < data_sources ? bits(i) : value(i);
    }
    isa::Row result;
    op_.computation({sources.data(), &result, lane_bit(0), &op_.origin->modifiers, op_.immediate});
    return copied(result[0]);
  }

  const ir::Op& op_;
  const Activation& registers_;
  unsigned lane_;
  /// The bits of all sources, with the origin that matters most.
  Taint all_;
};

LaneMask lanes_with_taint(const ir::Op& op, const Activation& registers) {
  LaneMask tainted = 0;
  for (const ir::Value source : op.sources) tainted |= registers.tainted(source);
  return tainted;
}

unsigned source_lane(const ExchangeParty& party, unsigned lane) {
  const auto b = static_cast<std::uint32_t>(party.registers.value(party.op->sources[1], lane));
  const auto c = static_cast<std::uint32_t>(party.registers.value(party.op->sources[2], lane));
  return shuffle_source(*party.op, lane, b, c).lane;
}

LaneMask members_of(const ExchangeParty& party, unsigned lane) {
  return party.op->has_members ? static_cast<LaneMask>(party.registers.value(party.op->sources.back(), lane))
                               : all_lanes;
}

/// The taint of some lane's first source, among `lanes`, or nothing when none of them takes part.
std::optional<Taint> offered_by(std::span<const ExchangeParty> parties, LaneMask lanes) {
  std::optional<Taint> offered;
  for (const ExchangeParty& party : parties) {
    if ((party.lanes & lanes) == 0) continue;
    const LaneMask tainted = party.registers.tainted(party.op->sources[0]) & party.lanes & lanes;
    if (tainted != 0) return party.registers.taint(party.op->sources[0], first_lane(tainted));
    offered.emplace();
  }
  return offered;
}

Taint exchanged(std::span<const ExchangeParty> parties, const ExchangeParty& party, unsigned lane) {
  const ir::Op& op = *party.op;
  if (op.code != Code::shuffle) return computed(offered_by(parties, members_of(party, lane)).value_or(Taint{}));
  for (const ir::Value chooser : {op.sources[1], op.sources[2]}) {
    if (const Taint choice = party.registers.taint(chooser, lane); choice.bits != 0) return computed(choice);
  }
  const unsigned source = source_lane(party, lane);
  const Site site{party.registers.routine().function->source, op.origin};
  return offered_by(parties, lane_bit(source) & members_of(party, lane))
      .value_or(Taint{all_bits, {site, source, Origin::Kind::inactive_lane, true}});
}

/// A product's padding may be anything where its results are dropped, so only what it adds to is followed.
void propagate_accumulators(const ExchangeParty& party) {
  const ir::Op& op = *party.op;
  const std::string_view name = op.origin->form->mnemonic;
  const bool accumulates = (name == "mma" || name == "wmma") && op.origin->operands.size() > 3 &&
                           op.origin->operands[3].elements.size() == op.results.size();
  std::vector<std::array<Taint, warp_size>> taints(accumulates ? op.results.size() : 0);
  const auto count = [&](std::size_t operand) {
    return std::max<std::size_t>(op.origin->operands[operand].elements.size(), 1);
  };
  for (std::size_t i = 0; i < taints.size(); ++i) {
    const ir::Value source = op.sources[count(1) + count(2) + i];
    for (const unsigned lane : EachLane(party.registers.tainted(source))) {
      taints[i][lane] = computed(party.registers.taint(source, lane));
    }
  }
  party.registers.define_results(op, party.lanes);
  for (std::size_t i = 0; i < taints.size(); ++i) {
    for (const unsigned lane : EachLane(party.lanes))
      party.registers.set(op.results[i], lane_bit(lane), taints[i][lane]);
  }
}

}  // namespace

void propagate(const ir::Op& op, const Activation& registers, LaneMask lanes) {
  const LaneMask tainted = lanes_with_taint(op, registers) & lanes;
  registers.define_results(op, lanes & ~tainted);
  for (const unsigned lane : EachLane(tainted)) {
    const Taint taint = LaneRule(op, registers, lane).result();
    for (const ir::Value result : op.results) registers.set(result, lane_bit(lane), taint);
  }
}

void propagate_between_lanes(std::span<const ExchangeParty> parties) {
  const ExchangeParty& first = parties.front();
  const ir::Op& op = *first.op;
  if (op.results.empty()) return;
  const bool may_lack_source =
      op.code == Code::shuffle && (first.lanes != all_lanes || members_of(first, 0) != all_lanes);
  if (parties.size() == 1 && !may_lack_source && (lanes_with_taint(op, first.registers) & first.lanes) == 0) {
    return first.registers.define_results(op, first.lanes);
  }
  if (op.origin->modifiers.has("aligned")) {
    std::ranges::for_each(parties, propagate_accumulators);
    return;
  }
  std::array<Taint, warp_size> taints;
  for (const ExchangeParty& party : parties) {
    for (const unsigned lane : EachLane(party.lanes)) taints[lane] = exchanged(parties, party, lane);
  }
  for (const ExchangeParty& party : parties) {
    party.registers.define_results(*party.op, party.lanes);
    for (const unsigned lane : EachLane(party.lanes))
      party.registers.set(party.op->results[0], lane_bit(lane), taints[lane]);
  }
}

}  // namespace warpemu::emulator
