// Phrases that several reports have in common.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpemu::emulator {

enum class AccessKind : std::uint8_t;

/// `1 byte`, `4 bytes`
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);
[[nodiscard]] std::string_view name_of(AccessKind kind);
/// `store of 4 bytes`
[[nodiscard]] std::string describe_access(AccessKind kind, std::uint64_t bytes);

}  // namespace warpemu::emulator
