#include "runtime/debugger/engine/journal.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "emulator/lanes.hpp"

namespace warpemu::debugger {
namespace {

// A change is its target, twice its size plus one if it repeats, and the XOR in words: all of them, or the one that
// repeats, as it does when a register is the same in every lane.
constexpr std::size_t header_words = 2;
constexpr std::size_t word_bytes = sizeof(std::uint64_t);

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + word_bytes - 1) / word_bytes; }

void mix(std::byte* target, const std::uint64_t* words, std::size_t bytes, bool repeats) {
  const std::size_t stride = repeats ? 0 : 1;
  for (; bytes >= word_bytes; bytes -= word_bytes, target += word_bytes, words += stride) {
    std::uint64_t word = 0;
    std::memcpy(&word, target, word_bytes);
    word ^= *words;
    std::memcpy(target, &word, word_bytes);
  }
  for (std::size_t i = 0; i < bytes; ++i) target[i] ^= static_cast<std::byte>(*words >> (8 * i));
}

template <class Item>
std::size_t bytes_of(const std::vector<Item>& list) {
  return list.capacity() * sizeof(Item);
}

/// Whether a thread goes on with what it has just read or written, as a system call does through a string.
bool continues(const Touch& earlier, const Touch& later) {
  return earlier.warp == later.warp && earlier.site.instruction == later.site.instruction &&
         earlier.owner == later.owner && earlier.kind == later.kind && earlier.space == later.space &&
         earlier.lanes == later.lanes && std::has_single_bit(later.lanes) && later.base == earlier.base + earlier.bytes;
}

}  // namespace

std::size_t Journal::Chapter::bytes() const {
  return bytes_of(entries) + bytes_of(changes) + bytes_of(touches) + bytes_of(addresses) + bytes_of(assignments) +
         charged;
}

void Journal::Chapter::clear() {
  entries.clear();
  changes.clear();
  touches.clear();
  addresses.clear();
  assignments.clear();
  charged = 0;
}

template <class Item, class Index>
std::span<const Item> Journal::step_of(Moment moment, std::vector<Item> Chapter::* list, Index Entry::* start) const {
  const Chapter& chapter = chapter_of(moment);
  const std::size_t index = moment % length;
  const std::span<const Item> items = chapter.*list;
  const std::size_t end = index + 1 < chapter.entries.size() ? chapter.entries[index + 1].*start : items.size();
  return items.first(end).subspan(chapter.entries[index].*start);
}

std::span<const Touch> Journal::touches(Moment moment) const {
  return step_of(moment, &Chapter::touches, &Entry::touches);
}

std::span<const Assignment> Journal::assignments(Moment moment) const {
  return step_of(moment, &Chapter::assignments, &Entry::assignments);
}

void Journal::toggle(Moment moment) const {
  for (std::span words = step_of(moment, &Chapter::changes, &Entry::changes); !words.empty();) {
    const std::size_t bytes = words[1] / 2;
    const bool repeats = words[1] % 2 != 0;
    mix(std::bit_cast<std::byte*>(words[0]), &words[header_words], bytes, repeats);
    words = words.subspan(header_words + (repeats ? 1 : words_for(bytes)));
  }
}

/// The open chapter keeps its room, and a copy of just the right size stays behind.
void Journal::open_chapter() {
  if (chapters_.empty()) {
    chapters_.emplace_back();
    return;
  }
  Chapter open = std::exchange(chapters_.back(), Chapter(chapters_.back()));
  closed_bytes_ += chapters_.back().bytes();
  open.clear();
  chapters_.push_back(std::move(open));
}

void Journal::add(const Record& record) {
  if (end_ % length == 0) open_chapter();
  Chapter& chapter = chapters_.back();
  chapter.entries.push_back({record, chapter.changes.size(), static_cast<std::uint32_t>(chapter.touches.size()),
                             static_cast<std::uint32_t>(chapter.assignments.size())});
  ++end_;
}

void Journal::add(Touch touch, const isa::Row& addresses) {
  if (chapters_.empty()) return;
  Chapter& chapter = chapters_.back();
  const unsigned first = emulator::first_lane(touch.lanes);
  if (const LaneMask others = touch.lanes & (touch.lanes - 1); others != 0) {
    const unsigned second = emulator::first_lane(others);
    const auto distance = static_cast<std::int64_t>(addresses[second] - addresses[first]);
    touch.stride = static_cast<std::uint64_t>(distance / (second - first));
  }
  touch.base = addresses[first] - first * touch.stride;
  for (const unsigned lane : emulator::EachLane(touch.lanes)) {
    touch.is_listed |= addresses[lane] != touch.base + lane * touch.stride;
  }
  if (touch.is_listed) {
    touch.base = chapter.addresses.size();
    chapter.addresses.insert(chapter.addresses.end(), addresses.begin(), addresses.end());
  }
  if (chapter.touches.size() > chapter.entries.back().touches && continues(chapter.touches.back(), touch)) {
    chapter.touches.back().bytes += touch.bytes;
  } else {
    chapter.touches.push_back(touch);
  }
}

void Journal::add(const Assignment& assignment) {
  if (!chapters_.empty()) chapters_.back().assignments.push_back(assignment);
}

void Journal::write(void* target, const void* source, std::size_t bytes) {
  if (std::memcmp(target, source, bytes) == 0) return;
  if (!chapters_.empty()) {
    std::vector<std::uint64_t>& changes = chapters_.back().changes;
    const std::size_t start = changes.size();
    changes.resize(start + header_words + words_for(bytes));
    std::uint64_t* words = &changes[start + header_words];
    std::memcpy(words, target, bytes);
    for (std::size_t i = 0; i < words_for(bytes); ++i) {
      std::uint64_t word = 0;
      const std::byte* from = static_cast<const std::byte*>(source) + i * word_bytes;
      i < bytes / word_bytes ? std::memcpy(&word, from, word_bytes) : std::memcpy(&word, from, bytes % word_bytes);
      words[i] ^= word;
    }
    const bool repeats = std::equal(words + 1, words + words_for(bytes), words);
    changes[start] = std::bit_cast<std::uint64_t>(target);
    changes[start + 1] = 2 * bytes + (repeats ? 1 : 0);
    if (repeats) changes.resize(start + header_words + 1);
  }
  std::memcpy(target, source, bytes);
}

void Journal::charge(std::size_t bytes) {
  if (!chapters_.empty()) chapters_.back().charged += bytes;
}

void Journal::forget_oldest() {
  closed_bytes_ -= chapters_.front().bytes();
  chapters_.pop_front();
  first_ += length;
}

}  // namespace warpemu::debugger
