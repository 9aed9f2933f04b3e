// The machine as the debugger sees it, at the session's moment.
//
// The machine itself only goes forwards, and keeps no value that it does not need. The mirror keeps every register by
// its PTX name, and moves both ways. What is marked *journalled* changes only through `Journal::write`. The rest is
// the same at every moment, or says from when to when it holds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/lowering/local_variables.hpp"
#include "runtime/debugger/engine/journal.hpp"
#include "runtime/debugger/engine/memory_image.hpp"

namespace warpemu::emulator {
struct Executable;
}

namespace warpemu::debugger {

inline constexpr Moment never = std::numeric_limits<Moment>::max();

/// From the first moment at which something exists, to the first at which it no longer does.
struct Lifetime {
  Moment start = 0;
  Moment end = never;

  [[nodiscard]] bool holds(Moment moment) const { return moment >= start && moment < end; }
};

/// Where a function's registers lie in a `CallImage`: a mask each of the lanes that have a value, and then the rows.
struct RegisterLayout {
  explicit RegisterLayout(const isa::Function& of);

  const isa::Function* function;
  /// By register, and then for the upper half of each `.b128`. The last is the end.
  std::vector<std::uint32_t> offsets;
  /// For each upper half, its register.
  std::vector<std::uint32_t> wide;
  /// By register: see `shown_types`.
  std::vector<isa::Type> types;
  std::multimap<std::string_view, std::uint32_t> by_name;
  emulator::LocalVariables locals;
};

/// One of a warp's frames, for every call of one function that comes to use it.
struct CallImage {
  static constexpr std::uint64_t no_frame = ~std::uint64_t{0};

  CallImage(WarpImage& of_warp, const RegisterLayout& of_layout)
      : warp(&of_warp), layout(&of_layout), registers(of_layout.offsets.back()) {}

  [[nodiscard]] const isa::Function& function() const { return *layout->function; }
  [[nodiscard]] LaneMask written(std::uint32_t index) const;
  /// Extended with zeros, and zero in lanes that have no value.
  [[nodiscard]] isa::Row values(std::uint32_t index) const;
  /// Without its name, and without `changed`.
  [[nodiscard]] Register contents(std::uint32_t index) const;

  WarpImage* warp;
  const RegisterLayout* layout;
  /// Journalled.
  struct Link {
    const CallImage* caller = nullptr;
    const isa::Instruction* call = nullptr;
    std::uint64_t depth = 0;
    /// The local address of its variables, unless `alloca` has made that differ between lanes.
    std::uint64_t frame = 0;
  } link;
  /// Journalled.
  std::vector<std::byte> registers;
};

/// Without padding, so that equal ones have equal bytes.
struct GroupImage {
  const CallImage* call;
  const isa::Instruction* instruction;
  LaneMask lanes;
  std::uint16_t barrier;
  std::uint8_t unused;
  Wait wait;
};

struct WarpImage {
  /// Local memory is one image, in which each lane has this much room.
  static constexpr std::uint64_t lane_bytes = 1 << 20;

  struct Places {
    LaneMask live = 0;
    std::uint32_t count = 0;
    std::array<GroupImage, warp_size> groups;
  };

  [[nodiscard]] std::span<const GroupImage> groups() const { return std::span(places.groups).first(places.count); }
  /// Where one of its lanes is, or where it exited.
  [[nodiscard]] const GroupImage& group_of(unsigned lane) const;

  WarpId id;
  BlockImage* block = nullptr;
  LaneMask lanes = 0;
  /// That of its first instruction, and those of the instructions that the journal holds.
  Moment first = never;
  std::deque<Moment> moments;
  /// Journalled.
  Places places{};
  /// Where its lanes have exited or will, as far as the job has run.
  std::vector<GroupImage> exits;
  /// By frame and function. The first is the kernel's.
  std::map<std::pair<std::uint32_t, const isa::Function*>, CallImage> calls;
  MemoryImage local;
};

struct WorkImage {
  Work work;
  /// The rest is for a grid.
  const emulator::Executable* executable = nullptr;
  std::vector<std::byte> arguments;
  std::array<std::uint64_t, 3> windows{};
  Moment first = never;
};

struct BlockImage {
  std::shared_ptr<WorkImage> grid;
  Lifetime life;
  Moment first = never;
  std::vector<WarpImage> warps;
  /// The whole window, and the shared address of its start.
  MemoryImage shared;
  std::uint64_t shared_bytes = 0;
  std::uint32_t shared_origin = 0;
};

struct AllocationImage {
  std::uint64_t bytes = 0;
  Lifetime life;
  MemoryImage memory;
};

/// What kernels have printed.
class Transcript {
 public:
  /// `moment` is the first at which the text shows.
  void add(Moment moment, std::string_view text);
  void forget_before(Moment moment);
  [[nodiscard]] std::uint64_t length_at(Moment moment) const;
  [[nodiscard]] std::string text_at(Moment moment, std::uint64_t first) const;

 private:
  std::string text_;
  std::uint64_t forgotten_bytes_ = 0;
  /// The length from each moment on.
  std::deque<std::pair<Moment, std::uint64_t>> lengths_{{0, 0}};
};

struct Mirror {
  /// A grid, and a block's index from z to x.
  using BlockKey = std::pair<std::uint64_t, isa::Extent>;
  [[nodiscard]] static BlockKey key_of(const WarpId& id) { return {id.grid, {id.block[2], id.block[1], id.block[0]}}; }

  /// Null unless its block has started by `moment`, and is not forgotten.
  [[nodiscard]] const WarpImage* find(const WarpId& id, Moment moment = never) const;
  /// Says whether the range is valid at `moment`, which is the one that the mirror is at.
  [[nodiscard]] bool read(const Range& range, Moment moment, std::span<std::byte> into) const;
  [[nodiscard]] Event event_at(Moment moment) const;

  /// Forgets the oldest steps, and all that only they knew of, until the rest takes no more than `bytes`.
  void shrink_to(std::size_t bytes);

  Journal journal;
  std::map<const isa::Function*, RegisterLayout> layouts;
  std::map<std::uint64_t, std::shared_ptr<WorkImage>> work;
  std::map<BlockKey, BlockImage> blocks;
  std::map<std::uint64_t, AllocationImage> allocations;
  Transcript transcript;
  std::vector<Finding> findings;

  /// What has ended, in that order.
  std::deque<std::pair<Moment, std::uint64_t>> ended_work;
  std::deque<std::pair<Moment, BlockKey>> ended_blocks;
  std::deque<std::pair<Moment, std::uint64_t>> ended_allocations;
};

}  // namespace warpemu::debugger
