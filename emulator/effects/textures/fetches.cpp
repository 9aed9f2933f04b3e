// tex and tld4.
#include <array>
#include <bit>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/textures/objects.hpp"
#include "isa/numerics/formats.hpp"

namespace warpemu::emulator {
namespace {

using isa::texture::Geometry, isa::texture::Index, isa::texture::Place, isa::texture::Point, isa::texture::Texel,
    isa::texture::Texture;

/// Sources: the handle, the absent sampler, the coordinates, and the further operands, of which an absent one is a
/// zero.
struct Fetch {
  enum class Kind : std::uint8_t { base, level, gradients, index, index_at_level, gather, zeros };

  Kind kind;
  Geometry geometry;
  isa::Type result;
  std::uint8_t gathered_channel;
  // The first source of each. There is no offset if that is zero.
  std::uint8_t level;
  std::uint8_t dx;
  std::uint8_t dy;
  std::uint8_t offset;
};

constexpr std::size_t first_coordinate = 2;

class LaneOperands {
 public:
  LaneOperands(const Invocation& call, const Fetch& fetch, unsigned lane)
      : call_(call), fetch_(fetch), lane_(lane), axes_(coordinates_of(fetch.geometry)) {}

  [[nodiscard]] std::uint32_t word(std::size_t source) const {
    return static_cast<std::uint32_t>(call_.source(source)[lane_]);
  }

  [[nodiscard]] Point point(std::size_t first) const {
    Point point{};
    for (unsigned axis = 0; axis < axes_; ++axis) point[axis] = std::bit_cast<float>(word(first + axis));
    return point;
  }

  [[nodiscard]] Place place() const {
    const bool has_layer = is_layered(fetch_.geometry);
    return {fetch_.geometry, has_layer ? word(first_coordinate) : 0, point(first_coordinate + (has_layer ? 1 : 0)),
            offset()};
  }

 private:
  /// Each keeps its low four bits, or six in a gather.
  [[nodiscard]] Index offset() const {
    if (fetch_.offset == 0) return {};
    const unsigned dropped = fetch_.kind == Fetch::Kind::gather ? 26 : 28;
    const auto field = [&](std::uint32_t bits) { return static_cast<std::int32_t>(bits << dropped) >> dropped; };
    Index offset{};
    for (unsigned axis = 0; axis < axes_; ++axis) offset[axis] = field(word(fetch_.offset + axis));
    // The GPU's compiler does not mask a lone offset, so its sign spills into y.
    const bool has_floats = fetch_.kind <= Fetch::Kind::gradients;
    if (fetch_.geometry == Geometry::d1 && has_floats) offset[1] = field(word(fetch_.offset) >> 4);
    return offset;
  }

