// suld, sust and sured. Their sources are the handle, the coordinates and the value.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/textures/objects.hpp"
#include "emulator/interpreter/atomics.hpp"

namespace warpemu::emulator {
namespace {

using isa::texture::Geometry, isa::texture::Image, isa::texture::Level, isa::texture::TexelFormat;

struct SurfaceAccess {
  enum class Outside : std::uint8_t { trap, clamp, zero };

  AccessKind kind;
  Geometry geometry;
  Outside outside;
  /// Under `.p`, x counts accesses: texels for a store, and elements for a reduction, whatever the texels are.
  bool is_formatted;
  std::uint8_t element_bytes;
  std::uint8_t elements;
  std::uint8_t first_value;
};

/// The lanes that touch a surface, and where.
struct Targets {
  LaneMask lanes = 0;
  isa::Row addresses{};
  std::array<TexelFormat, isa::warp_size> formats;
  std::array<std::byte*, isa::warp_size> hosts{};
  unsigned bytes = 0;
};

/// A 1-D access needs a 1-D image, layered or not, and a 3-D one a volume. Any other takes any image with rows.
bool serves(Geometry image, Geometry asked) {
  const auto is_line = [](Geometry geometry) { return coordinates_of(geometry) == 1; };
  return is_line(image) == is_line(asked) && (asked != Geometry::d3 || image == Geometry::d3);
}

/// x, y and slice. Only the low 16 bits of a layer count.
std::array<std::int64_t, 3> coordinates_in(const Invocation& call, Geometry geometry, unsigned lane) {
  std::array<std::int64_t, 3> place{};
  std::size_t source = 1;
  if (is_layered(geometry)) place[2] = static_cast<std::uint16_t>(call.source(source++)[lane]);
  for (unsigned axis = 0; axis < coordinates_of(geometry); ++axis)
    place[axis] = static_cast<std::int32_t>(call.source(source++)[lane]);
  return place;
}

std::string describe_outside(const Image& image, Geometry asked, const std::array<std::int64_t, 3>& place) {
  const auto name = [](Geometry geometry) { return isa::texture::geometry_names[static_cast<std::size_t>(geometry)]; };
  if (!serves(image.geometry, asked))
    return fmt::format("the access is .{}, but the surface is .{}", name(asked), name(image.geometry));
  const auto& size = image.levels[0].size;
  std::string where = fmt::format("byte {} of row {}", place[0], place[1]);
  std::string shape = fmt::format("{} rows of {} bytes", size[1], std::uint64_t{size[0]} * image.format.bytes());
  if (asked > Geometry::d2) {
    const char* const slice = asked == Geometry::d3 ? "plane" : "layer";
    where += fmt::format(" in {} {}", slice, place[2]);
    shape = fmt::format("{} {}s of {}", size[2], slice, shape);
  }
  return fmt::format("{} is outside the surface ({})", where, shape);
}

/// The offset into the image, unless the access is dropped.
std::optional<std::uint64_t> offset_of(const Invocation& call, const SurfaceAccess& access, const Image& image,
                                       std::int64_t bytes, unsigned lane) {
  std::array place = coordinates_in(call, access.geometry, lane);
  if (access.is_formatted) place[0] *= bytes;
  const Level& level = image.levels[0];
  const std::int64_t row_bytes = std::int64_t{level.size[0]} * image.format.bytes();
  const std::array<std::int64_t, 3> last = {(row_bytes / bytes - 1) * bytes, level.size[1] - 1, level.size[2] - 1};
  std::array<std::int64_t, 3> nearest{};
  for (unsigned axis = 0; axis < 3; ++axis)
    nearest[axis] = std::max<std::int64_t>(std::min(place[axis], last[axis]), 0);
  const bool fits = serves(image.geometry, access.geometry) && bytes <= row_bytes;
  const bool is_inside = fits && nearest == place;
  if (!is_inside && access.outside == SurfaceAccess::Outside::trap) {
    throw Trap(FaultKind::illegal_address, lane, describe_outside(image, access.geometry, place));
  }
  if (place[0] % bytes != 0) {
    throw Trap(FaultKind::misaligned_address, lane,
               fmt::format("a surface's x counts bytes, and {} is not a multiple of the access's {}", place[0], bytes));
  }
  if (!is_inside && (!fits || access.outside == SurfaceAccess::Outside::zero)) return std::nullopt;
  return level.row(static_cast<std::uint64_t>(nearest[1]), static_cast<std::uint64_t>(nearest[2])) +
         static_cast<std::uint64_t>(nearest[0]);
}

Targets find_targets(const Invocation& call, const SurfaceAccess& access) {
  Targets targets;
  Objects objects(call, true);
  for (const unsigned lane : call.each_lane()) {
    const TextureObject& surface = objects.of(lane);
    const Image& image = surface.texture.image();
    const bool is_whole_texel = access.is_formatted && access.kind == AccessKind::store;
    targets.bytes = is_whole_texel ? image.format.bytes() : unsigned{access.element_bytes} * access.elements;
    const std::optional<std::uint64_t> offset = offset_of(call, access, image, targets.bytes, lane);
    if (!offset) continue;
    targets.lanes |= LaneMask{1} << lane;
    targets.addresses[lane] = surface.address + *offset;
    targets.hosts[lane] = objects.memory() + *offset;
    targets.formats[lane] = image.format;
  }
  if (targets.lanes == 0) return targets;
  call.announce({access.kind, isa::Space::global, targets.addresses, targets.bytes}, targets.lanes);
  call.context().contacts.wrote_outside |= access.kind != AccessKind::load;
  return targets;
}

void load(Invocation& call) {
  const auto access = call.detail<SurfaceAccess>();
  const Targets targets = find_targets(call, access);
  for (std::size_t i = 0; i < access.elements; ++i) {
    call.result(i).fill(0);
    for (const unsigned lane : EachLane(targets.lanes)) {
      std::memcpy(&call.result(i)[lane], targets.hosts[lane] + i * access.element_bytes, access.element_bytes);
    }
  }
}

void store(Invocation& call) {
  const auto access = call.detail<SurfaceAccess>();
  const Targets targets = find_targets(call, access);
  for (const unsigned lane : EachLane(targets.lanes)) {
    const TexelFormat format = targets.formats[lane];
    const std::size_t bytes = access.is_formatted ? isa::bytes_of(format.type) : access.element_bytes;
    for (std::size_t i = 0; i < (access.is_formatted ? format.channels : access.elements); ++i) {
      std::uint64_t value = i < access.elements ? call.source(access.first_value + i)[lane] : 0;
      if (access.is_formatted) value = encode_formatted(format, static_cast<std::uint32_t>(value));
      std::memcpy(targets.hosts[lane] + i * bytes, &value, bytes);
    }
  }
}

template <class T>
void reduce(Invocation& call) {
  const auto access = call.detail<SurfaceAccess>();
  const Targets targets = find_targets(call, access);
  isa::Modifiers modifiers = call.instruction().modifiers;
  const isa::AtomicFunction as_written = isa::atomic_function(modifiers, isa::Space::global);
  // Under `.p`, the surface says whether the values have a sign.
  modifiers.types[0] = sizeof(T) == 8 ? isa::Type::s64 : isa::Type::s32;
  const isa::AtomicFunction with_sign =
      access.is_formatted ? isa::atomic_function(modifiers, isa::Space::global) : as_written;
  for (const unsigned lane : EachLane(targets.lanes)) {
    const isa::AtomicFunction function = isa::is_signed(targets.formats[lane].type) ? with_sign : as_written;
    // A row may start less aligned than the element, which the host's atomics cannot take.
    std::byte* const host =
        call.access({AccessKind::atomic, isa::Space::global, targets.addresses[lane], sizeof(T), sizeof(T), lane});
    update_atomically(*reinterpret_cast<T*>(host), function, call.source(access.first_value)[lane], 0, true);
  }
}

}  // namespace

std::optional<EffectChoice> find_surface_effect(const isa::Instruction& instruction) {
  using enum SurfaceAccess::Outside;
  const std::string_view mnemonic = instruction.form->mnemonic;
  if (mnemonic != "suld" && mnemonic != "sust" && mnemonic != "sured") return std::nullopt;
  const isa::Modifiers& modifiers = instruction.modifiers;
  const bool loads = mnemonic == "suld";
  const std::size_t coordinates = instruction.operands[loads ? 1 : 0].elements[1].elements.size();
  const SurfaceAccess access{
      .kind = loads                ? AccessKind::load
              : mnemonic == "sust" ? AccessKind::store
                                   : AccessKind::atomic,
      .geometry = geometry_of(modifiers),
      .outside = modifiers.has("trap")    ? trap
                 : modifiers.has("clamp") ? clamp
                                          : zero,
      .is_formatted = modifiers.has("p"),
      .element_bytes = static_cast<std::uint8_t>(isa::bytes_of(modifiers.type())),
      .elements = modifiers.vector,
      .first_value = static_cast<std::uint8_t>(1 + coordinates),
  };
  const Effect reduction = access.element_bytes == 8 ? reduce<std::uint64_t> : reduce<std::uint32_t>;
  return EffectChoice{loads ? load : mnemonic == "sust" ? store : reduction, as_detail(access)};
}

}  // namespace warpemu::emulator
