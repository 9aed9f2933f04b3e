// txq, suq and istypep.
#include <algorithm>
#include <array>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/textures/objects.hpp"

namespace warpemu::emulator {
namespace {

using isa::texture::Geometry, isa::texture::Image, isa::texture::TexelFormat;

/// Width, height and depth at a level. Layers count as the next dimension, and the rest is zero.
std::array<std::uint32_t, 3> size_of(const TextureObject& object, std::uint32_t level) {
  const Image& image = object.texture.image();
  if (level >= image.level_count) return {};
  const auto [width, height, slices] = image.levels[level].size;
  switch (image.geometry) {
    case Geometry::d1: return {width, object.is_surface || image.is_linear_memory ? 0U : 1U, 0};
    case Geometry::d2: return {width, height, 0};
    case Geometry::layered_d1: return {width, slices, 0};
    case Geometry::cube: return {width, height, object.is_surface ? slices : 0};
    case Geometry::layered_cube: return {width, height, object.is_surface ? slices : image.layers()};
    default: return {width, height, slices};
  }
}

/// As OpenCL numbers them, which the PTX manual refers to.
std::uint32_t channel_data_type(const TextureObject& object) {
  const TexelFormat format = object.texture.image().format;
  const bool is_normalized = format.is_normalized || (!object.is_surface && !object.texture.sampler().reads_integers);
  switch (format.type) {
    case isa::Type::s8: return is_normalized ? 0x10d0 : 0x10d7;
    case isa::Type::s16: return is_normalized ? 0x10d1 : 0x10d8;
    case isa::Type::s32: return 0x10d9;
    case isa::Type::u8: return is_normalized ? 0x10d2 : 0x10da;
    case isa::Type::u16: return is_normalized ? 0x10d3 : 0x10db;
    case isa::Type::u32: return 0x10dc;
    case isa::Type::f16: return 0x10dd;
    default: return 0x10de;
  }
}

std::uint32_t channel_order(const TextureObject& object) {
  const unsigned channels = object.texture.image().format.channels;
  return channels == 1 ? 0x10b0 : channels == 2 ? 0x10b2 : 0x10b5;
}

/// PTX numbers them wrap, mirror, clamp_ogl, clamp_to_edge, clamp_to_border.
template <unsigned Axis>
std::uint32_t address_mode(const TextureObject& object) {
  constexpr std::array<std::uint32_t, 4> numbers = {0, 3, 1, 4};
  return numbers[static_cast<std::size_t>(object.texture.sampler().address_modes[Axis])];
}

struct Attribute {
  std::string_view name;
  std::uint32_t (*of)(const TextureObject&);
};

using Object = const TextureObject&;

constexpr auto attributes = std::to_array<Attribute>({
    {"channel_data_type", channel_data_type},
    {"channel_order", channel_order},
    {"normalized_coords", [](Object object) { return object.texture.sampler().normalized_coordinates ? 1U : 0U; }},
    {"filter_mode", [](Object object) { return object.texture.sampler().is_linear ? 1U : 0U; }},
    {"addr_mode_0", address_mode<0>},
    {"addr_mode_1", address_mode<1>},
    {"addr_mode_2", address_mode<2>},
    {"array_size",
     [](Object object) { return is_layered(object.texture.image().geometry) ? object.texture.image().layers() : 0; }},
    {"num_mipmap_levels",
     [](Object object) { return object.texture.image().is_mipmapped ? object.texture.image().level_count : 0; }},
    {"num_samples", [](Object) { return 0U; }},
    {"memory_layout", [](Object) { return 0U; }},
});

Objects objects_of(const Invocation& call) { return {call, call.instruction().form->mnemonic == "suq"}; }

void query_size(Invocation& call) {
  const bool has_level = call.instruction().operands.size() > 2;
  Objects objects = objects_of(call);
  for (const unsigned lane : call.each_lane()) {
    call.result(0)[lane] =
        size_of(objects.of(lane), has_level ? static_cast<std::uint32_t>(call.source(1)[lane]) : 0)[call.detail()];
  }
}

void query_attribute(Invocation& call) {
  Objects objects = objects_of(call);
  for (const unsigned lane : call.each_lane()) call.result(0)[lane] = attributes[call.detail()].of(objects.of(lane));
}

/// The GPU marks the handles of variables with their type, but not those of objects.
void is_type(Invocation& call) {
  const ModuleImage& image = *call.context().executable().image;
  const std::vector<isa::Variable>& variables = image.module().variables;
  call.result(0).fill(0);
  for (std::uint32_t variable = 0; variable < variables.size(); ++variable) {
    if (variables[variable].type != call.instruction().modifiers.type() || !image.holds(variable)) continue;
    for (const unsigned lane : call.each_lane())
      call.result(0)[lane] |= call.source(0)[lane] == image.generic_address(variable) ? 1 : 0;
  }
}

}  // namespace

std::optional<EffectChoice> find_texture_query_effect(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  if (mnemonic == "istypep") return EffectChoice{is_type};
  if (mnemonic != "txq" && mnemonic != "suq") return std::nullopt;
  if (instruction.operands[1].elements[0].type == isa::Type::samplerref) return std::nullopt;
  constexpr auto axes = std::to_array<std::string_view>({"width", "height", "depth"});
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (instruction.modifiers.has(axes[axis])) return EffectChoice{query_size, axis};
  }
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    if (instruction.modifiers.has(attributes[i].name)) return EffectChoice{query_attribute, i};
  }
  return std::nullopt;
}

}  // namespace warpemu::emulator
