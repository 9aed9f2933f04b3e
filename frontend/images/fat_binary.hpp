// NVIDIA's container of one translation unit's device code, compiled for several GPUs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isa/device.hpp"

namespace warpemu::frontend {

inline constexpr std::string_view fat_binary_magic = "\x50\xed\x55\xba";

/// A view into a fat binary.
struct FatEntry {
  enum class Kind : std::uint16_t { ptx = 1, cubin = 2, lto_ir = 8 };
  enum class Compression : std::uint8_t { none, lz4, zstd };

  Kind kind = Kind::ptx;
  unsigned architecture = 0;
  char variant = 0;              ///< The `a` of `sm_90a`, the `f` of `sm_100f`, or zero.
  std::string_view source_name;  ///< Without its folder.
  std::string_view assembler_options;
  Compression compression = Compression::none;
  std::string_view payload;
  std::uint64_t unpacked_size = 0;

  /// Whether PTX for its target can be compiled for `device`.
  [[nodiscard]] bool suits(const isa::DeviceProfile& device) const;
  /// Takes `unpacked_size` bytes of memory, which the caller must bound.
  [[nodiscard]] std::string unpack() const;
};

/// How far the fat binary that starts at `address` says that it reaches.
[[nodiscard]] std::size_t fat_binary_size_at(const char* address);

/// The fat binaries that lie one after another in a section of a host file.
[[nodiscard]] std::vector<std::string_view> split_fat_binaries(std::string_view section);

/// The newest target comes first.
[[nodiscard]] std::vector<FatEntry> entries_of(std::string_view fat_binary);

}  // namespace warpemu::frontend
