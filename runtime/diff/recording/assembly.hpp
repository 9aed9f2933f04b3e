// Making one finished recording of the drafts that a run has left.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "runtime/diff/recording/recording.hpp"
#include "runtime/diff/recording/results.hpp"

namespace warpemu::diff {

/// What only a job knows of its launches.
struct RecordedJob {
  RecordedResults results;
  /// By address.
  std::map<std::uint64_t, std::string> memory_names;
  /// By their PTX.
  std::map<std::string, std::string> file_names;
};

struct Assembled {
  Provenance provenance;
  std::uint64_t launches = 0;
  std::uint64_t varying = 0;
  /// How many launches of each kernel cannot be replayed, for each reason.
  std::map<std::pair<std::string, std::string>, std::uint64_t> marks;
};

/// Without any launch, it leaves `file` as it is. Throws `InputError`.
[[nodiscard]] Assembled assemble(const std::filesystem::path& drafts, const std::filesystem::path& file,
                                 const std::optional<RecordedJob>& job);

}  // namespace warpemu::diff
