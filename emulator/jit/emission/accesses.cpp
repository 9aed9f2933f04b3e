// Loads and stores whose addresses are affine: scalar moves where they are level, and else a wide move or a
// gather for each row.
#include <algorithm>
#include <bit>
#include <cstddef>

#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;

constexpr unsigned cache_line_bytes = 64;

Type element_of(const ir::Op& op) { return {8 * isa::bytes_of(op.type)}; }

/// Rows that have one base have one host address.
const Term& host_of_row(const Terms& hosts, unsigned row) { return hosts[hosts.size() == 1 ? 0 : row]; }

/// How the elements of a wide move belong to a row's lanes.
struct WideMove {
  WideMove(const ir::Op& op, const Footprint& footprint)
      : count(bytes_of_access(op) / isa::bytes_of(op.type)),
        width(static_cast<unsigned>(footprint.slots.size())),
        used(static_cast<unsigned>(footprint.reach / isa::bytes_of(op.type)) + count),
        type(element_of(op).with_lanes(std::bit_ceil(used))),
        lanes(type.lanes, width),
        parts(type.lanes) {
    for (unsigned lane = 0; lane < width; ++lane) {
      for (unsigned k = 0; k < count; ++k) {
        lanes[footprint.slots[lane] * count + k] = lane;
        parts[footprint.slots[lane] * count + k] = k * width + lane;
      }
    }
  }

  [[nodiscard]] bool has_gaps() const { return std::ranges::find(lanes, width) != lanes.end(); }

  /// Elements of each lane, lanes of a row, and elements up to the last that is wanted.
  unsigned count;
  unsigned width;
  unsigned used;
  Type type;
  /// By element: its lane, or `width` for none; and its place among a row's values, one after another.
  std::vector<std::uint64_t> lanes;
  std::vector<std::uint64_t> parts;
};

}  // namespace

bool Emitter::emit_affine_access(const ir::Op& op) {
  if (!assembly_.subject.is_plain_access(op)) return false;
  const auto is_level = [&](ir::Value source) { return analysis_.shape_of(source).is_level(); };
  // Lanes that store different values to one address are left to the interpreter.
  if (is_level(op.sources[0]) && !std::ranges::all_of(op.sources, is_level)) return false;
  const std::optional<Footprint> footprint =
      footprint_of(op, analysis_.shape_of(op.sources[0]), geometry(), assembly_.subject.executable.cpu_level);
  if (!footprint) return false;
  if (!checked_.contains(&op)) check_batch(op, *footprint);
  if (footprint->stride == 0) {
    emit_level_access(op, hosts_of(op));
  } else if (footprint->is_sparse) {
    emit_sparse_access(op, footprint->stride.value(), hosts_of(op));
  } else {
    emit_wide_access(op, *footprint, hosts_of(op));
  }
  return true;
}

/// A row without lanes was not checked, and goes to where it does no harm.
Term Emitter::unless_idle(unsigned row, const Term& host) {
  return out_.select(out_.compare("ne", row_lanes(row), 0), host, field(offsetof(Interface, nowhere)));
}

