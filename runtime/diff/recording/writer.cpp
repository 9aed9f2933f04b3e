#include "runtime/diff/recording/writer.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <string>

// Inlined, so that no command has one more library to load.
#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include "runtime/api/messages.hpp"
#include "runtime/diff/recording/schema.hpp"

namespace warpemu::diff {
namespace {

using layout::Tag;

constexpr std::size_t memory_chunk_bytes = std::size_t{16} << 10;

template <class Range>
std::span<const std::byte> bytes_of(const Range& range) {
  return std::as_bytes(std::span(range));
}

}  // namespace

Writer::Writer(Sink sink, const Provenance& provenance, Effort effort)
    : sink_(std::move(sink)), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!compressor_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, effort == Effort::quick ? 1 : 6);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
  sink_(bytes_of(layout::magic));
  sink_(bytes_of(std::array{layout::version}));
  write(Tag::provenance, bytes_of(encode(provenance)));
}

Content Writer::add_memory(std::span<const std::byte> bytes) { return add_in_chunks(bytes, memory_chunk_bytes); }
Content Writer::add_text(std::string_view text) { return add_in_chunks(bytes_of(text), layout::largest_chunk); }

void Writer::add(const RecordedLaunch& launch) {
  write(Tag::launch, bytes_of(encode(launch)));
  ++launches_;
}

void Writer::add(const JobResults& results) {
  write(Tag::results, bytes_of(encode(results)));
  ++results_;
}

void Writer::finish() {
  write(Tag::end, bytes_of(layout::Counts{chunks_.size(), contents_.size(), launches_, results_}));
}

Content Writer::add_in_chunks(std::span<const std::byte> bytes, std::size_t chunk_bytes) {
  std::vector<std::uint32_t> chunks;
  for (std::size_t start = 0; start < bytes.size(); start += chunk_bytes) {
    chunks.push_back(add_once(Tag::chunk, bytes.subspan(start, std::min(chunk_bytes, bytes.size() - start)), chunks_));
  }
  return Content{add_once(Tag::content, bytes_of(chunks), contents_)};
}

std::uint32_t Writer::add_once(Tag tag, std::span<const std::byte> bytes, Numbers& numbers) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  const auto [entry, is_new] = numbers.try_emplace({hash.high64, hash.low64}, numbers.size());
  if (is_new) write(tag, bytes);
  return entry->second;
}

void Writer::write(Tag tag, std::span<const std::byte> bytes) {
  constexpr std::size_t header = layout::record_header_bytes;
  if (bytes.size() > layout::largest_record)
    internal::refuse("a record of {} bytes is over the limit of {} MiB", bytes.size(), layout::largest_record >> 20);
  Bytes record(header + ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compress2(compressor_.get(), record.data() + header, record.size() - header, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  record[0] = static_cast<std::byte>(tag);
  std::memcpy(&record[1], &size, header - 1);
  sink_(std::span(record).first(header + size));
}

}  // namespace warpemu::diff
