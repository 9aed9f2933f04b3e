// The format is not published. This is what nvcc 12 and 13 write.
#include "frontend/images/fat_binary.hpp"

#include <algorithm>
#include <climits>
#include <functional>
#include <utility>

#include <lz4.h>
#include <zstd.h>

#include "frontend/images/bytes.hpp"

namespace warpemu::frontend {
namespace {

struct Header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t size;
  std::uint64_t entries_size;
};

/// Counted from the start of an entry.
struct Extent {
  std::uint32_t offset;
  std::uint32_t size;
};

struct EntryHeader {
  FatEntry::Kind kind;
  std::uint16_t format_version;
  std::uint32_t size;
  std::uint64_t padded_payload_size;
  std::uint32_t compressed_size;
  std::uint32_t options_extent_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  Extent source_name;
  std::uint64_t flags;
  std::uint64_t unused;
  std::uint64_t unpacked_size;
};
static_assert(sizeof(Header) == 16 && sizeof(EntryHeader) == 64);

constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t architecture_specific_flag = 0x100000;
constexpr std::uint64_t family_specific_flag = 0x200000;

std::string_view text_in(std::string_view header, Extent extent) {
  return extent.size == 0 ? "" : before_nul(slice(header, extent.offset, extent.size, "an entry's header"));
}

/// Every function of the unit will hold a copy, so it is cut to what a file system allows.
std::string_view file_name_in(std::string_view path) { return path.substr(path.rfind('/') + 1, NAME_MAX); }

FatEntry describe(const EntryHeader& header, std::string_view header_bytes, std::string_view payload) {
  FatEntry entry{.kind = header.kind,
                 .architecture = header.architecture,
                 .source_name = file_name_in(text_in(header_bytes, header.source_name)),
                 .payload = payload,
                 .unpacked_size = payload.size()};
  if ((header.flags & architecture_specific_flag) != 0) entry.variant = 'a';
  if ((header.flags & family_specific_flag) != 0) entry.variant = 'f';
  if (header.kind == FatEntry::Kind::ptx && header.options_extent_offset != 0) {
    entry.assembler_options =
        text_in(header_bytes, record_in<Extent>(header_bytes, header.options_extent_offset, "an entry's header"));
  }
  if ((header.flags & (lz4_flag | zstd_flag)) != 0) {
    entry.compression = (header.flags & zstd_flag) != 0 ? FatEntry::Compression::zstd : FatEntry::Compression::lz4;
    entry.payload = slice(payload, 0, header.compressed_size, "a compressed entry");
    entry.unpacked_size = header.unpacked_size;
  }
  return entry;
}

/// Both functions check the size that the header claims before they allocate it.
std::string unpack_zstd(std::string_view frame, std::size_t size) {
  const auto declared = ZSTD_getFrameContentSize(frame.data(), frame.size());
  constexpr std::size_t best_ratio = 32768;  // Four bytes can stand for a block of 128 KiB.
  if (size / best_ratio <= frame.size() && (declared == size || declared == ZSTD_CONTENTSIZE_UNKNOWN)) {
    std::string bytes(size, '\0');
    if (ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()) == size) return bytes;
  }
  refuse_damaged("an entry does not decompress with zstd");
}

std::string unpack_lz4(std::string_view block, std::size_t size) {
  constexpr std::size_t best_ratio = 255;
  if (size / best_ratio <= block.size() && std::max(size, block.size()) <= LZ4_MAX_INPUT_SIZE) {
    std::string bytes(size, '\0');
    const int wanted = static_cast<int>(size);
    if (LZ4_decompress_safe(block.data(), bytes.data(), static_cast<int>(block.size()), wanted) == wanted) return bytes;
  }
  refuse_damaged("an entry does not decompress with LZ4");
}

}  // namespace

bool FatEntry::suits(const isa::DeviceProfile& device) const {
  if (variant == 'a') return architecture == device.architecture;
  if (variant == 'f' && architecture / 10 != device.architecture / 10) return false;
  return architecture <= device.architecture;
}

std::string FatEntry::unpack() const {
  if (compression == Compression::none) return std::string(payload);
  return compression == Compression::zstd ? unpack_zstd(payload, unpacked_size) : unpack_lz4(payload, unpacked_size);
}

std::size_t fat_binary_size_at(const char* address) {
  const auto header = record_at<Header>(address);
  if (header.size < sizeof header) refuse_damaged("the fat binary's header is misshapen");
  check_limit(header.entries_size, limits::container_bytes, "the fat binary claims");
  return header.size + header.entries_size;
}

std::vector<std::string_view> split_fat_binaries(std::string_view section) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; (start = section.find_first_not_of('\0', start)) != std::string_view::npos;) {
    const std::string_view header = slice(section, start, sizeof(Header), "the fat binary");
    if (!header.starts_with(fat_binary_magic)) refuse_damaged("a section of fat binaries holds something else");
    parts.push_back(slice(section, start, fat_binary_size_at(header.data()), "the fat binary"));
    start += parts.back().size();
  }
  return parts;
}

std::vector<FatEntry> entries_of(std::string_view fat_binary) {
  const auto whole = record_in<Header>(fat_binary, 0, "the fat binary");
  std::vector<FatEntry> entries;
  for (auto rest = slice(fat_binary, whole.size, whole.entries_size, "the fat binary"); !rest.empty();) {
    const auto header = record_in<EntryHeader>(rest, 0, "an entry's header");
    if (header.size < sizeof header) refuse_damaged("an entry's header is misshapen");
    const std::string_view payload = slice(rest, header.size, header.padded_payload_size, "an entry");
    entries.push_back(describe(header, rest.substr(0, header.size), payload));
    rest.remove_prefix(header.size + payload.size());
  }
  // Of one architecture, `a` has the most instructions, then `f`.
  const auto rank = [](const FatEntry& e) { return std::pair(e.architecture, e.variant == 'a' ? 'z' : e.variant); };
  std::ranges::sort(entries, std::greater(), rank);
  return entries;
}

}  // namespace warpemu::frontend
