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
    /// Without one, it is uniform.
    std::optional<Term> row;
    bool is_written = false;
    /// It is an address that each trip adds to. Threads take their turns in an order that defeats the host's
    /// prefetcher.
    bool walks = false;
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
  /// The lanes that have not had their turn.
  Term rest;
  /// Where other lanes wait when this one stops, and the code that all its stops end in.
  Set waiting;
  Label stopping = 0;
  /// What is live at any of its stops.
  Set live_at_stops;
};

void Emitter::emit_lane_loop(std::uint32_t first, std::uint32_t last) {
  LaneLoop loop{out_};
  const BlockPlan& header = analysis_.block(first);
  for (std::uint32_t index = first; index <= last; ++index) {
    for (const ir::Op& op : function_.blocks[index].ops) {
      ir::for_each_read(op, [&](ir::Value value) { loop.of(value); });
      for (const ir::Value result : op.results) loop.of(result).is_written = true;
      if (op.code == Code::add && op.results[0] == op.sources[0]) loop.of(op.results[0]).walks = true;
    }
  }
  loop.waiting = Set(header.waiting).set(first);
  loop.stopping = out_.new_label();
  loop.live_at_stops = header.live_in;
  const auto enters = [&](ir::Value value) { return value.is_invariant || header.live_in[value.index]; };
  for (auto& [key, reg] : loop.registers) {
    reg.variable = out_.variable(scalar_type(reg.value.width));
    if (reg.is_written) reg.row = out_.variable(row_type(reg.value.width));
    if (!enters(reg.value) && !header.spared[reg.value.index]) continue;
    const Held held = registers_.read_unsettled(reg.value);
    if (held.shape.is_uniform()) {
      loop.write(reg.value, held.parts[0]);
    } else {
      if (!reg.row) reg.row = out_.variable(row_type(reg.value.width));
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
  loop.rest = out_.binary("xor", lanes, loop.bit);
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
        spend_budget(steps_since(successor),
                     hand_over_lane(loop, routine_.block_starts[successor], analysis_.block(successor).live_in));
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
    live_ = analysis_.live_sets(block_);
    for (position_ = 0; position_ + 1 < block.ops.size(); ++position_) emit_for_lane(block.ops[position_], loop);
    cost_ += block.ops.size();
    const Label taken = way_to(block.successors.front());
    const ir::Op& end = block.ops.back();
    end.code == Code::jump ? out_.jump(taken)
                           : out_.branch(loop.read(end.sources[0]), taken, way_to(block.successors.back()));
  }

  const auto take_rows = [&](const Set& wanted) {
    for (const auto& [key, reg] : loop.registers) {
      if (!reg.is_written || !wanted[reg.value.index]) continue;
      registers_.write(reg.value, {Shape::varying(), {out_.load(row_type(reg.value.width), *reg.row)}});
    }
  };
  out_.begin(loop.stopping);
  take_rows(loop.live_at_stops | header.spared);
  out_.store(loop.rest, waiting_[first]);
  save_and_leave(loop.live_at_stops, loop.waiting);

  out_.begin(next_lane);
  const Label done = out_.new_label();
  out_.store(loop.rest, left);
  out_.branch(out_.compare("ne", loop.rest, 0), each_lane, done);
  out_.begin(done);
  take_rows(header.spared);
  out_.jump(first_waiting(header));
}

Label Emitter::hand_over_lane(LaneLoop& loop, std::uint32_t pc, const Set& live) {
  loop.live_at_stops |= live;
  return out_.aside([&] {
    for (const auto& [key, reg] : loop.registers) {
      if (reg.is_written && live[reg.value.index]) loop.put_back(reg);
    }
    record_site(pc, loop.bit, live, loop.waiting);
    out_.jump(loop.stopping);
  });
}

void Emitter::emit_for_lane(const ir::Op& op, LaneLoop& loop) {
  const auto run = [&] {
    if (ir::is_access(op.code)) return emit_lane_access(op, loop);
    Terms sources;
    for (const ir::Value source : op.sources) {
      sources.push_back(analysis_.sees_nan_bits(op) ? registers_.settled(source, loop.read(source))
                                                    : loop.read(source));
    }
    loop.write(op.results[0], emit_arithmetic(out_, op, sources, analysis_.must_settle_nan(op)));
  };
  if (!op.guard) return run();
  const Term holds = loop.read(op.guard->predicate);
  out_.when(op.guard->negated ? out_.invert(holds) : holds, run);
}

void Emitter::check_lane_batch(const ir::Op& op, LaneLoop& loop) {
  const Batch batch = find_batch();
  const Term address =
      out_.resize(out_.binary("add", registers_.settled(op.sources[0], loop.read(op.sources[0])), batch.lowest), 64);
  const Term window = new_window(op, batch);
  const auto read = [&](Type type, std::size_t offset) {
    return out_.load(type, out_.offset(window, static_cast<std::int64_t>(offset)));
  };
  const Label failure = hand_over_lane(loop, current_pc(), live_[position_]);
  // Rotation carries any misalignment into the top bits, so that one comparison checks it with the range.
  const Term offset = out_.binary("sub", address, read(i64, offsetof(AccessWindow, start)));
  const Term index = out_.intrinsic(
      "fshr", {offset, offset, constant(i64, static_cast<unsigned>(std::countr_zero(bytes_of_access(op))))});
  const Term starts = read(i64, offsetof(AccessWindow, starts));
  const Term fits = out_.compare("ult", index, starts);
  const Term usual = out_.offset(read(pointer, offsetof(AccessWindow, host)), offset);
  const Term host = host_or_aim(fits, usual, {interface_, window, address, constant(i64, batch.bytes)}, failure);
  if (op.space != isa::Space::shared && loop.of(op.sources[0]).walks)
    out_.prefetch(out_.offset(host, prefetch_distance));
  for (const ir::Op* member : batch.members) checked_[member] = {batch.lowest, {host}};
}

void Emitter::emit_lane_access(const ir::Op& op, LaneLoop& loop) {
  if (!checked_.contains(&op)) check_lane_batch(op, loop);
  const Term host = hosts_of(op).front();
  const Type element{8 * isa::bytes_of(op.type)};
  const auto at = [&](std::size_t index) {
    return out_.offset(host, static_cast<std::int64_t>(index * element.bytes()));
  };
  for (std::size_t i = 1; i < op.sources.size(); ++i) {
    out_.store(out_.resize(registers_.settled(op.sources[i], loop.read(op.sources[i])), element.bits), at(i - 1));
  }
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    loop.write(op.results[i],
               out_.resize(out_.load(element, at(i)), scalar_type(op.results[i].width).bits, isa::is_signed(op.type)));
  }
}

}  // namespace warpemu::emulator::jit
