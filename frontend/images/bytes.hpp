// Reading binary formats whose sizes and offsets cannot be trusted.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "frontend/images/image_error.hpp"

namespace warpemu::frontend {

[[noreturn]] inline void refuse_damaged(const std::string& reason) {
  throw ImageError(ImageError::Kind::damaged, "the device code is damaged: " + reason);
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
