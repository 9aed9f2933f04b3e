#include "emulator/jit/emission/registers.hpp"

#include <algorithm>

#include "emulator/jit/emission/arithmetic.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator::jit {
namespace {

constexpr std::uint32_t base_bytes = sizeof(std::uint64_t);
constexpr std::uint32_t widest_alignment = 64;

Type part_type(const Shape& shape, ir::Width width) {
  return shape.is_varying() ? row_type(width) : scalar_type(width);
}
unsigned alignment_of(Type type) { return std::min(type.bytes(), widest_alignment); }

}  // namespace

RegisterFile::RegisterFile(Writer& out, const Subject& subject, const ir::Function& function, const Analysis& analysis,
                           std::uint32_t reserved)
    : out_(out),
      subject_(subject),
      function_(function),
      analysis_(analysis),
      variables_(function.registers.size()),
      saved_(function.registers.size()),
      bytes_(reserved) {}

void RegisterFile::set_addresses(const Term& invariants, const Term& activation) {
  invariants_ = invariants;
  activation_ = activation;
}

unsigned RegisterFile::count_parts(const Shape& shape) const { return shape.by_rows ? subject_.geometry.rows() : 1; }

std::uint32_t RegisterFile::reserve(std::uint32_t bytes) {
  const auto offset = static_cast<std::uint32_t>(align_up(bytes_, std::min(bytes, widest_alignment)));
  bytes_ = offset + bytes;
  return offset;
}

Term RegisterFile::home(std::uint32_t reg, unsigned part) {
  SavedRegister& saved = saved_[reg];
  if (saved.offset == 0) {
    saved.shape = analysis_.shape_of(value_of(reg));
    saved.offset = reserve(saved.shape.is_varying() ? row_type(value_of(reg).width).bytes()
                                                    : base_bytes * count_parts(saved.shape));
  }
  return out_.offset(activation_, saved.offset + base_bytes * part);
}

Term RegisterFile::address(std::uint32_t reg, unsigned part) {
  if (analysis_.crosses_barrier(reg)) return home(reg, part);
  Terms& variables = variables_[reg];
  while (variables.size() <= part)
    variables.push_back(out_.variable(part_type(analysis_.shape_of(value_of(reg)), value_of(reg).width)));
  return variables[part];
}

Held RegisterFile::read_fixed(const Shape& shape, ir::Width width, const Term& row) {
  if (shape.is_varying()) return {shape, {out_.load_fixed(row_type(width), row, alignment_of(row_type(width)))}};
  if (width == ir::Width::predicate) return {shape, {out_.resize(out_.load_fixed(i32, row), 1)}};
  Held held{shape};
  const Type type = scalar_type(width);
  for (unsigned part = 0; part < count_parts(shape); ++part) {
    const Term base = out_.load_fixed(type, out_.offset(row, part * subject_.geometry.row_lanes * type.bytes()));
    // This changes nothing, but tells LLVM what is known.
    held.parts.push_back(out_.binary("and", base, shape.base_bits));
  }
  return held;
}

Term RegisterFile::settled(ir::Value value, const Term& part) {
  return analysis_.settles_when_read(value) ? settle_single_nan(out_, part) : part;
}

Held RegisterFile::read(ir::Value value) {
  Held held = read_unsettled(value);
  for (Term& part : held.parts) part = settled(value, part);
  return held;
}

Held RegisterFile::read_unsettled(ir::Value value) {
  const Shape shape = analysis_.shape_of(value);
  if (shape.constant) return {shape, {constant(scalar_type(value.width), *shape.constant)}};
  if (value.is_invariant)
    return read_fixed(shape, value.width, out_.offset(invariants_, subject_.executable.invariant_places[value.index]));
  Held held{shape};
  const Type type = part_type(shape, value.width);
  for (unsigned part = 0; part < count_parts(shape); ++part)
    held.parts.push_back(out_.load(type, address(value.index, part), alignment_of(type)));
  return held;
}

void RegisterFile::write(ir::Value target, const Held& value, const std::optional<Term>& blend) {
  const Shape shape = analysis_.shape_of(target);
  const unsigned alignment = alignment_of(part_type(shape, target.width));
  if (!shape.is_varying()) {
    for (unsigned part = 0; part < count_parts(shape); ++part)
      out_.store(value.base(part), address(target.index, part), alignment);
    return;
  }
  Term row = row_of(value);
  if (blend) {
    const Term old = row_of(read_unsettled(target));
    row = target.width == ir::Width::predicate
              ? out_.binary("or", out_.binary("and", row, *blend), out_.binary("and", old, out_.invert(*blend)))
              : out_.select(lanes_of(*blend), row, old);
  }
  out_.store(row, address(target.index, 0), alignment);
}

void RegisterFile::clear(std::uint32_t reg) {
  write(value_of(reg), {Shape::uniform(0), {constant(scalar_type(value_of(reg).width), 0)}});
}

void RegisterFile::save(std::uint32_t reg) {
  const Held held = analysis_.crosses_barrier(reg) ? Held{} : read(value_of(reg));
  for (unsigned part = 0; part < held.parts.size(); ++part) out_.store(held.parts[part], home(reg, part));
  // One that lives there may not have been written yet.
  if (saved_[reg].offset == 0) (void)home(reg, 0);
}

Term RegisterFile::row_of(const Held& value) {
  const Term& first = value.parts.front();
  if (value.shape.is_varying()) return first;
  if (first.type == i1) return out_.resize(first, warp_size, true);
  Terms rows;
  for (const Term& base : value.parts)
    rows.push_back(out_.splat(base, warp_size / static_cast<unsigned>(value.parts.size())));
  const Term bases = out_.concatenate(rows);
  const Pattern& pattern = value.shape.pattern;
  if (value.shape.is_level()) return bases;
  return out_.binary("add", bases, constant_vector(first.type.bits, {pattern.begin(), pattern.end()}));
}

}  // namespace warpemu::emulator::jit
