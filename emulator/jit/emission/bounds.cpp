// Checks of affine accesses. One that fails hands over before anything has happened, so that the interpreter finds the
// memory or reports the fault.
#include <algorithm>
#include <cstddef>

#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;

/// Accesses further apart than this are not checked together.
constexpr std::int64_t widest_batch = 1 << 24;

/// After these, checked pointers are gone, or the memory behind them may be.
bool ends_batch(const ir::Op& op) {
  return op.code == Code::barrier || op.code == Code::call || op.code == Code::effect;
}

}  // namespace

Emitter::Batch Emitter::find_batch() const {
  const std::vector<ir::Op>& ops = function_.blocks[block_].ops;
  const ir::Op& op = ops[position_];
  const std::int64_t bytes = bytes_of_access(op);
  const auto is_alike = [&](const ir::Op& other) {
    return assembly_.subject.is_plain_access(other) && other.sources[0] == op.sources[0] && other.space == op.space &&
           bytes_of_access(other) == bytes && !other.guard;
  };
  Batch batch;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::size_t i = position_; i < ops.size() && !ends_batch(ops[i]); ++i) {
    const ir::Op& other = ops[i];
    const auto distance = static_cast<std::int64_t>(other.immediate - op.immediate);
    if (i == position_ ||
        (is_alike(other) && distance % bytes == 0 && distance > -widest_batch && distance < widest_batch)) {
      batch.members.push_back(&other);
      lowest = std::min(lowest, distance);
      highest = std::max(highest, distance);
      batch.writes |= other.code == Code::store;
    }
    if (op.guard || std::ranges::find(other.results, op.sources[0]) != other.results.end()) break;
  }
  batch.lowest = op.immediate + static_cast<std::uint64_t>(lowest);
  batch.bytes = static_cast<std::uint64_t>(highest - lowest + bytes);
  return batch;
}

Term Emitter::new_window(const ir::Op& op, const Batch& batch) {
  std::vector<WindowUse>& windows = assembly_.legend.windows;
  windows.push_back({op.space, batch.writes, bytes_of_access(op), batch.bytes});
  return out_.offset(fixed_pointer(offsetof(Interface, windows)),
                     static_cast<std::int64_t>(sizeof(AccessWindow) * (windows.size() - 1)));
}

Term Emitter::host_or_aim(const Term& fits, const Term& host, const Terms& request, Label failure) {
  const Term found = out_.variable(pointer);
  const Label after = out_.new_label();
  out_.store(host, found);
  out_.expect(fits, out_.aside([&] {
    const Term aimed = out_.call_rarely(pointer, fixed_pointer(offsetof(Interface, aim)), request);
    out_.store(aimed, found);
    out_.branch(out_.compare("ne", aimed, {pointer, "null"}), after, failure);
  }));
  out_.jump(after);
  out_.begin(after);
  return out_.load(pointer, found);
}

Term Emitter::row_lanes(unsigned row) {
  const unsigned width = geometry().row_lanes;
  return active_.is_constant() ? constant({width}, all_lanes)
                               : out_.resize(out_.binary("lshr", active_, row * width), width);
}

void Emitter::check_batch(const ir::Op& op, const Footprint& footprint) {
  const Batch batch = find_batch();
  const Held address = registers_.read(op.sources[0]);
  const bool is_shared = op.space == isa::Space::shared;
  const Term window = is_shared ? field(offsetof(Interface, shared)) : new_window(op, batch);
  const auto read = [&](Type type, std::size_t offset) {
    const Term place = out_.offset(window, static_cast<std::int64_t>(offset));
    return is_shared ? out_.load_fixed(type, place) : out_.load(type, place);
  };
  const Label failure = hand_over();
  Checked checked{batch.lowest};
  for (unsigned row = 0; row < address.parts.size(); ++row) {
    Term lanes = row_lanes(row);
    for (unsigned other = 1; !address.shape.by_rows && !lanes.is_constant() && other < geometry().rows(); ++other) {
      lanes = out_.binary("or", lanes, row_lanes(other));
    }
    // Where addresses rise evenly, the lanes at either end that take no part need not be in bounds.
    const auto unused_bytes = [&](std::string_view count) {
      return out_.binary("mul", out_.resize(out_.intrinsic(count, {lanes, constant(i1, 0)}), 64),
                         footprint.stride.value_or(0));
    };
    const Term before = unused_bytes("cttz");
    const Term extent = out_.binary("sub", constant(i64, footprint.reach + batch.bytes),
                                    out_.binary("add", before, unused_bytes("ctlz")));
    const Term start =
        out_.binary("add", address.parts[row], batch.lowest + static_cast<std::uint64_t>(footprint.lowest));
    const Term first = out_.binary("add", start, out_.resize(before, start.type.bits));
    const Term is_aligned = out_.compare("eq", out_.binary("and", start, bytes_of_access(op) - 1), 0);
    const Term is_idle = address.shape.by_rows ? out_.compare("eq", lanes, 0) : constant(i1, 0);

    const Term offset = out_.resize(out_.binary("sub", first, read(first.type, offsetof(AccessWindow, start))), 64);
    const Term size = read(i64, offsetof(AccessWindow, size));
    Term fits = out_.binary("and", is_aligned, out_.compare("ule", out_.binary("add", offset, extent), size));
    if (!is_shared) fits = out_.binary("and", fits, out_.compare("ult", offset, size));
    fits = out_.binary("or", fits, is_idle);
    if (is_shared) out_.expect(fits, failure);
    Term host = out_.offset(read(pointer, offsetof(AccessWindow, host)), offset);
    if (!is_shared) host = host_or_aim(fits, host, {interface_, window, first, extent}, failure);
    checked.hosts.push_back(out_.offset(host, out_.binary("sub", constant(i64, 0), before)));
  }
  for (const ir::Op* member : batch.members) checked_[member] = checked;
}

Terms Emitter::hosts_of(const ir::Op& op) {
  const Checked& checked = checked_.at(&op);
  Terms hosts;
  for (const Term& host : checked.hosts)
    hosts.push_back(out_.offset(host, static_cast<std::int64_t>(op.immediate - checked.lowest)));
  return hosts;
}

}  // namespace warpemu::emulator::jit
