// The keys of a device's file, listed once for reading and for writing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/api/device_file.hpp"

namespace warpemu::internal {

/// A list of three, or a shorter one that zeros fill up.
struct KeyList {
  std::span<std::uint32_t> values;
  bool is_full = false;
};

struct DeviceKey {
  /// Empty for the top of the file.
  std::string_view section;
  std::string_view name;
  std::variant<std::string*, bool*, unsigned*, std::uint64_t*, double*, KeyList> member;
  /// Of a number, of each in a list, or of a text's length. Within them, the emulator's arithmetic is safe.
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::string_view meaning;
};

/// In the order of a file. They point into `device`.
[[nodiscard]] std::vector<DeviceKey> keys_of(DeviceDescription& device);

}  // namespace warpemu::internal
