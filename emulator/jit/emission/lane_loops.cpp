// Loops that run one thread at a time, in scalar code. The registers that they touch pass through rows in memory.
#include <bit>
#include <cstddef>

#include "emulator/jit/emission/arithmetic.hpp"
#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {

using ir::Code;

struct Emitter::LaneLoop {
  using Key = std::pair<bool, std::uint32_t>;

  struct Register {
    ir::Value value;
    Term variable;
    /// Without one, it is uniform, or lives only inside a trip.
    std::optional<Term> row;
    bool is_written = false;
  };

  Register& of(ir::Value value) {
    return registers.try_emplace({value.is_invariant, value.index}, Register{value}).first->second;
  }

  Term element_of(const Register& reg) const {
    return out.offset(*reg.row, out.binary("mul", out.resize(lane, 64), scalar_type(reg.value.width).bytes()));
  }

  Term read(ir::Value value) { return out.load(scalar_type(value.width), of(value).variable); }
  void write(ir::Value target, const Term& value) { out.store(value, of(target).variable); }

  void fetch(const Register& reg) {
    const bool is_predicate = reg.value.width == ir::Width::predicate;
    write(reg.value, is_predicate ? out.compare("ne", out.binary("and", out.load(i32, *reg.row), bit), 0)
                                  : out.load(scalar_type(reg.value.width), element_of(reg)));
  }

  void put_back(const Register& reg) {
    if (reg.value.width != ir::Width::predicate) return out.store(read(reg.value), element_of(reg));
    const Term others = out.binary("and", out.load(i32, *reg.row), out.invert(bit));
    out.store(out.select(read(reg.value), out.binary("or", others, bit), others), *reg.row);
  }

  Writer& out;
  std::map<Key, Register> registers;
  Term lane;
  Term bit;
};

void Emitter::emit_lane_loop(std::uint32_t first, std::uint32_t last) {
  LaneLoop loop{out_};
  const BlockPlan& header = analysis_.block(first);
  for (std::uint32_t index = first; index <= last; ++index) {
    for (const ir::Op& op : function_.blocks[index].ops) {
      ir::for_each_read(op, [&](ir::Value value) { loop.of(value); });
      for (const ir::Value result : op.results) loop.of(result).is_written = true;
    }
  }
  const auto enters = [&](ir::Value value) { return value.is_invariant || header.live_in[value.index]; };
  for (auto& [key, reg] : loop.registers) {
    reg.variable = out_.variable(scalar_type(reg.value.width));
    if (!enters(reg.value) && !header.spared[reg.value.index]) continue;
    const Held held = registers_.read(reg.value);
    if (held.shape.is_uniform()) {
      loop.write(reg.value, held.parts[0]);
    } else {
      reg.row = out_.variable(row_type(reg.value.width));
      out_.store(registers_.row_of(held), *reg.row);
    }
  }

  const Term left = out_.variable(i32);
  const Label next_lane = out_.new_label();
  out_.store(running_, left);
  const Label each_lane = out_.mark();
  const Term lanes = out_.load(i32, left);
  loop.lane = out_.intrinsic("cttz", {lanes, constant(i1, 1)});
  loop.bit = out_.binary("shl", constant(i32, 1), loop.lane);
  for (const auto& [key, reg] : loop.registers) {
    if (reg.row && enters(reg.value)) loop.fetch(reg);
  }
  std::vector<Label> labels;
  for (std::uint32_t index = first; index <= last; ++index) labels.push_back(out_.new_label());
  out_.jump(labels.front());

  const auto way_to = [&](std::uint32_t successor) {
    if (successor > block_ && successor <= last) return labels[successor - first];
    return out_.aside([&] {
      if (successor <= block_) {
        spend_budget(steps_since(successor), false, stop_for_fault(function_.blocks[block_].ops.back(), loop.bit));
        return out_.jump(labels[successor - first]);
      }
      for (const auto& [key, reg] : loop.registers) {
        if (reg.is_written && analysis_.block(successor).live_in[reg.value.index]) loop.put_back(reg);
      }
      Set candidates = header.waiting;
      send(successor, loop.bit, candidates);
      out_.jump(next_lane);
    });
  };
  for (block_ = first; block_ <= last; ++block_) {
    const ir::Block& block = function_.blocks[block_];
    out_.begin(labels[block_ - first]);
    for (std::size_t i = 0; i + 1 < block.ops.size(); ++i) emit_for_lane(block.ops[i], loop);
    cost_ += block.ops.size();
    const Label taken = way_to(block.successors.front());
    const ir::Op& end = block.ops.back();
    end.code == Code::jump ? out_.jump(taken)
                           : out_.branch(loop.read(end.sources[0]), taken, way_to(block.successors.back()));
  }

  out_.begin(next_lane);
  const Term rest = out_.binary("and", lanes, out_.binary("sub", lanes, 1));
  const Label done = out_.new_label();
  out_.store(rest, left);
  out_.branch(out_.compare("ne", rest, 0), each_lane, done);
  out_.begin(done);
  for (const auto& [key, reg] : loop.registers) {
    if (reg.is_written && header.spared[reg.value.index])
      registers_.write(reg.value, {Shape::varying(), {out_.load(row_type(reg.value.width), *reg.row)}});
  }
  out_.jump(header.waiting.none() ? end_ : labels_[header.waiting.find_first()]);
}

