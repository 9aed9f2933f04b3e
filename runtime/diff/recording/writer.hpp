// Writing a recording, a record at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/diff/recording/layout.hpp"
#include "runtime/diff/recording/recording.hpp"

struct ZSTD_CCtx_s;

namespace warpemu::diff {

class Writer {
 public:
  using Sink = std::function<void(std::span<const std::byte>)>;
  enum class Effort : std::uint8_t { quick, thorough };

  Writer(Sink sink, const Provenance& provenance, Effort effort);

  /// Stores only what the file does not have yet. Memory is cut into small chunks, since launches change parts of it.
  [[nodiscard]] Content add_memory(std::span<const std::byte> bytes);
  [[nodiscard]] Content add_text(std::string_view text);

  void add(const RecordedLaunch& launch);
  void add(const JobResults& results);
  void finish();

 private:
  /// By a hash of 128 bits.
  using Numbers = std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t>;

  Content add_in_chunks(std::span<const std::byte> bytes, std::size_t chunk_bytes);
  std::uint32_t add_once(layout::Tag tag, std::span<const std::byte> bytes, Numbers& numbers);
  void write(layout::Tag tag, std::span<const std::byte> bytes);

  Sink sink_;
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
  Numbers chunks_;
  Numbers contents_;
  std::uint64_t launches_ = 0;
  std::uint64_t results_ = 0;
};

}  // namespace warpemu::diff
