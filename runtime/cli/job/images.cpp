#include "runtime/cli/job/images.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/cli/job/document.hpp"

namespace warpemu::cli {
namespace {

using Geometry = ImageLayout::Geometry;

// Each in the order of its enumeration.
constexpr auto type_names = std::to_array<std::string_view>({"u8", "s8", "u16", "s16", "u32", "s32", "f16", "f32"});
constexpr auto geometry_names =
    std::to_array<std::string_view>({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube", "linear"});
/// Of one layer or face of each geometry.
constexpr auto dimensions = std::to_array<std::size_t>({1, 2, 3, 1, 2, 2, 2, 1});

template <class Enum>
Enum read_choice(const Node& node, std::string_view what, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, node.string());
  if (found == names.end()) node.origin().blame([&] { refuse_unknown(what, node.string(), names); });
  return static_cast<Enum>(found - names.begin());
}

unsigned read_small_count(const Node& node) {
  if (node.count() > 1000) node.origin().fail(fmt::format("{} is too large", node.count()));
  return static_cast<unsigned>(node.count());
}

/// One value stands for all; a shorter list leaves the rest as it is.
template <class T, std::size_t Count, class Read>
void read_each(const Node& node, std::array<T, Count>& values, const Read& read) {
  if (!node.is(Node::Kind::list)) return values.fill(read(node));
  if (node.items().size() > Count) node.origin().fail(fmt::format("expected at most {} values", Count));
  std::ranges::transform(node.items(), values.begin(), read);
}

Sampling read_sampling(const Node& table) {
  Sampling sampling;
  const auto filter = [](const Node& node) { return read_choice<Sampling::Filter>(node, "filter", filter_names); };
  if (const Node* node = table.find("filter")) sampling.filter = filter(*node);
  if (const Node* node = table.find("level-filter")) sampling.level_filter = filter(*node);
  if (const Node* node = table.find("normalized-coordinates")) sampling.normalized_coordinates = node->boolean();
  if (const Node* node = table.find("normalized-values")) sampling.normalized_values = node->boolean();
  if (const Node* node = table.find("address")) {
    read_each(*node, sampling.address,
              [](const Node& mode) { return read_choice<Sampling::Address>(mode, "address mode", address_names); });
  }
  if (const Node* node = table.find("border")) {
    read_each(*node, sampling.border, [](const Node& channel) {
      const Bits bits = channel.origin().blame([&] { return parse_element(Type::f32, channel.scalar()); });
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    });
  }
  return sampling;
}

ImageLayout::Type channel_type(Type type) {
  const auto* found = std::ranges::find(type_names, isa::name_of(type));
  if (found == type_names.end()) {
    refuse("texels are f16, f32, or integers of 8 to 32 bits, but the buffer is {}", isa::name_of(type));
  }
  return static_cast<ImageLayout::Type>(found - type_names.begin());
}

/// The buffer's extents in texels, from x on.
Shape extents_of(Shape shape, unsigned channels) {
  if (channels > 1 && shape.size() > 1 && shape.back() == channels) {
    shape.pop_back();
  } else if (channels > 1 && !shape.empty()) {
    shape.back() /= channels;
  }
  return {shape.rbegin(), shape.rend()};
}

}  // namespace

ImageDeclaration read_image(const Node& table, bool is_texture) {
  std::vector<std::string_view> keys = {"buffer", "channels", "geometry", "size", "variable"};
  if (is_texture) {
    keys.insert(keys.end(), {"levels", "filter", "level-filter", "address", "border", "normalized-coordinates",
                             "normalized-values"});
  }
  for (const Node& entry : table.entries()) {
    if (std::ranges::count(keys, entry.key()) == 0)
      entry.key_origin().blame([&] { refuse_unknown("key", entry.key(), keys); });
  }
  table.key_origin().blame([&] { check_buffer_name(table.key()); });
  const Node& buffer = table.at("buffer");
  ImageDeclaration image{
      .name = table.key(), .buffer = {buffer.string(), buffer.origin()}, .origin = table.key_origin()};
  if (const Node* node = table.find("channels")) image.channels = read_small_count(*node);
  if (const Node* node = table.find("levels")) image.levels = read_small_count(*node);
  if (const Node* node = table.find("geometry"))
    image.geometry = read_choice<Geometry>(*node, "geometry", geometry_names);
  if (const Node* node = table.find("variable")) image.variable = {node->string(), node->origin()};
  if (const Node* node = table.find("size")) {
    for (const Node& extent : node->one_or_more()) image.size.push_back(extent.count());
  }
  if (is_texture) image.sampling = read_sampling(table);
  return image;
}

Image make_image(const ImageDeclaration& declaration, const Buffer& buffer, const Array& contents) {
  ImageLayout layout{
      .type = channel_type(contents.type), .channels = declaration.channels, .levels = declaration.levels};
  Shape size = declaration.size.empty() ? extents_of(contents.shape, layout.channels) : declaration.size;
  if (declaration.size.empty() && layout.levels > 1) refuse("a texture with levels needs a 'size'");
  layout.geometry = declaration.geometry.value_or(size.size() < 2    ? Geometry::d1
                                                  : size.size() == 2 ? Geometry::d2
                                                                     : Geometry::d3);
  if (declaration.size.empty()) size.resize(dimensions.at(static_cast<std::size_t>(layout.geometry)), 1);
  if (declaration.size.empty() && layout.geometry == Geometry::linear)
    size = {contents.count() / std::max(layout.channels, 1U)};
  layout.size = to_dim3(size, 1);
  return declaration.sampling ? Image::texture(buffer, layout, *declaration.sampling) : Image::surface(buffer, layout);
}

void bind(const Image& image, Buffer variable) {
  const std::uint64_t handle = image.handle();
  if (variable.size() != sizeof handle) refuse("this variable is no .texref, .surfref or 64-bit handle");
  variable.write(std::as_bytes(std::span(&handle, 1)));
}

}  // namespace warpemu::cli
