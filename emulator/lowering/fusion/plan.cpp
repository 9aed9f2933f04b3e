#include "emulator/lowering/fusion/plan.hpp"

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

#include "isa/lane/float_bits.hpp"
#include "isa/quotients.hpp"

namespace warpemu::emulator::fusion {
namespace {

using ir::Code;
using isa::Type;

/// Whether `op` is the whole of a floating-point instruction of that name, with no rounding modifier.
bool is_unrounded(const ir::Op& op, std::string_view mnemonic) {
  const bool is_arithmetic = op.code == Code::compute || op.code == Code::add || op.code == Code::sub ||
                             op.code == Code::mul || op.code == Code::neg;
  return is_arithmetic && op.origin != nullptr && op.origin->form->mnemonic == mnemonic &&
         isa::is_float(op.origin->modifiers.type()) && op.origin->modifiers.rounding == isa::Rounding::none;
}

/// An operation that only hands on one of its sources, or its opposite.
struct Relay {
  ir::Value source;
  bool negates = false;
};

std::optional<Relay> relay_of(const ir::Op& op, const Constants& constants) {
  if (op.code == Code::move) return Relay{op.sources[0]};
  if (is_unrounded(op, "neg") && op.origin->modifiers.type() != Type::bf16x2) return Relay{op.sources[0], true};
  if (is_unrounded(op, "cvt")) {
    const isa::Modifiers& modifiers = op.origin->modifiers;
    if (modifiers.words.size() == 2 && modifiers.types[0] == modifiers.types[1]) return Relay{op.sources[0]};
  }
  if (op.code != Code::mul || !isa::is_float(op.type)) return std::nullopt;
  const std::uint64_t one = op.type == Type::f32 ? isa::lane::to_bits(1.0F) : isa::lane::to_bits(1.0);
  const std::uint64_t minus_one = op.type == Type::f32 ? isa::lane::to_bits(-1.0F) : isa::lane::to_bits(-1.0);
  for (const unsigned i : {0U, 1U}) {
    const std::optional<std::uint64_t> factor = constants[op.sources[i]];
    if (factor == one || factor == minus_one) return Relay{op.sources[1 - i], factor == minus_one};
  }
  return std::nullopt;
}

}  // namespace

bool is_product(const ir::Op& op) {
  if (op.guard) return false;
  if (op.code == Code::compute && isa::ends_in_product(*op.origin)) return true;
  return is_unrounded(op, "mul") && !op.origin->modifiers.sat;
}

Planner::Planner(const ir::Function& function, const Constants& constants)
    : constants_(constants), registers_(function.registers.size()) {}

Plan Planner::plan(std::span<const ir::Op> ops, std::span<const std::uint32_t> live_out) {
  ops_ = ops;
  const std::vector<bool> is_dead = find_dead_ops(live_out);
  for (std::uint32_t at = 0; at < ops.size(); ++at) {
    const std::optional<Term> term = is_dead[at] ? std::nullopt : visit(at);
    for (const ir::Value& result : ops[at].results) registers_[result.index] = {.term = term, .written_before = at + 1};
  }
  for (const std::uint32_t index : live_out) need({index});
  for (Sum& sum : plan_.sums) {
    // Products with one use go first, whatever their place, unless they are pairs.
    const Type type = ops[sum.at].origin->modifiers.type();
    if (type != Type::f16x2 && type != Type::bf16x2) choose(sum, 1);
  }
  for (Sum& sum : plan_.sums) {
    if (!sum.fused) choose(sum, std::numeric_limits<std::uint32_t>::max());
  }

  for (const ir::Op& op : ops) {
    ir::for_each_read(op, [&](ir::Value value) {
      if (!value.is_invariant) registers_[value.index] = {};
    });
    for (const ir::Value& result : op.results) registers_[result.index] = {};
  }
  return std::exchange(plan_, {});
}

std::vector<bool> Planner::find_dead_ops(std::span<const std::uint32_t> live_out) {
  for (const std::uint32_t index : live_out) registers_[index].is_live = true;
  std::vector<bool> is_dead(ops_.size());
  for (std::size_t at = ops_.size(); at-- > 0;) {
    const ir::Op& op = ops_[at];
    const auto is_live = [&](ir::Value result) { return registers_[result.index].is_live; };
    is_dead[at] = ir::is_pure(op.code) && std::ranges::none_of(op.results, is_live);
    if (is_dead[at]) continue;
    for (const ir::Value& result : op.results) registers_[result.index].is_live = op.guard && is_live(result);
    ir::for_each_read(op, [&](ir::Value value) {
      if (!value.is_invariant) registers_[value.index].is_live = true;
    });
  }
  return is_dead;
}

std::optional<Term> Planner::term_in(ir::Value value) const {
  return value.is_invariant ? std::nullopt : registers_[value.index].term;
}

/// The compiler makes branches of these, and nothing fuses across a branch.
bool Planner::hides_branch(const ir::Op& op) const {
  if (op.origin == nullptr) return false;
  const std::string_view mnemonic = op.origin->form->mnemonic;
  if (mnemonic == "call") return true;
  if (!ir::is_pure(op.code)) return op.guard && !constants_[op.guard->predicate];
  if (mnemonic != "div" && mnemonic != "rem" && mnemonic != "rcp" && mnemonic != "sqrt") return false;
  const isa::Modifiers& modifiers = op.origin->modifiers;
  if (isa::is_float(modifiers.type())) return modifiers.rounding != isa::Rounding::none;
  return isa::bits_of(modifiers.type()) == 64 && !constants_[op.sources.back()];
}

/// Returns the term that the operation's result holds, if any.
std::optional<Term> Planner::visit(std::uint32_t at) {
  const ir::Op& op = ops_[at];
  if (hides_branch(op)) ++branches_before_;
  // Some lanes keep what they had.
  for (const ir::Value& result : op.results) {
    if (op.guard) need(result);
  }
  if (is_unrounded(op, "add") || is_unrounded(op, "sub")) {
    visit_sum(at);
    return std::nullopt;
  }
  const std::optional<Relay> relay = op.guard ? std::nullopt : relay_of(op, constants_);
  if (const std::optional<Term> term = relay ? term_in(relay->source) : std::nullopt) {
    const isa::Modifiers& made = ops_[plan_.products[term->product].at].origin->modifiers;
    const auto fits = [&](const isa::Modifiers& own) { return own.type() == made.type() && (made.ftz || !own.ftz); };
    if (op.code == Code::move || fits(op.origin->modifiers))
      return Term{term->product, term->is_negated != relay->negates};
  }
  for (const ir::Value& source : op.sources) need(source);
  const auto is_constant = [&](ir::Value source) { return constants_[source].has_value(); };
  if (relay || !is_product(op) || std::ranges::all_of(op.sources, is_constant)) return std::nullopt;
  plan_.products.push_back({.at = at, .branches_before = branches_before_});
  return Term{static_cast<std::uint32_t>(plan_.products.size() - 1)};
}

void Planner::visit_sum(std::uint32_t at) {
  const ir::Op& op = ops_[at];
  const Sum sum{at, {term_in(op.sources[0]), term_in(op.sources[1])}};
  const bool has_one_twice = sum.terms[0] && sum.terms[1] && sum.terms[0]->product == sum.terms[1]->product;
  for (const std::optional<Term>& term : sum.terms) {
    if (!term) continue;
    Product& product = plan_.products[term->product];
    const ir::Op& source = ops_[product.at];
    const isa::Modifiers& made = source.origin->modifiers;
    const bool fits = made.type() == op.origin->modifiers.type() && made.ftz == op.origin->modifiers.ftz;
    product.is_needed |= !fits || has_one_twice || product.branches_before != branches_before_;
    ++product.sums;
    for (std::size_t i = 0; i < source.sources.size(); ++i) {
      const ir::Value factor = source.sources[i];
      product.loses_factor[i] = !factor.is_invariant && registers_[factor.index].written_before > product.at;
    }
  }
  if (sum.terms[0] || sum.terms[1]) plan_.sums.push_back(sum);
}

void Planner::need(ir::Value value) {
  if (const std::optional<Term> term = term_in(value)) plan_.products[term->product].is_needed = true;
}

/// Of two products, a sum takes the one that fewer sums use, or else the first. The other is needed from then on.
void Planner::choose(Sum& sum, std::uint32_t most_sums) {
  const auto product = [&](unsigned i) -> Product& { return plan_.products[sum.terms[i]->product]; };
  for (const unsigned i : {0U, 1U}) {
    if (!sum.terms[i] || product(i).is_needed || product(i).sums > most_sums) continue;
    if (!sum.fused || product(i).sums < product(*sum.fused).sums) sum.fused = i;
  }
  if (!sum.fused) return;
  product(*sum.fused).is_fused = true;
  if (sum.terms[1 - *sum.fused]) product(1 - *sum.fused).is_needed = true;
}

}  // namespace warpemu::emulator::fusion
