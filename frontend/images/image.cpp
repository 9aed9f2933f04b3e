#include "frontend/images/image.hpp"

#include <cstdint>
#include <cstring>
#include <utility>

#include "frontend/images/bytes.hpp"
#include "frontend/images/elf_file.hpp"
#include "frontend/images/extraction.hpp"
#include "frontend/images/fat_binary.hpp"

namespace warpemu::frontend {
namespace {

constexpr std::string_view wrapper_magic = "\xb1\x43\x62\x46";

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* data;
  /// In version 2, which a device link makes, the fat binaries that were linked, up to a null. Only they have PTX.
  const char* const* units;
};

/// No magic number holds a NUL, so this never reads past the end of a short text.
bool starts_with(const char* address, std::string_view magic) {
  return std::strncmp(address, magic.data(), magic.size()) == 0;
}

std::string_view bytes_at(const char* address) {
  if (address == nullptr) refuse_damaged("its address is null");
  if (starts_with(address, fat_binary_magic)) return {address, fat_binary_size_at(address)};
  if (starts_with(address, ElfFile::magic)) return {address, ElfFile::size_at(address)};
  return address;
}

std::vector<std::string_view> parts_at(const char* address) {
  if (address == nullptr || !starts_with(address, wrapper_magic)) return {bytes_at(address)};
  const auto wrapper = record_at<Wrapper>(address);
  if (wrapper.version == 1) return {bytes_at(wrapper.data)};
  if (wrapper.version != 2) refuse_damaged("its wrapper has the unknown version " + std::to_string(wrapper.version));
  if (wrapper.units == nullptr) return {bytes_at(wrapper.data)};
  std::vector<std::string_view> parts;
  for (const char* const* unit = wrapper.units; *unit != nullptr; ++unit) parts.push_back(bytes_at(*unit));
  return parts;
}

}  // namespace

Image::Image(std::vector<std::string> parts) : owned_(std::make_shared<std::vector<std::string>>(std::move(parts))) {
  parts_.assign(owned_->begin(), owned_->end());
}

Image Image::view(const void* address) {
  Image image;
  image.parts_ = parts_at(static_cast<const char*>(address));
  return image;
}

Image Image::copy(const void* address) {
  const std::vector<std::string_view> parts = view(address).parts_;
  return Image(std::vector<std::string>(parts.begin(), parts.end()));
}

Image Image::of(std::string bytes) {
  std::vector<std::string> parts;
  parts.push_back(std::move(bytes));
  return Image(std::move(parts));
}

std::vector<PtxUnit> Image::ptx(const isa::DeviceProfile& device, std::string_view name) const {
  return extract_ptx(parts_, device, name);
}

}  // namespace warpemu::frontend
