#include "isa/tensor_map.hpp"

namespace warpemu::isa {
namespace {

using Field = TensorMap::Field;

constexpr Field element_code{2, 7, 4};
constexpr std::array element_types = {Type::u8,  Type::u16, Type::u32, Type::s32, Type::u64, Type::s64,
                                      Type::f16, Type::f32, Type::f32, Type::f64, Type::bf16};

// A stride has 40 bits, of which the lowest four are zero.
constexpr unsigned stride_low_shift = 4;
constexpr unsigned stride_high_shift = 36;
constexpr Field stride_low(unsigned index) { return {3 + index, 0, 32}; }
constexpr Field stride_high(unsigned index) { return {7, 4 * index, 4}; }

constexpr std::uint64_t mask_of(Field field) { return (std::uint64_t{1} << field.bits) - 1; }

}  // namespace

std::uint64_t TensorMap::get(Field field) const {
  return (words_[field.word] >> field.shift & mask_of(field)) + field.bias;
}

std::int64_t TensorMap::get_signed(Field field) const {
  return static_cast<std::int64_t>(get(field) << (64 - field.bits)) >> (64 - field.bits);
}

void TensorMap::set(Field field, std::uint64_t value) {
  const std::uint64_t others = words_[field.word] & ~(mask_of(field) << field.shift);
  words_[field.word] = static_cast<std::uint32_t>(others | ((value - field.bias) & mask_of(field)) << field.shift);
}

void TensorMap::set_address(std::uint64_t address) {
  words_[0] = static_cast<std::uint32_t>(address);
  words_[1] = static_cast<std::uint32_t>(address >> 32);
}

std::uint64_t TensorMap::stride(unsigned index) const {
  return get(stride_low(index)) << stride_low_shift | get(stride_high(index)) << stride_high_shift;
}

void TensorMap::set_stride(unsigned index, std::uint64_t bytes) {
  set(stride_low(index), bytes >> stride_low_shift);
  set(stride_high(index), bytes >> stride_high_shift);
}

Type TensorMap::type() const {
  return get(element_code) < element_types.size() ? element_types[get(element_code)] : Type::none;
}

bool TensorMap::flushes() const { return static_cast<Element>(get(element_code)) == Element::f32_ftz; }

void TensorMap::set_element(Element element) {
  if (element >= Element::tf32) {
    set(rounds_to_tf32, 1);
    element = element == Element::tf32 ? Element::f32 : Element::f32_ftz;
  }
  set(element_code, static_cast<std::uint64_t>(element));
}

Field TensorMap::corner(unsigned axis, unsigned shift) const {
  const unsigned bits = corner_bits(static_cast<unsigned>(get(rank)));
  return {14, shift + axis * bits, bits};
}

}  // namespace warpemu::isa
