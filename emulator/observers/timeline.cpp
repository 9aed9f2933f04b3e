#include "emulator/observers/timeline.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>  // clang cannot link with the format_to in a libfmt that g++ built

#include "emulator/interpreter/state.hpp"
#include "emulator/observers/json_string.hpp"
#include "emulator/scheduler/work.hpp"

namespace warpemu::emulator {
namespace {

constexpr unsigned format_version = 1;
constexpr std::size_t piece_bytes = std::size_t{64} << 10;
/// Deeper work shares this level's tracks, and later streams of the host share theirs, so that a viewer can cope.
constexpr std::uint32_t deepest_level = 32;
constexpr std::size_t most_stream_tracks = 64;

std::string microseconds(std::uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

std::string details_of(const WorkEvent& work) {
  std::string details =
      fmt::format(R"("id":{},"parent":{},"stream":"{}")", work.id, work.parent, label_stream(work.stream));
  if (work.launch == nullptr) return details;
  const LaunchFacts& facts = work.launch->facts;
  return details + fmt::format(R"(,"grid":"{}","block":"{}","shared":{})", label_extent(facts.grid),
                               label_extent(facts.block), facts.dynamic_shared_bytes);
}

}  // namespace

Timeline::Timeline(std::function<void(std::string_view)> write)
    : write_(std::move(write)),
      text_(fmt::format(R"({{"otherData":{{"writer":"warpemu","version":{}}},"displayTimeUnit":"ns","traceEvents":[)"
                        "\n"
                        R"({{"ph":"M","name":"process_name","pid":1,"args":{{"name":"Level"}}}})",
                        format_version)) {
  free_tracks_[1];
}

void Timeline::on_work_submit(const WorkEvent& work) {
  latest_time_ = work.time;
  Slice& slice = unfinished_[work.id];
  if (const auto parent = unfinished_.find(work.parent); parent != unfinished_.end())
    slice.source = {parent->second.start.level, parent->second.start.track, work.time};
}

void Timeline::on_work_start(const WorkEvent& work) {
  latest_time_ = work.time;
  if (work.is_after_fault) return;
  Slice& slice = unfinished_.at(work.id);
  slice.start = {.level = std::min(slice.source.level + 1, deepest_level), .time = work.time};
  slice.name = &names_.readable(work.name);
  slice.category = work.launch != nullptr ? "grid" : "other";
  slice.details = details_of(work);
  choose_track(slice, work);
}

void Timeline::on_work_end(const WorkEvent& work) {
  latest_time_ = work.time;
  const Slice slice = std::move(unfinished_.extract(work.id).mapped());
  write_slice(work.id, slice, !work.is_after_fault);
  if (slice.shares_track) free_tracks_[slice.start.level].insert(slice.start.track);
}

void Timeline::finish() {
  ++latest_time_;
  for (const auto& [id, slice] : unfinished_) write_slice(id, slice, false);
  write_(text_ + "\n]}\n");
}

/// Viewers put the number of a process or thread after its name, and take the two for one if they are equal.
std::uint32_t Timeline::new_track(std::uint32_t level, std::string_view name) {
  fmt::format_to(std::back_inserter(text_),
                 ",\n"
                 R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
                 level, deepest_level + ++tracks_, name);
  return deepest_level + tracks_;
}

void Timeline::choose_track(Slice& slice, const WorkEvent& work) {
  Place& place = slice.start;
  const bool has_room = track_of_stream_.size() < most_stream_tracks;
  if (work.parent == 0 && work.stream != no_stream && (has_room || track_of_stream_.contains(work.stream))) {
    std::uint32_t& track = track_of_stream_[work.stream];
    place.track = track != 0 ? track : (track = new_track(place.level, label_stream(work.stream)));
    return;
  }
  const auto [level, is_new] = free_tracks_.try_emplace(place.level);
  if (is_new) {
    fmt::format_to(std::back_inserter(text_),
                   ",\n"
                   R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})",
                   place.level, place.level == deepest_level ? "Levels from" : "Level");
  }
  std::set<std::uint32_t>& free = level->second;
  place.track = free.empty() ? new_track(place.level, "track") : free.extract(free.begin()).value();
  slice.shares_track = true;
}

void Timeline::write_slice(std::uint64_t id, const Slice& slice, bool is_complete) {
  if (slice.start.track == 0) return;
  const auto write_event = [&](const Place& place, std::string_view rest) {
    fmt::format_to(std::back_inserter(text_),
                   ",\n"
                   R"({{"pid":{},"tid":{},"ts":{},{}}})",
                   place.level, place.track, microseconds(place.time), rest);
  };
  write_event(slice.start,
              fmt::format(R"("dur":{},"ph":"X","cat":"{}","name":{},"args":{{{}{}}})",
                          microseconds(latest_time_ - slice.start.time), slice.category, json_string(*slice.name),
                          slice.details, is_complete ? "" : R"(,"stopped":true)"));
  if (slice.source.track != 0) {
    write_event(slice.source, fmt::format(R"("ph":"s","cat":"launch","name":"launch","id":{})", id));
    write_event(slice.start, fmt::format(R"("ph":"f","bp":"e","cat":"launch","name":"launch","id":{})", id));
  }
  if (text_.size() >= piece_bytes) {
    write_(text_);
    text_.clear();
  }
}

}  // namespace warpemu::emulator
