#include "runtime/diff/recording/reader.hpp"

#include <cstring>
#include <new>
#include <utility>

#include <unistd.h>
#include <zstd.h>

#include "runtime/api/input_file.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/diff/recording/schema.hpp"

namespace warpemu::diff {
namespace {

using internal::InputFile;
using internal::refuse;
using layout::file_header_bytes;
using layout::Tag;

constexpr std::size_t longest_frame_header = 18;
/// More than any device has.
constexpr std::uint64_t largest_content = std::uint64_t{256} << 30;
/// Launches stay in memory, so their JSON must be in proportion to the file.
constexpr std::uint64_t most_json_per_byte = 1000;

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

std::shared_ptr<const internal::Descriptor> open(const std::filesystem::path& path) {
  return std::make_shared<internal::Descriptor>(InputFile(path, internal::Pipes::refused).release());
}

}  // namespace

Reader::Reader(std::filesystem::path path, Ending ending)
    : path_(std::move(path)), file_(open(path_)), decompressor_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!decompressor_) throw std::bad_alloc();
  check_version();
  constexpr std::size_t header_bytes = layout::record_header_bytes;
  const auto size = static_cast<std::uint64_t>(::lseek(file_->number(), 0, SEEK_END));
  json_budget_ = most_json_per_byte * size;
  for (std::uint64_t offset = file_header_bytes;;) {
    const std::string start = read_at(offset, header_bytes + longest_frame_header);
    const std::uint32_t bytes = start.size() > header_bytes ? word_at(start, 1) : 0;
    if (offset + header_bytes + bytes > size || start.size() <= header_bytes) {
      if (ending == Ending::optional) return;
      refuse_damaged("it is cut short");
    }
    const std::uint64_t unpacked = ZSTD_getFrameContentSize(&start[header_bytes], start.size() - header_bytes);
    const auto tag = static_cast<Tag>(start[0]);
    if (unpacked >= ZSTD_CONTENTSIZE_ERROR || (tag == Tag::provenance) != (offset == file_header_bytes)) {
      refuse_damaged(fmt::format("the record at byte {} makes no sense", offset));
    }
    if (const std::size_t most = tag == Tag::chunk ? layout::largest_chunk : layout::largest_record; unpacked > most) {
      refuse_damaged(fmt::format("the record at byte {} is over the limit of {} MiB", offset, most >> 20));
    }
    take(tag, {offset + header_bytes, bytes, static_cast<std::uint32_t>(unpacked)});
    offset += header_bytes + bytes;
    if (tag != Tag::end) continue;
    if (offset != size) refuse_damaged("something follows its end");
    return;
  }
}

void Reader::check_version() const {
  const std::string start = read_at(0, file_header_bytes);
  if (start.size() < file_header_bytes && layout::magic.starts_with(start.substr(0, layout::magic.size()))) {
    refuse_damaged(start.empty() ? "it is empty" : "it is cut short");
  }
  if (!start.starts_with(layout::magic)) {
    if (start.find("WARPREC") != std::string::npos) refuse_damaged("it was copied as text");
    refuse("'{}' is no recording; 'warpemu record' makes one", path_.string());
  }
  if (const std::uint32_t version = word_at(start, layout::magic.size()); version != layout::version) {
    refuse("'{}' is a recording of version {}, and this warpemu reads version {}", path_.string(), version,
           layout::version);
  }
}

void Reader::take(Tag tag, const Frame& frame) {
  switch (tag) {
    case Tag::provenance: provenance_ = decode_record<Provenance>(frame); return;
    case Tag::chunk: return chunks_.push_back(frame);
    case Tag::content: {
      std::uint64_t bytes = 0;
      for (const std::uint32_t chunk : chunks_in(frame)) bytes += chunks_[chunk].unpacked_bytes;
      if (bytes > largest_content) refuse_damaged("it describes more memory than any device has");
      return contents_.push_back({frame, bytes});
    }
    case Tag::launch:
      return for_each_content(launches_.emplace_back(decode_record<RecordedLaunch>(frame)),
                              [&](Content content) { check_reference(content); });
    case Tag::results:
      results_ = decode_record<JobResults>(frame);
      for (const JobResults::Buffer& buffer : results_->buffers) check_reference(buffer.bytes);
      return check_reference(results_->output);
    case Tag::end: {
      layout::Counts counts{};
      if (frame.unpacked_bytes == sizeof counts) unpack(frame, counts.data());
      const layout::Counts found = {chunks_.size(), contents_.size(), launches_.size(), results_ ? 1U : 0U};
      if (frame.unpacked_bytes != sizeof counts || counts != found) refuse_damaged("records are missing");
      return;
    }
  }
  refuse_damaged(fmt::format("the record at byte {} is of no known kind", frame.offset - layout::record_header_bytes));
}

