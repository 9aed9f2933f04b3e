// A timeline of grids, copies and host functions, in the JSON trace format that Perfetto and Chrome open.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "emulator/observers/labels.hpp"
#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// Each level of nesting is a "process", whose "threads" are tracks on which slices never overlap. A slice is written
/// when it ends, so memory follows the unfinished work alone.
class Timeline : public Observer {
 public:
  /// `write` gets the text in pieces.
  explicit Timeline(std::function<void(std::string_view)> write);

  [[nodiscard]] bool watches_warps() const override { return false; }
  void on_work_submit(const WorkEvent& work) override;
  void on_work_start(const WorkEvent& work) override;
  void on_work_end(const WorkEvent& work) override;

  /// Cuts off what is still running, and writes the rest of the text. No event may follow.
  void finish();

 private:
  struct Place {
    std::uint32_t level = 0;
    /// Unique among all levels. Zero until the work starts.
    std::uint32_t track = 0;
    std::uint64_t time = 0;
  };

  struct Slice {
    /// Where its parent asked for it.
    Place source;
    Place start;
    const std::string* name = nullptr;
    std::string_view category;
    /// The members of its JSON object of arguments.
    std::string details;
    bool shares_track = false;
  };

  [[nodiscard]] std::uint32_t new_track(std::uint32_t level, std::string_view name);
  void choose_track(Slice& slice, const WorkEvent& work);
  void write_slice(std::uint64_t id, const Slice& slice, bool is_complete);

  std::function<void(std::string_view)> write_;
  std::string text_;
  Names names_;
  std::uint64_t latest_time_ = 0;
  std::map<std::uint64_t, Slice> unfinished_;
  std::uint32_t tracks_ = 0;
  std::map<std::uint64_t, std::uint32_t> track_of_stream_;
  /// For each level that has had work.
  std::map<std::uint32_t, std::set<std::uint32_t>> free_tracks_;
};

}  // namespace warpemu::emulator
