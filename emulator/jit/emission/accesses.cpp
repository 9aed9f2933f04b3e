// Loads and stores whose addresses are known to be level or contiguous along each row. A check that fails hands over
// before anything has happened, so that the interpreter finds the memory or reports the fault.
#include <algorithm>
#include <cstddef>

#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;

/// Accesses further apart than this are not checked together.
constexpr std::int64_t widest_span = 1 << 24;
constexpr unsigned cache_line_bytes = 64;
constexpr std::int64_t prefetch_distance = 2048;

std::int64_t offset_of(const ir::Op& op) { return static_cast<std::int64_t>(op.immediate); }
Type element_of(const ir::Op& op) { return {8 * isa::bytes_of(op.type)}; }

/// After these, checked pointers are gone, or the memory behind them may be.
bool ends_spans(const ir::Op& op) {
  return op.code == Code::barrier || op.code == Code::call || op.code == Code::effect;
}

}  // namespace

bool Emitter::is_regular_access(const ir::Op& op) const {
  if (!assembly_.subject.is_plain_access(op)) return false;
  const Shape address = analysis_.shape_of(op.sources[0]);
  if (!address.is_level()) return !address.is_varying() && address.stride == bytes_of_access(op);
  return std::ranges::all_of(op.sources, [&](ir::Value source) { return analysis_.shape_of(source).is_level(); });
}

Term Emitter::row_lanes(unsigned row) {
  const unsigned width = geometry().row_lanes;
  return active_.is_constant() ? constant({width}, all_lanes)
                               : out_.resize(out_.binary("lshr", active_, row * width), width);
}

Term Emitter::new_window() {
  return out_.offset(fixed_pointer(offsetof(Interface, windows)),
                     static_cast<std::int64_t>(sizeof(Window) * assembly_.legend.windows++));
}

std::pair<Term, Term> Emitter::look_through(const Term& window, const Term& address, const Term& extent) {
  const bool is_shared = address.type == i32;
  const auto read = [&](Type type, std::size_t offset) {
    const Term place = out_.offset(window, static_cast<std::int64_t>(offset));
    return is_shared ? out_.load_fixed(type, place) : out_.load(type, place);
  };
  const Term offset = out_.resize(out_.binary("sub", address, read(address.type, offsetof(Window, start))), 64);
  const Term size = read(i64, offsetof(Window, size));
  Term fits = out_.compare("ule", out_.binary("add", offset, extent), size);
  if (!is_shared) fits = out_.binary("and", fits, out_.compare("ult", offset, size));
  return {fits, out_.offset(read(pointer, offsetof(Window, host)), offset)};
}

/// Checks the operation at hand, together with the later ones of the block that differ from it only in their offset.
Emitter::Span Emitter::check_span(const ir::Op& op) {
  const std::vector<ir::Op>& ops = function_.blocks[block_].ops;
  const std::int64_t bytes = bytes_of_access(op);
  std::vector<const ir::Op*> members;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  bool writes = false;
  for (std::size_t i = position_; i < ops.size() && !ends_spans(ops[i]); ++i) {
    const ir::Op& other = ops[i];
    const auto distance = static_cast<std::int64_t>(other.immediate - op.immediate);
    if (&other == &op || (!other.guard && is_regular_access(other) && other.sources[0] == op.sources[0] &&
                          other.space == op.space && bytes_of_access(other) == bytes && distance % bytes == 0 &&
                          distance > -widest_span && distance < widest_span)) {
      members.push_back(&other);
      lowest = std::min(lowest, distance);
      highest = std::max(highest, distance);
      writes |= other.code == Code::store;
    }
    if (op.guard || std::ranges::find(other.results, op.sources[0]) != other.results.end()) break;
  }

  const Held address = registers_.read(op.sources[0]);
  const auto stride = static_cast<std::uint64_t>(address.shape.stride);
  const Term window = op.space == isa::Space::shared ? field(offsetof(Interface, shared)) : new_window();
  const Label failure = hand_over();
  Span span{offset_of(op) + lowest};
  for (unsigned row = 0; row < address.parts.size(); ++row) {
    // Only the lanes that take part must be in bounds.
    Term lanes = address.shape.by_rows ? row_lanes(row) : row_lanes(0);
    for (unsigned other = 1; !address.shape.by_rows && !lanes.is_constant() && other < geometry().rows(); ++other) {
      lanes = out_.binary("or", lanes, row_lanes(other));
    }
    const Term before = out_.binary("mul", out_.resize(out_.intrinsic("cttz", {lanes, constant(i1, 0)}), 64), stride);
    const Term after = out_.binary("mul", out_.resize(out_.intrinsic("ctlz", {lanes, constant(i1, 0)}), 64), stride);
    const Term whole =
        constant(i64, static_cast<std::uint64_t>(highest - lowest + bytes) + stride * (geometry().row_lanes - 1));
    const Term extent = out_.binary("sub", whole, out_.binary("add", before, after));
    const Term start = out_.binary("add", address.parts[row], static_cast<std::uint64_t>(span.lowest));
    const Term first = out_.binary("add", start, out_.resize(before, start.type.bits));
    const Term is_aligned = out_.compare("eq", out_.binary("and", start, static_cast<std::uint64_t>(bytes - 1)), 0);
    const Term is_idle = address.shape.by_rows ? out_.compare("eq", lanes, 0) : constant(i1, 0);

    const Label check = op.space == isa::Space::shared ? 0 : out_.mark();
    const auto [fits, host] = look_through(window, first, extent);
    out_.expect(
        out_.binary("or", out_.binary("and", fits, is_aligned), is_idle), check == 0 ? failure : out_.aside([&] {
          const Term moved = out_.call(i32, fixed_pointer(offsetof(Interface, aim)),
                                       {interface_, window, place_of(op), first, constant(i32, writes ? 1 : 0)});
          out_.branch(out_.compare("ne", moved, 0), check, failure);
        }));
    span.hosts.push_back(out_.offset(host, out_.binary("sub", constant(i64, 0), before)));
  }
  for (const ir::Op* member : members) spans_[member] = span;
  return span;
}

