// Rewrites sums into fmas. Each product stays where it was, for a debugger to show, until it is removed as dead code.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <utility>

#include "emulator/lowering/fusion/plan.hpp"
#include "emulator/lowering/passes.hpp"
#include "emulator/lowering/program_builder.hpp"
#include "isa/quotients.hpp"
#include "isa/table/table.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using ir::Value;
using isa::Type;
using Factors = std::array<Value, 2>;

/// What an `fma` with the modifiers of `sum` computes.
isa::Computation fma_like(const isa::Instruction& sum) {
  const std::string opcode = ir::opcode_of("fma.rn", sum.modifiers);
  const isa::Match& match = isa::matches_of(opcode).front();
  const isa::Form& form = *match.pattern->form;
  return form.select({.form = &form, .modifiers = match.modifiers});
}

class Rewriter {
 public:
  Rewriter(ir::Function& function, ProgramBuilder& program, const Constants& constants)
      : function_(function), program_(program), constants_(constants) {}

  void rewrite(std::vector<ir::Op>& ops, const fusion::Plan& plan) {
    std::vector<Factors> factors;
    auto sum = plan.sums.begin();
    for (std::uint32_t at = 0; at < ops.size(); ++at) {
      ir::Op& op = ops[at];
      if (factors.size() < plan.products.size() && plan.products[factors.size()].at == at) {
        const fusion::Product& product = plan.products[factors.size()];
        factors.push_back(product.is_fused ? keep_factors(op, product) : Factors{});
      } else if (sum != plan.sums.end() && sum->at == at) {
        if (sum->fused) fuse(op, *sum->fused, *sum->terms[*sum->fused], factors);
        ++sum;
      }
      rewritten_.push_back(std::move(op));
    }
    ops = std::exchange(rewritten_, {});
  }

 private:
  Value new_register(ir::Width width) {
    function_.registers.push_back({width});
    return {static_cast<std::uint32_t>(function_.registers.size() - 1), width};
  }

  Value emit(const ir::Op& beside, Code code, Type type, std::vector<Value> sources) {
    const Value result = new_register(ir::width_of(type));
    rewritten_.push_back(
        {.code = code, .type = type, .results = {result}, .sources = std::move(sources), .origin = beside.origin});
    return result;
  }

  Factors keep_factors(const ir::Op& op, const fusion::Product& product) {
    if (isa::ends_in_product(*op.origin)) {
      const Factors factors{new_register(ir::Width::word), new_register(ir::Width::word)};
      ir::Op& split = rewritten_.emplace_back(op);
      split.results.assign(factors.begin(), factors.end());
      split.computation = isa::quotient_factors(*op.origin, constants_[op.sources.back()].has_value());
      return factors;
    }
    Factors factors{op.sources[0], op.sources[1]};
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (product.loses_factor[i]) factors[i] = emit(op, Code::move, ir::plain_type(factors[i].width), {factors[i]});
    }
    return factors;
  }

  Value opposite(const ir::Op& sum, Value value) {
    // An f64 NaN must keep its sign. In the narrower types, no NaN survives the sum.
    const Type type = sum.origin->modifiers.type();
    if (type == Type::f64) return emit(sum, Code::neg, type, {value});
    const Value signs = program_.constant(ir::Width::word, type == Type::f32 ? 0x8000'0000 : 0x8000'8000);
    return emit(sum, Code::bit_xor, Type::u32, {value, signs});
  }

  void fuse(ir::Op& sum, unsigned side, fusion::Term term, const std::vector<Factors>& factors) {
    const bool subtracts = sum.origin->form->mnemonic == "sub";
    auto [a, b] = factors[term.product];
    Value c = sum.sources[1 - side];
    // The opposite of a launch's constant is worked out only once.
    if (b.is_invariant && sum.origin->modifiers.type() != Type::f64) std::swap(a, b);
    if (term.is_negated != (subtracts && side == 1)) a = opposite(sum, a);
    if (subtracts && side == 0) c = opposite(sum, c);
    sum.sources = {a, b, c};
    if (sum.code != Code::compute) {
      sum.code = Code::mad;
      return;
    }
    const isa::Computation computation = fma_like(*sum.origin);
    sum.computation = computation.function;
    sum.immediate = computation.detail;
  }

  ir::Function& function_;
  ProgramBuilder& program_;
  const Constants& constants_;
  std::vector<ir::Op> rewritten_;
};

template <class Predicate>
bool has_op(const ir::Function& function, Predicate predicate) {
  return std::ranges::any_of(function.blocks,
                             [&](const ir::Block& block) { return std::ranges::any_of(block.ops, predicate); });
}

void fold_divisor(ir::Op& division, float divisor) {
  if (divisor != 1 && divisor != -1) {
    division.computation = isa::division_by_constant(*division.origin);
    return;
  }
  // A product fuses through either of these, and a NaN keeps its bits in the move.
  division.flushes = !isa::keeps_subnormals(*division.origin);
  const bool is_move = divisor == 1 && !division.flushes;
  division.code = is_move ? Code::move : Code::mul;
  division.type = is_move ? Type::u32 : Type::f32;
  if (is_move) division.sources.pop_back();
}

}  // namespace

void fold_constant_divisors(ir::Function& function, const ir::Program& program) {
  const auto is_division = [](const ir::Op& op) {
    return op.code == Code::compute && op.sources.size() == 2 && isa::ends_in_product(*op.origin);
  };
  if (!has_op(function, is_division)) return;
  const Constants constants(function, program);
  for (ir::Block& block : function.blocks) {
    for (ir::Op& op : block.ops) {
      const std::optional<std::uint64_t> divisor = is_division(op) ? constants[op.sources[1]] : std::nullopt;
      if (divisor) fold_divisor(op, std::bit_cast<float>(static_cast<std::uint32_t>(*divisor)));
    }
  }
}

void fuse_products(ir::Function& function, ProgramBuilder& program) {
  if (!has_op(function, fusion::is_product)) return;
  const std::vector<std::vector<std::uint32_t>> live_outs = find_live_outs(function);
  const Constants constants(function, program.program());
  fusion::Planner planner(function, constants);
  Rewriter rewriter(function, program, constants);
  for (std::size_t id = 0; id < function.blocks.size(); ++id) {
    std::vector<ir::Op>& ops = function.blocks[id].ops;
    const fusion::Plan plan = planner.plan(ops, live_outs[id]);
    if (!plan.sums.empty()) rewriter.rewrite(ops, plan);
  }
}

}  // namespace warpemu::emulator
