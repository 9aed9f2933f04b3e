#include "frontend/resolution/indexing.hpp"

#include <string>
#include <utility>

#include <fmt/core.h>

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::Type;

/// As on an H200, the offset wraps at 32 bits and has no sign, whatever the index's type.
Operand compute_offset(Emitter& emitter, const Index& index, std::uint64_t stride, std::uint64_t constant_bytes) {
  const Type type = index.value.type;
  const std::string conversion = fmt::format("cvt.u32.{}{}", isa::is_signed(type) ? 's' : 'u', isa::bits_of(type));
  const Operand word = emitter.compute(conversion, Type::u32, {index.value}, index.where);
  const Operand offset =
      emitter.compute("mad.lo.u32", Type::u32,
                      {word, immediate({Type::u64, stride}), immediate({Type::u64, constant_bytes})}, index.where);
  return emitter.compute("cvt.u64.u32", Type::u64, {offset}, index.where);
}

}  // namespace

void apply_index(const ModuleContext& context, Emitter& emitter, Operand& element, const Index& index,
                 isa::Space access) {
  const bool is_accessed = element.kind == Operand::Kind::address;
  Operand& base = element.elements.empty() ? element : element.elements.front();
  const isa::Variable& array = context.module.variables[base.index];

  const std::uint64_t constant_bytes = std::exchange(is_accessed ? element.value : base.value, 0);
  const Operand offset = compute_offset(emitter, index, stride_of(array), constant_bytes);
  const std::string locate =
      is_accessed && access == isa::Space::generic ? fmt::format("cvta.{}.u64", isa::name_of(array.space)) : "mov.u64";
  const Operand start = emitter.compute(locate, Type::u64, {{.kind = base.kind, .index = base.index}}, index.where);
  Operand address = emitter.compute("add.u64", Type::u64, {start, offset}, index.where);
  if (const unsigned bits = isa::bits_of(base.type); bits != 64) {
    address = emitter.compute(fmt::format("cvt.u{}.u64", bits), base.type, {address}, index.where);
  }
  base = {.kind = address.kind, .type = base.type, .index = address.index};
}

}  // namespace warpemu::frontend
