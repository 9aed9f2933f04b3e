// The registers of one activation, with their values and their taints.
#pragma once

#include "emulator/interpreter/context.hpp"
#include "emulator/observers/sanitizer/values/taint.hpp"

namespace warpemu::emulator {

/// Those that PTX has declared the register with, which may be fewer than its place holds.
[[nodiscard]] inline std::uint64_t declared_bits(const isa::Function& function, ir::Value value) {
  if (value.width == ir::Width::predicate) return 1;
  const bool is_declared = value.index < function.registers.size();
  return low_bits(isa::bits_of(is_declared ? function.registers[value.index].type : ir::plain_type(value.width)));
}

class Activation {
 public:
  Activation(const Context& context, const Frame& frame, FrameTaints& taints)
      : context_(context), frame_(frame), taints_(taints) {}

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Routine& routine() const { return *frame_.routine; }
  [[nodiscard]] bool is_clean() const { return taints_.is_clean(); }

  [[nodiscard]] std::uint64_t value(ir::Value of, unsigned lane) const {
    return Registers(context_, const_cast<Frame&>(frame_)).get(of, lane);
  }
  [[nodiscard]] LaneMask tainted(ir::Value value) const { return taints_.lanes(place(value)); }
  [[nodiscard]] Taint taint(ir::Value value, unsigned lane) const { return taints_.get(place(value), lane); }

  void define(ir::Value value, LaneMask lanes) const { taints_.define(place(value), lanes); }
  void define_results(const ir::Op& op, LaneMask lanes) const {
    for (const ir::Value result : op.results) define(result, lanes);
  }
  /// Bits beyond the register's own are dropped, since nothing can depend on them.
  void set(ir::Value value, LaneMask lanes, Taint taint) const {
    taint.bits &= declared_bits(*routine().function->source, value);
    taints_.set(place(value), lanes, taint);
  }

 private:
  [[nodiscard]] std::int32_t place(ir::Value value) const { return context_.executable().place_of(routine(), value); }

  const Context& context_;
  const Frame& frame_;
  FrameTaints& taints_;
};

}  // namespace warpemu::emulator
