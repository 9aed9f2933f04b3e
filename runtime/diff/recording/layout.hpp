// How the records of a recording lie in its file.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/api/output_claims.hpp"

namespace warpemu::diff::layout {

/// The version follows, in 32 bits.
inline constexpr std::string_view magic = internal::recording_magic;
inline constexpr std::uint32_t version = 1;
inline constexpr std::size_t file_header_bytes = magic.size() + sizeof version;

enum class Tag : char { provenance = 'P', chunk = 'C', content = 'B', launch = 'L', results = 'R', end = 'E' };

/// A record is its tag, the size of its frame in 32 bits, and that zstd frame.
inline constexpr std::size_t record_header_bytes = 5;
inline constexpr std::size_t largest_record = std::size_t{64} << 20;
inline constexpr std::size_t largest_chunk = std::size_t{1} << 20;

/// The last record counts the chunks, contents, launches and results before it.
using Counts = std::array<std::uint64_t, 4>;

}  // namespace warpemu::diff::layout
