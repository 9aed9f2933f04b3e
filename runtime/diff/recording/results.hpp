// What a launch file left behind, as a recording holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace warpemu::diff {

struct RecordedResults {
  /// A buffer or a variable, after the last launch.
  struct Buffer {
    std::string name;
    std::uint64_t address = 0;
    std::vector<std::byte> bytes;
    /// Whether two runs of some launch left different bytes in it.
    bool varies = false;
  };

  std::string card;
  std::vector<Buffer> buffers;
  std::string output;
  /// The driver's name for the error that ended the run, and then there are no buffers. Empty as a rule.
  std::string fault;
};

/// Throws `InputError` for a damaged file, and for the recording of a program, which has no such results.
[[nodiscard]] RecordedResults read_results(const std::filesystem::path& path);

}  // namespace warpemu::diff
