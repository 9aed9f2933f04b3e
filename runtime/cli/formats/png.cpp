#include "runtime/cli/formats/png.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <string>
#include <vector>

#include <png.h>

#include "runtime/cli/error.hpp"

namespace warpemu::cli {
namespace {

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";
/// libpng's own limit on either side.
constexpr std::uint64_t longest_side = 1'000'000;
constexpr std::uint64_t largest_image_mib = 4096;
/// The most bytes that one byte of deflate can unpack to.
constexpr std::uint64_t best_compression = 1032;

/// libpng's state. Its handlers throw rather than jump, so that destructors run; C on Linux has unwind tables.
class Codec {
 public:
  enum class Direction : std::uint8_t { read, write };

  Codec(Direction direction, std::string failure) : direction_(direction), failure_(std::move(failure)) {
    const auto create = direction == Direction::read ? png_create_read_struct : png_create_write_struct;
    png_ = create(PNG_LIBPNG_VER_STRING, &failure_, fail, [](png_structp, png_const_charp) {});
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) throw std::bad_alloc();
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() {
    if (direction_ == Direction::read) {
      png_destroy_read_struct(&png_, &info_, nullptr);
    } else {
      png_destroy_write_struct(&png_, &info_);
    }
  }

  [[nodiscard]] png_structp png() const { return png_; }
  [[nodiscard]] png_infop info() const { return info_; }

 private:
  [[noreturn]] static void fail(png_structp png, png_const_charp cause) {
    refuse("{}: {}", *static_cast<const std::string*>(png_get_error_ptr(png)), cause);
  }

  Direction direction_;
  std::string failure_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

struct Cursor {
  const File* file;
  std::uint64_t offset = 0;
};

void read_bytes(png_structp png, png_bytep data, std::size_t size) {
  auto& cursor = *static_cast<Cursor*>(png_get_io_ptr(png));
  cursor.file->read(cursor.offset, std::as_writable_bytes(std::span(data, size)));
  cursor.offset += size;
}

void write_bytes(png_structp png, png_bytep data, std::size_t size) {
  static_cast<OutputFile*>(png_get_io_ptr(png))->write(std::as_bytes(std::span(data, size)));
}

bool is_packed_pixel(Type type) { return type == Type::u32 || type == Type::b32; }

/// Bytes from 0 to 255 for values from 0 to 1.
Array scale_to_bytes(const Array& array) {
  return {Type::u8, array.shape, [array](std::uint64_t first, Elements out) {
            std::vector<std::byte> bytes(out.size() * isa::bytes_of(array.type));
            const Elements in(array.type, bytes);
            array.read(first, in);
            for (std::size_t i = 0; i < out.size(); ++i) {
              const Value level = value_of(array.type, in[i]);
              out.set(i, level > 0 ? static_cast<Bits>(std::lround(std::min<Value>(level, 1) * 255)) : 0);
            }
          }};
}

}  // namespace

bool is_png(const File& file) { return file.read_some(0, signature.size()) == signature; }

Array read_png(const File& file) {
  const Codec codec(Codec::Direction::read, fmt::format("'{}' is not a valid PNG file", file.name()));
  auto* const png = codec.png();
  Cursor cursor{&file};
  png_set_read_fn(png, &cursor, read_bytes);
  // Comments and profiles would be unpacked and kept. Transparency is still read.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(png, codec.info());
  const std::uint64_t height = png_get_image_height(png, codec.info());
  const std::uint64_t width = png_get_image_width(png, codec.info());
  if (height * png_get_rowbytes(png, codec.info()) > best_compression * file.size()) {
    refuse("'{}' is cut short: {} cannot hold {} by {} pixels", file.name(), counted(file.size(), "byte"), width,
           height);
  }
  png_set_expand(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, codec.info());

  std::vector<png_byte> row(png_get_rowbytes(png, codec.info()));
  if (height * row.size() > largest_image_mib << 20) {
    refuse("'{}' has {} by {} pixels, which are over the limit of {} MiB", file.name(), width, height,
           largest_image_mib);
  }
  const auto row_bytes = std::as_writable_bytes(std::span(row));
  File samples = File::scratch(file.name(), height * row.size());
  for (int pass = 0; pass < passes; ++pass) {
    for (std::uint64_t y = 0; y < height; ++y) {
      if (pass > 0) samples.read(y * row.size(), row_bytes);
      png_read_row(png, row.data(), nullptr);
      samples.write(y * row.size(), row_bytes);
    }
  }

  Shape shape{height, width};
  if (const unsigned channels = png_get_channels(png, codec.info()); channels > 1) shape.push_back(channels);
  return file_array(png_get_bit_depth(png, codec.info()) == 16 ? Type::u16 : Type::u8, shape, samples);
}

void check_image(const Array& array) {
  const Shape& shape = array.shape;
  if (isa::is_signed(array.type) || (!isa::is_float(array.type) && isa::bytes_of(array.type) == 8)) {
    refuse("an image is u8, u16, floats from 0 to 1, or u32 with a whole RGBA pixel each, but not {}",
           isa::name_of(array.type));
  }
  const std::uint64_t most_channels = is_packed_pixel(array.type) ? 1 : 4;
  if ((shape.size() != 2 && shape.size() != 3) || (shape.size() == 3 && shape[2] > most_channels)) {
    refuse("an image needs a shape such as u8:480x640 (grey), u8:480x640x3 (RGB) or u32:480x640 (RGBA), not {}:{}",
           isa::name_of(array.type), format_shape(shape));
  }
  if (array.count() == 0 || std::max(shape[0], shape[1]) > longest_side) {
    refuse("an image is 1 to {} pixels on a side, not {}", longest_side, format_shape(shape));
  }
}

void write_png(const Array& array, OutputFile& out) {
  check_image(array);
  constexpr std::array colours{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  const Array image = isa::is_float(array.type) || array.type == Type::pred ? scale_to_bytes(array) : array;
  const std::uint64_t height = image.shape[0];
  const std::uint64_t width = image.shape[1];
  const unsigned sample_bytes = isa::bytes_of(image.type) == 2 ? 2 : 1;
  std::vector<png_byte> row(image.bytes() / height);

  const Codec codec(Codec::Direction::write, "cannot encode the image");
  auto* const png = codec.png();
  png_set_write_fn(png, &out, write_bytes, [](png_structp) {});
  png_set_IHDR(png, codec.info(), static_cast<png_uint_32>(width), static_cast<png_uint_32>(height),
               static_cast<int>(8 * sample_bytes), colours.at((row.size() / width / sample_bytes) - 1),
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // The default, the best of five filters and a long search, takes longer than most kernels.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_level(png, 3);
  png_write_info(png, codec.info());
  png_set_swap(png);
  const Elements elements(image.type, std::as_writable_bytes(std::span(row)));
  for (std::uint64_t y = 0; y < height; ++y) {
    image.read(y * elements.size(), elements);
    png_write_row(png, row.data());
  }
  png_write_end(png, nullptr);
}

}  // namespace warpemu::cli