void Emitter::emit_for_lane(const ir::Op& op, LaneLoop& loop) {
  const auto run = [&] {
    if (ir::is_access(op.code)) return emit_lane_access(op, loop);
    Terms sources;
    for (const ir::Value source : op.sources) sources.push_back(loop.read(source));
    loop.write(op.results[0], emit_arithmetic(out_, op, sources, analysis_.shows_nan_bits(op.results[0])));
  };
  if (!op.guard) return run();
  const Term holds = loop.read(op.guard->predicate);
  out_.when(op.guard->negated ? out_.invert(holds) : holds, run);
}

void Emitter::emit_lane_access(const ir::Op& op, LaneLoop& loop) {
  const std::uint64_t bytes = bytes_of_access(op);
  const Term address = out_.resize(out_.binary("add", loop.read(op.sources[0]), op.immediate), 64);
  const Term window = new_window();
  const auto read = [&](Type type, std::size_t offset) {
    return out_.load(type, out_.offset(window, static_cast<std::int64_t>(offset)));
  };
  // Rotation carries any misalignment into the top bits, so that one comparison checks it with the range.
  const Term offset = out_.binary("sub", address, read(i64, offsetof(Window, start)));
  const Term index =
      out_.intrinsic("fshr", {offset, offset, constant(i64, static_cast<unsigned>(std::countr_zero(bytes)))});
  const Term fits = out_.compare("ult", index, read(i64, offsetof(Window, elements)));
  const Term usual = out_.offset(read(pointer, offsetof(Window, host)), out_.binary("mul", index, bytes));
  const Term place = out_.variable(pointer);
  const Label found = out_.new_label();
  out_.store(usual, place);
  out_.expect(fits, out_.aside([&] {
    const Term host = out_.call(pointer, fixed_pointer(offsetof(Interface, locate)),
                                {interface_, window, place_of(op), address, loop.lane});
    out_.store(host, place);
    out_.branch(out_.compare("ne", host, {pointer, "null"}), found, stop_for_fault(op, loop.bit));
  }));
  out_.jump(found);
  out_.begin(found);

  const Term host = out_.load(pointer, place);
  const Type element{8 * isa::bytes_of(op.type)};
  const auto at = [&](std::size_t index) {
    return out_.offset(host, static_cast<std::int64_t>(index * element.bytes()));
  };
  for (std::size_t i = 1; i < op.sources.size(); ++i)
    out_.store(out_.resize(loop.read(op.sources[i]), element.bits), at(i - 1));
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    loop.write(op.results[i],
               out_.resize(out_.load(element, at(i)), scalar_type(op.results[i].width).bits, isa::is_signed(op.type)));
  }
}

}  // namespace warpemu::emulator::jit