  const Invocation& call_;
  const Fetch& fetch_;
  unsigned lane_;
  unsigned axes_;
};

Index index_of(const Place& place) {
  const auto along = [&](unsigned axis) {
    return static_cast<std::int32_t>(std::bit_cast<std::uint32_t>(place.coordinates[axis]) +
                                     static_cast<std::uint32_t>(place.offset[axis]));
  };
  return {along(0), along(1), along(2)};
}

Texel fetch_one(const Fetch& fetch, const LaneOperands& operands, const Texture& texture, const std::byte* memory) {
  Place place = operands.place();
  if (texture.image().is_linear_memory) place.offset = {};
  switch (fetch.kind) {
    case Fetch::Kind::base: return texture.sample(memory, place, Texture::level_of());
    case Fetch::Kind::level:
      return texture.sample(memory, place, Texture::level_of(std::bit_cast<float>(operands.word(fetch.level))));
    case Fetch::Kind::gradients:
      return texture.sample(memory, place, texture.level_of(place, operands.point(fetch.dx), operands.point(fetch.dy)));
    case Fetch::Kind::index: return texture.load(memory, place.geometry, place.layer, index_of(place), std::nullopt);
    case Fetch::Kind::index_at_level:
      return texture.load(memory, place.geometry, place.layer, index_of(place), operands.word(fetch.level));
    case Fetch::Kind::zeros: return {};
    case Fetch::Kind::gather: break;
  }
  return texture.gather(memory, place, fetch.gathered_channel);
}

Texel as_result(Texel texel, isa::Type type) {
  if (type != isa::Type::f16 && type != isa::Type::f16x2) return texel;
  for (std::uint32_t& bits : texel) bits = isa::numerics::encode(isa::numerics::f16, std::bit_cast<float>(bits));
  return type == isa::Type::f16 ? texel : Texel{texel[0] | texel[1] << 16, texel[2] | texel[3] << 16};
}

void fetch_texels(Invocation& call) {
  const auto fetch = call.detail<Fetch>();
  const std::size_t values = call.result_count() - 1;
  Objects objects(call, false);
  for (const unsigned lane : call.each_lane()) {
    const Texture& texture = objects.of(lane).texture;
    if (fetch.kind == Fetch::Kind::gradients && texture.sampler().is_anisotropic) {
      throw Trap(FaultKind::unsupported, lane,
                 "warpemu does not support anisotropic filtering: make the texture with a maximum anisotropy of 1");
    }
    const Texel texel =
        as_result(fetch_one(fetch, LaneOperands(call, fetch, lane), texture, objects.memory()), fetch.result);
    for (std::size_t i = 0; i < values; ++i) call.result(i)[lane] = texel[i];
  }
  // Every texel is resident.
  call.result(values).fill(1);
}

std::size_t rows_of(const isa::Operand& operand) {
  std::size_t rows = operand.elements.empty() ? 1 : 0;
  for (const isa::Operand& element : operand.elements) rows += rows_of(element);
  return rows;
}

Fetch::Kind kind_of(const isa::Instruction& instruction) {
  using enum Fetch::Kind;
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (instruction.form->mnemonic == "tld4") return gather;
  const bool has_integers = modifiers.types[1] == isa::Type::s32;
  if (modifiers.has("grad")) {
    // The unit takes the bits of integers for floats. With those or a depth, the GPU's compiler also fails to make a
    // 1-D fetch the 2-D one that an array needs.
    const bool has_depth = instruction.operands.back().kind != isa::Operand::Kind::absent;
    return modifiers.has("1d") && (has_integers || has_depth) ? zeros : gradients;
  }
  if (has_integers) return modifiers.has("level") ? index_at_level : index;
  return modifiers.has("level") ? level : base;
}

}  // namespace

/// A depth is compared only by a sampler that says so, which CUDA cannot make. Nor can it make a multisampled texture.
std::optional<EffectChoice> find_fetch_effect(const isa::Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (instruction.form->mnemonic != "tex" && instruction.form->mnemonic != "tld4") return std::nullopt;
  const bool has_sampler = instruction.operands[1].elements[1].kind != isa::Operand::Kind::absent;
  if (has_sampler || modifiers.has("2dms") || modifiers.has("a2dms")) return std::nullopt;

  const auto first_row = [&](std::size_t operand) {
    std::size_t row = 0;
    for (std::size_t i = 1; i < operand; ++i) row += rows_of(instruction.operands[i]);
    return static_cast<std::uint8_t>(row);
  };
  Fetch fetch{.kind = kind_of(instruction), .geometry = geometry_of(modifiers), .result = modifiers.type()};
  const bool gathers = fetch.kind == Fetch::Kind::gather;
  if (gathers) {
    fetch.gathered_channel = modifiers.has("r") ? 0 : modifiers.has("g") ? 1 : modifiers.has("b") ? 2 : 3;
  } else {
    fetch.level = first_row(2);
    fetch.dx = first_row(3);
    fetch.dy = first_row(4);
  }
  const std::size_t offset = gathers ? 2 : 5;
  if (!is_cube(fetch.geometry) && instruction.operands[offset].kind != isa::Operand::Kind::absent)
    fetch.offset = first_row(offset);
  return EffectChoice{fetch_texels, as_detail(fetch)};
}

}  // namespace warpemu::emulator
