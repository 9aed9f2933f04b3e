// The remembered part of a run: each instruction, what it touched, and how to take it back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "runtime/debugger/views.hpp"

namespace warpemu::emulator::ir {
struct Op;
}

namespace warpemu::debugger {

struct BlockImage;
struct CallImage;
struct WarpImage;

struct Record {
  CallImage* call = nullptr;
  const isa::Instruction* instruction = nullptr;
  LaneMask lanes = 0;
  LaneMask passing = 0;
  std::uint32_t depth = 0;
};

/// An access or a copy. A shuffle counts as a load from the register space, whose addresses are lanes.
struct Touch {
  /// Null for a copy in a stream, whose one address is that of lane 0.
  const WarpImage* warp = nullptr;
  Site site;
  /// For shared memory, whose it is.
  const BlockImage* owner = nullptr;
  std::uint64_t bytes = 0;
  LaneMask lanes = 0;
  AccessKind kind = AccessKind::load;
  isa::Space space = isa::Space::global;
  /// Addresses are `base + lane * stride`, or else listed in the journal from `base` on.
  bool is_listed = false;
  std::uint64_t base = 0;
  std::uint64_t stride = 0;
};

/// Registers that have got their values.
struct Assignment {
  const CallImage* call = nullptr;
  /// One that `announces_results`.
  const emulator::ir::Op* op = nullptr;
  LaneMask lanes = 0;
};

/// The *step* of a moment is all that happens between it and the next: its instruction, and whatever else lands,
/// starts or ends. Each change is kept as the XOR of the bytes before and after, so applying a step twice undoes it.
class Journal {
 public:
  /// The moments that have a record.
  [[nodiscard]] Moment first() const { return first_; }
  [[nodiscard]] Moment end() const { return end_; }
  [[nodiscard]] bool holds(Moment moment) const { return moment >= first_ && moment < end_; }

  [[nodiscard]] const Record& record(Moment moment) const { return chapter_of(moment).entries[moment % length].record; }
  [[nodiscard]] std::span<const Touch> touches(Moment moment) const;
  [[nodiscard]] std::span<const Assignment> assignments(Moment moment) const;
  /// For a touch of that moment's step.
  [[nodiscard]] std::uint64_t address(Moment moment, const Touch& touch, unsigned lane) const {
    return touch.is_listed ? chapter_of(moment).addresses[touch.base + lane] : touch.base + lane * touch.stride;
  }

  /// Takes the mirror from that moment to the next, or from the next back to it.
  void toggle(Moment moment) const;

  /// Begins the next moment's step. What comes before the first is not kept.
  void add(const Record& record);
  void add(Touch touch, const isa::Row& addresses);
  void add(const Assignment& assignment);
  /// Changes the mirror so that it can be changed back. The target must stay where it is.
  void write(void* target, const void* source, std::size_t bytes);

  /// Counts memory elsewhere that can be freed once the latest step is forgotten.
  void charge(std::size_t bytes);
  /// Whether it takes more than `bytes`, and has something old enough to forget.
  [[nodiscard]] bool exceeds(std::size_t bytes) const { return closed_bytes_ > bytes && chapters_.size() > 2; }
  /// How many moments `forget_oldest` drops.
  static constexpr std::size_t length = 1024;
  void forget_oldest();

 private:
  /// With the start of its step in each of its chapter's lists.
  struct Entry {
    Record record;
    std::size_t changes;
    std::uint32_t touches;
    std::uint32_t assignments;
  };

  struct Chapter {
    std::vector<Entry> entries;
    std::vector<std::uint64_t> changes;
    std::vector<Touch> touches;
    std::vector<std::uint64_t> addresses;
    std::vector<Assignment> assignments;
    std::size_t charged = 0;

    [[nodiscard]] std::size_t bytes() const;
    void clear();
  };

  [[nodiscard]] const Chapter& chapter_of(Moment moment) const { return chapters_[(moment - first_) / length]; }
  template <class Item, class Index>
  [[nodiscard]] std::span<const Item> step_of(Moment moment, std::vector<Item> Chapter::* list,
                                              Index Entry::* start) const;
  void open_chapter();

  std::deque<Chapter> chapters_;
  std::size_t closed_bytes_ = 0;
  Moment first_ = 0;
  Moment end_ = 0;
};

}  // namespace warpemu::debugger
