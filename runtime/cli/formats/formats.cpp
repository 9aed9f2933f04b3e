#include "runtime/cli/formats/formats.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "runtime/cli/error.hpp"
#include "runtime/cli/formats/encoding.hpp"
#include "runtime/cli/formats/npy.hpp"
#include "runtime/cli/formats/png.hpp"
#include "runtime/cli/formats/table.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

/// Each name serves as a prefix and as an extension.
constexpr auto format_names = std::to_array<std::pair<std::string_view, Format>>({
    {"npy", Format::npy},
    {"png", Format::png},
    {"csv", Format::csv},
    {"tsv", Format::tsv},
    {"txt", Format::text},
    {"raw", Format::raw},
    {"bin", Format::raw},
});

/// Taking one of these for raw values would give nonsense without a word.
constexpr auto foreign_extensions =
    std::to_array<std::string_view>({"bmp", "gif", "gz", "h5", "jpeg", "jpg", "mat", "npz", "ods", "parquet", "pgm",
                                     "ppm", "pt", "safetensors", "tif", "tiff", "xls", "xlsx", "zip"});

std::optional<Format> format_named(std::string_view name) {
  const auto* found = std::ranges::find(format_names, name, &std::pair<std::string_view, Format>::first);
  return found == format_names.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Format> stated_format(const DataFile& file) {
  if (file.format || !file.path.has_extension()) return file.format;
  const std::string extension = lower_case(file.path.extension().string().substr(1));
  if (std::ranges::find(foreign_extensions, extension) != foreign_extensions.end()) {
    refuse("'{}': .{} files are not supported; use .npy, .csv, .txt, .png or .bin", file.path.string(), extension);
  }
  return format_named(extension);
}

/// NumPy's files say what they are, and taking their headers for values would give nonsense without a word.
Format format_to_read(const DataFile& named, const File& file) {
  if (!named.format || named.format == Format::npy) check_not_npz(file);
  if (!named.format && is_npy(file)) return Format::npy;
  if (const std::optional<Format> stated = stated_format(named)) return *stated;
  if (is_png(file)) return Format::png;
  return is_text(file) ? Format::text : Format::raw;
}

Array read_raw(const File& file, Type type) {
  const unsigned width = isa::bytes_of(type);
  if (file.size() % width != 0) {
    refuse("'{}' has {}, which is no whole number of {} values", file.name(), counted(file.size(), "byte"),
           isa::name_of(type));
  }
  return file_array(type, {file.size() / width}, file);
}

}  // namespace

DataFile parse_data_file(std::string_view text, const std::filesystem::path& folder) {
  const Cut prefix = cut(text, ':');
  const auto format = prefix.found ? format_named(prefix.head) : std::nullopt;
  if (format) text = prefix.tail;
  if (text.empty()) refuse("a file name is missing");
  return {.path = folder / text, .format = format};
}

Array read_array(const DataFile& file, std::optional<Type> type) {
  const File input = File::open(file.path);
  const Format format = format_to_read(file, input);
  if (format == Format::npy || format == Format::png) {
    Array array = format == Format::npy ? read_npy(input, type) : read_png(input);
    return type ? convert(std::move(array), *type) : array;
  }
  if (!type) {
    refuse("'{}' does not say what type its values have: put one in front, as in f32:{}", input.name(),
           file.path.filename().string());
  }
  return format == Format::raw ? read_raw(input, *type) : read_table(input, *type);
}

void check_saveable(const Array& array, const DataFile& file) {
  if (stated_format(file) == Format::png) check_image(array);
  OutputFile::check(file.path);
}

void save_array(const Array& array, const DataFile& file) {
  OutputFile out(file.path);
  switch (stated_format(file).value_or(Format::raw)) {
    case Format::npy: write_npy(array, out); break;
    case Format::png: write_png(array, out); break;
    case Format::csv: write_table(array, ',', out); break;
    case Format::tsv: write_table(array, '\t', out); break;
    case Format::text: write_table(array, ' ', out); break;
    case Format::raw: copy(array, out); break;
  }
  out.commit();
}

}  // namespace warpemu::cli