void Emitter::emit_regular_access(const ir::Op& op) {
  const auto known = spans_.find(&op);
  const Span span = known != spans_.end() ? known->second : check_span(op);
  Terms hosts;
  for (const Term& host : span.hosts) hosts.push_back(out_.offset(host, offset_of(op) - span.lowest));
  analysis_.shape_of(op.sources[0]).is_level() ? emit_level_access(op, hosts) : emit_contiguous_access(op, hosts);
}

void Emitter::emit_level_access(const ir::Op& op, const Terms& hosts) {
  const Type element = element_of(op);
  // A row without lanes was not checked, and goes to where it does no harm.
  const auto host_of = [&](unsigned row, bool by_rows) {
    const Term& host = hosts[hosts.size() == 1 ? 0 : row];
    if (!by_rows || active_.is_constant()) return host;
    return out_.select(out_.compare("ne", row_lanes(row), 0), host, field(offsetof(Interface, nowhere)));
  };
  for (std::size_t i = 1; i < op.sources.size(); ++i) {
    const Held value = registers_.read(op.sources[i]);
    const bool by_rows = hosts.size() > 1 || value.shape.by_rows;
    for (unsigned row = 0; row < (by_rows ? geometry().rows() : 1); ++row) {
      out_.store(out_.resize(value.base(row), element.bits),
                 out_.offset(host_of(row, by_rows), static_cast<std::int64_t>((i - 1) * element.bytes())));
    }
  }
  const Shape shape = op.results.empty() ? Shape{} : analysis_.derivation_of(op).shape;
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    Held value{shape};
    for (unsigned row = 0; row < hosts.size(); ++row) {
      const Term loaded =
          out_.load(element, out_.offset(host_of(row, shape.by_rows), static_cast<std::int64_t>(i * element.bytes())));
      value.parts.push_back(out_.resize(loaded, scalar_type(op.results[i].width).bits, isa::is_signed(op.type)));
    }
    write_result(op, i, value);
  }
}

void Emitter::emit_contiguous_access(const ir::Op& op, const Terms& hosts) {
  const unsigned width = geometry().row_lanes;
  const auto count = static_cast<unsigned>(op.code == Code::load ? op.results.size() : op.sources.size() - 1);
  const Type type = element_of(op).with_lanes(width * count);
  std::vector<std::uint64_t> lane_of_element;
  std::vector<std::uint64_t> interleaving;
  for (unsigned i = 0; i < type.lanes; ++i) {
    lane_of_element.push_back(i / count);
    interleaving.push_back(i % count * width + i / count);
  }
  Terms values;
  for (std::size_t i = 1; i < op.sources.size(); ++i)
    values.push_back(out_.resize(registers_.read_row(op.sources[i]), type.bits));
  // Neighbouring warps and blocks go on where this one ends, and will find that in the cache.
  for (unsigned line = 0; op.space != isa::Space::shared && hosts.size() == 1 && line < type.bytes();
       line += cache_line_bytes) {
    out_.prefetch(out_.offset(hosts.front(), prefetch_distance + line));
  }
  Terms contents;
  for (unsigned row = 0; row < geometry().rows(); ++row) contents.push_back(out_.variable(type));

  const auto transfer = [&](bool is_masked) {
    for (unsigned row = 0; row < geometry().rows(); ++row) {
      const Term& host = hosts[hosts.size() == 1 ? 0 : row];
      Term mask = is_masked ? out_.reinterpret(row_lanes(row), {1, width}) : Term{};
      if (is_masked && count > 1) mask = out_.shuffle(mask, mask, lane_of_element);
      if (op.code == Code::load) {
        out_.store(is_masked ? out_.load_masked(type, host, mask) : out_.load(type, host), contents[row]);
        continue;
      }
      Terms elements;
      for (const Term& value : values) elements.push_back(out_.slice(value, row * width, width));
      Term data = out_.concatenate(elements);
      if (count > 1) data = out_.shuffle(data, data, interleaving);
      is_masked ? out_.store_masked(data, host, mask) : out_.store(data, host);
    }
  };
  if (active_.is_constant() || assembly_.subject.executable.cpu_level == CpuLevel::avx512) {
    transfer(!active_.is_constant());
  } else {
    // Without AVX-512, masked moves are slow.
    const Label after = out_.new_label();
    const auto way = [&](bool is_masked) {
      return out_.aside([&] {
        transfer(is_masked);
        out_.jump(after);
      });
    };
    const Label plain = way(false);
    out_.branch(out_.compare("eq", active_, all_lanes), plain, way(true));
    out_.begin(after);
  }

  for (unsigned i = 0; i < op.results.size(); ++i) {
    Terms rows;
    for (const Term& content : contents) rows.push_back(out_.slice(out_.load(type, content), i, width, count));
    write_result(
        op, i,
        {Shape::varying(),
         {out_.resize(out_.concatenate(rows), scalar_type(op.results[i].width).bits, isa::is_signed(op.type))}});
  }
}

}  // namespace warpemu::emulator::jit
