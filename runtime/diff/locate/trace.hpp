// What instrumented code leaves in memory, and how two such traces are compared.
//
// A thread numbers the values that it probes as its *steps*. A run of steps of one thread hashes to a *cell*. A first
// pass leaves only a digest in each cell. A second pass logs every value of the cells that differ, or of as many of the
// earliest as the log holds. So the memory that it takes does not grow with the job.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace warpemu::diff {

inline constexpr unsigned cell_index_bits = 20;
inline constexpr std::size_t cell_count = std::size_t{1} << cell_index_bits;
inline constexpr unsigned steps_per_cell_bits = 8;
inline constexpr std::uint64_t key_multiplier = 0x9e3779b97f4a7c15;
inline constexpr std::uint32_t step_multiplier = 0x85ebca6b;

/// `key` is a hash of the launch, the block and the thread.
[[nodiscard]] constexpr std::size_t cell_of(std::uint64_t key, std::uint32_t step) {
  return (key + (std::uint64_t{step >> steps_per_cell_bits} * step_multiplier)) * key_multiplier >>
         (64 - cell_index_bits);
}

/// A cell after the first pass.
struct Digest {
  std::uint64_t sum = 0;
  std::uint32_t count = 0;
  /// The greater, the sooner it was first touched. Only the emulator keeps time.
  std::uint32_t earliness = 0;
};

/// A cell for the second pass, with its part of the log. What does not fit there goes to record 0.
struct Cursor {
  std::uint64_t unused = 0;
  std::uint32_t next = 0;
  std::uint32_t end = 0;
};

/// All zeros where nothing was logged.
struct Record {
  std::uint64_t key = 0;
  std::uint64_t value = 0;
  std::uint32_t step = 0;
  std::uint32_t probe = 0;
  /// A value is logged before any other thread can come to know it, so a cause is earlier than its effects.
  std::uint64_t time = 0;

  [[nodiscard]] auto content() const { return std::tie(key, step, probe, value); }
};

struct CellChoice {
  std::vector<std::size_t> cells;
  /// Whether they are all that differ.
  bool is_whole = true;
};

/// The earliest cells that differ and together hold at most `most_records` on either side.
[[nodiscard]] CellChoice choose_cells(std::span<const Digest> ours, std::span<const Digest> theirs,
                                      std::size_t most_records);

struct LogLayout {
  std::vector<Cursor> cursors;
  std::uint32_t records = 0;
};

/// With room for `extra` more records after each value of the first pass.
[[nodiscard]] LogLayout lay_out_log(std::span<const Digest> digests, std::span<const std::size_t> cells,
                                    std::uint32_t extra);

/// One thread at one step. A side that does not get that far has no record.
struct Parting {
  std::optional<Record> ours;
  std::optional<Record> theirs;
};

/// The earliest, by our side's time. Both records are missing when the logs agree.
[[nodiscard]] Parting find_parting(std::vector<Record> ours, std::vector<Record> theirs);

}  // namespace warpemu::diff
