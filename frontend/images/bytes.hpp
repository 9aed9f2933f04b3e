// Reading binary formats whose sizes and offsets cannot be trusted.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "frontend/images/image_error.hpp"
#include "frontend/limits.hpp"

namespace warpemu::frontend {

[[noreturn]] inline void refuse_damaged(const std::string& reason) {
  throw ImageError(ImageError::Kind::damaged, "the device code is damaged: " + reason);
}

/// `excess` leads up to the limit: "the ELF file claims".
inline void check_limit(std::uint64_t bytes, std::uint64_t limit, std::string_view excess) {
  if (bytes <= limit) return;
  throw ImageError(ImageError::Kind::damaged,
                   fmt::format("{} more than the limit of {} GiB", excess, limit / limits::gib));
}

/// `what` names the part, should it not lie within `bytes`.
[[nodiscard]] inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                                            std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) refuse_damaged(std::string(what) + " is cut short");
  return bytes.substr(offset, size);
}

/// From any alignment.
template <class Record>
[[nodiscard]] Record record_at(const void* address) {
  Record record;
  std::memcpy(&record, address, sizeof record);
  return record;
}

template <class Record>
[[nodiscard]] Record record_in(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  return record_at<Record>(slice(bytes, offset, sizeof(Record), what).data());
}

[[nodiscard]] inline std::string_view before_nul(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

}  // namespace warpemu::frontend