template <class Record>
Record Reader::decode_record(const Frame& frame) {
  if (frame.unpacked_bytes > json_budget_) {
    refuse_damaged(fmt::format("its JSON unpacks to over {} times the size of the file", most_json_per_byte));
  }
  json_budget_ -= frame.unpacked_bytes;
  std::string json(frame.unpacked_bytes, '\0');
  unpack(frame, json.data());
  try {
    return decode<Record>(json);
  } catch (const InputError& error) {
    refuse_damaged(error.what());
  }
}

void Reader::check_reference(Content content) const {
  if (static_cast<std::size_t>(content) >= contents_.size()) refuse_damaged("it refers to bytes that it does not have");
}

std::string Reader::read_at(std::uint64_t offset, std::size_t limit) const {
  std::string bytes(limit, '\0');
  const ssize_t count =
      internal::retry([&] { return ::pread(file_->number(), bytes.data(), limit, static_cast<off_t>(offset)); });
  if (count < 0) internal::cannot("read", path_);
  bytes.resize(count);
  return bytes;
}

void Reader::unpack(const Frame& frame, void* to) const {
  const std::string packed = read_at(frame.offset, frame.bytes);
  if (ZSTD_decompressDCtx(decompressor_.get(), to, frame.unpacked_bytes, packed.data(), packed.size()) !=
      frame.unpacked_bytes) {
    refuse_damaged(fmt::format("the record at byte {} fails its check", frame.offset - layout::record_header_bytes));
  }
}

std::vector<std::uint32_t> Reader::chunks_in(const Frame& list) const {
  std::vector<std::uint32_t> chunks((list.unpacked_bytes + 3) / 4);
  unpack(list, chunks.data());
  for (const std::uint32_t chunk : chunks) {
    if (chunk >= chunks_.size()) refuse_damaged("it refers to bytes that it does not have");
  }
  return chunks;
}

std::uint64_t Reader::size_of(Content content) const { return contents_[static_cast<std::size_t>(content)].bytes; }

void Reader::read_into(Content content, void* to) const {
  auto* next = static_cast<std::byte*>(to);
  std::uint64_t left = size_of(content);
  for (const std::uint32_t number : chunks_in(contents_[static_cast<std::size_t>(content)].list)) {
    const Frame& chunk = chunks_[number];
    if (chunk.unpacked_bytes > left) refuse_damaged("it changed while it was read");
    unpack(chunk, next);
    next += chunk.unpacked_bytes;
    left -= chunk.unpacked_bytes;
  }
}

Bytes Reader::read(Content content) const {
  check_room(size_of(content));
  Bytes bytes(size_of(content));
  read_into(content, bytes.data());
  return bytes;
}

std::string Reader::read_text(Content content) const {
  if (size_of(content) > internal::largest_ptx_mib << 20) {
    refuse("'{}' holds a text over the limit of {} MiB", path_.string(), internal::largest_ptx_mib);
  }
  std::string text(size_of(content), '\0');
  read_into(content, text.data());
  return text;
}

void Reader::check_room(std::uint64_t bytes) const {
  const auto host_bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  if (bytes > host_bytes) {
    refuse("'{}' needs {} MiB of memory at once, and this host has {}", path_.string(), bytes >> 20, host_bytes >> 20);
  }
}

void Reader::check_contents() const {
  Bytes bytes(layout::largest_chunk);
  for (const Frame& chunk : chunks_) unpack(chunk, bytes.data());
}

void Reader::refuse_damaged(std::string_view cause) const { refuse("'{}' is damaged: {}", path_.string(), cause); }

}  // namespace warpemu::diff