void Emitter::emit_level_access(const ir::Op& op, const Terms& hosts) {
  const Type element = element_of(op);
  const auto host_of = [&](unsigned row, bool by_rows) {
    const Term& host = host_of_row(hosts, row);
    return !by_rows || active_.is_constant() ? host : unless_idle(row, host);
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

void Emitter::emit_wide_access(const ir::Op& op, const Footprint& footprint, const Terms& hosts) {
  const WideMove move(op, footprint);
  Terms values;
  for (std::size_t i = 1; i < op.sources.size(); ++i)
    values.push_back(out_.resize(registers_.read_row(op.sources[i]), move.type.bits));
  // Neighbouring warps and blocks go on where this one ends, and will find that in the cache.
  for (unsigned line = 0; op.space != isa::Space::shared && hosts.size() == 1 && line < move.type.bytes();
       line += cache_line_bytes) {
    out_.prefetch(out_.offset(hosts.front(), prefetch_distance + line));
  }
  Terms contents;
  for (unsigned row = 0; row < geometry().rows(); ++row) contents.push_back(out_.variable(move.type));

  const auto mask_of = [&](unsigned row, bool has_all_lanes) -> std::optional<Term> {
    if (has_all_lanes && !move.has_gaps()) return std::nullopt;
    // A load may take all that has been checked.
    if (op.code == Code::load && (has_all_lanes || !footprint.stride)) {
      std::vector<std::uint64_t> is_checked(move.used, 1);
      is_checked.resize(move.type.lanes);
      return constant_vector(1, is_checked);
    }
    const Term lanes = out_.reinterpret(row_lanes(row), {1, move.width});
    return out_.shuffle(lanes, constant(lanes.type, 0), move.lanes);
  };
  const auto transfer = [&](bool has_all_lanes) {
    for (unsigned row = 0; row < geometry().rows(); ++row) {
      const bool may_be_idle = hosts.size() > 1 && !has_all_lanes && !footprint.stride;
      const Term host = may_be_idle ? unless_idle(row, hosts[row]) : host_of_row(hosts, row);
      const std::optional<Term> mask = mask_of(row, has_all_lanes);
      if (op.code == Code::load) {
        out_.store(mask ? out_.load_masked(move.type, host, *mask) : out_.load(move.type, host), contents[row]);
        continue;
      }
      Terms parts;
      for (const Term& value : values) parts.push_back(out_.slice(value, row * move.width, move.width));
      const Term joined = out_.concatenate(parts);
      const Term data = out_.shuffle(joined, joined, move.parts);
      mask ? out_.store_masked(data, host, *mask) : out_.store(data, host);
    }
  };
  if (active_.is_constant() || move.has_gaps() || assembly_.subject.executable.cpu_level == CpuLevel::avx512) {
    transfer(active_.is_constant());
  } else {
    // Without AVX-512, masked moves are slow.
    const Label after = out_.new_label();
    const auto way = [&](bool has_all_lanes) {
      return out_.aside([&] {
        transfer(has_all_lanes);
        out_.jump(after);
      });
    };
    const Label plain = way(true);
    out_.branch(out_.compare("eq", active_, all_lanes), plain, way(false));
    out_.begin(after);
  }

  for (unsigned k = 0; k < op.results.size(); ++k) {
    std::vector<std::uint64_t> elements;
    for (const std::uint64_t slot : footprint.slots) elements.push_back(slot * move.count + k);
    Terms rows;
    for (const Term& content : contents) {
      const Term loaded = out_.load(move.type, content);
      rows.push_back(out_.shuffle(loaded, loaded, elements));
    }
    write_loaded(op, k, rows);
  }
}

void Emitter::emit_sparse_access(const ir::Op& op, std::uint64_t stride, const Terms& hosts) {
  const unsigned width = geometry().row_lanes;
  const Type type = element_of(op).with_lanes(width);
  for (unsigned k = 0; k < bytes_of_access(op) / isa::bytes_of(op.type); ++k) {
    std::vector<std::uint64_t> offsets;
    for (unsigned lane = 0; lane < width; ++lane) offsets.push_back(lane * stride + k * isa::bytes_of(op.type));
    Terms loaded;
    for (unsigned row = 0; row < geometry().rows(); ++row) {
      const Term places = out_.offset(host_of_row(hosts, row), constant_vector(32, offsets));
      const Term mask = out_.reinterpret(row_lanes(row), {1, width});
      if (op.code == Code::load) {
        loaded.push_back(out_.gather(type, places, mask));
      } else {
        const Term value = out_.resize(registers_.read_row(op.sources[1 + k]), type.bits);
        out_.scatter(out_.slice(value, row * width, width), places, mask);
      }
    }
    if (op.code == Code::load) write_loaded(op, k, loaded);
  }
}

void Emitter::write_loaded(const ir::Op& op, std::size_t index, const Terms& rows) {
  const unsigned bits = scalar_type(op.results[index].width).bits;
  write_result(op, index, {Shape::varying(), {out_.resize(out_.concatenate(rows), bits, isa::is_signed(op.type))}});
}

}  // namespace warpemu::emulator::jit
