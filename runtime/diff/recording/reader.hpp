// Reading a recording. Every failure is an `InputError` that names the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/api/descriptor.hpp"
#include "runtime/diff/recording/layout.hpp"
#include "runtime/diff/recording/recording.hpp"

struct ZSTD_DCtx_s;

namespace warpemu::diff {

/// Keeps the launches in memory, and reads contents when they are asked for.
class Reader {
 public:
  /// A recorder's draft stops wherever its program did.
  enum class Ending : std::uint8_t { required, optional };

  explicit Reader(std::filesystem::path path, Ending ending = Ending::required);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  [[nodiscard]] const std::vector<RecordedLaunch>& launches() const { return launches_; }
  /// Only in the recording of a launch file.
  [[nodiscard]] const std::optional<JobResults>& results() const { return results_; }

  [[nodiscard]] std::uint64_t size_of(Content content) const;
  [[nodiscard]] Bytes read(Content content) const;
  /// `to` has room for all of it.
  void read_into(Content content, void* to) const;
  [[nodiscard]] std::string read_text(Content content) const;

  /// A small file can describe a lot of memory. This refuses more bytes at once than the host has.
  void check_room(std::uint64_t bytes) const;
  /// Finds any damage now that reading would find later.
  void check_contents() const;
  [[noreturn]] void refuse_damaged(std::string_view cause) const;

 private:
  struct Frame {
    std::uint64_t offset;
    std::uint32_t bytes;
    std::uint32_t unpacked_bytes;
  };

  struct Parts {
    Frame list;
    std::uint64_t bytes;
  };

  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t limit) const;
  void check_version() const;
  void take(layout::Tag tag, const Frame& frame);
  template <class Record>
  [[nodiscard]] Record decode_record(const Frame& frame);
  void check_reference(Content content) const;
  void unpack(const Frame& frame, void* to) const;
  [[nodiscard]] std::vector<std::uint32_t> chunks_in(const Frame& list) const;

  std::filesystem::path path_;
  std::shared_ptr<const internal::Descriptor> file_;
  /// What the records of JSON may still unpack to.
  std::uint64_t json_budget_ = 0;
  std::shared_ptr<ZSTD_DCtx_s> decompressor_;
  std::vector<Frame> chunks_;
  std::vector<Parts> contents_;
  Provenance provenance_;
  std::vector<RecordedLaunch> launches_;
  std::optional<JobResults> results_;
};

}  // namespace warpemu::diff
