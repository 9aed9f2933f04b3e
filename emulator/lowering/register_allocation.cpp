// Linear-scan allocation of the register file.
//
// A slot keeps one width for ever. Lanes of a warp can be at different places at once, and a doubleword's lanes do not
// lie where a word's do, so a slot that changed width would let one lane overwrite another's value.
#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "emulator/fault.hpp"
#include "emulator/lowering/passes.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

/// So many doublewords take 1 GiB, which keeps offsets from wrapping.
constexpr std::size_t most_slots = std::size_t{1} << 22;

struct Slot {
  ir::Width width;
  std::uint64_t mentions = 0;
  std::int32_t offset = 0;
};

struct Assignment {
  std::vector<Slot> slots;
  /// By register; meaningless for one that is never mentioned.
  std::vector<std::uint32_t> slot_of;
};

Assignment share_slots(const ir::Function& function, const std::vector<LiveRange>& ranges) {
  std::vector<std::uint32_t> by_start;
  for (std::uint32_t reg = 0; reg < ranges.size(); ++reg) {
    if (ranges[reg].mentions != 0) by_start.push_back(reg);
  }
  std::ranges::stable_sort(by_start, {}, [&](std::uint32_t reg) { return ranges[reg].first; });

  Assignment assignment{.slot_of = std::vector<std::uint32_t>(ranges.size())};
  using EndAndSlot = std::pair<std::uint32_t, std::uint32_t>;
  std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>> occupied;
  std::array<std::vector<std::uint32_t>, 3> vacant;
  for (const std::uint32_t reg : by_start) {
    for (; !occupied.empty() && occupied.top().first < ranges[reg].first; occupied.pop()) {
      const std::uint32_t slot = occupied.top().second;
      vacant[static_cast<std::size_t>(assignment.slots[slot].width)].push_back(slot);
    }
    const ir::Width width = function.registers[reg].width;
    std::vector<std::uint32_t>& candidates = vacant[static_cast<std::size_t>(width)];
    if (candidates.empty()) {
      candidates.push_back(static_cast<std::uint32_t>(assignment.slots.size()));
      assignment.slots.push_back({width});
    }
    const std::uint32_t slot = candidates.back();
    candidates.pop_back();
    assignment.slot_of[reg] = slot;
    assignment.slots[slot].mentions += ranges[reg].mentions;
    occupied.emplace(ranges[reg].last, slot);
  }
  return assignment;
}

/// The slots mentioned most become registers; those that no longer fit are spill slots.
FrameLayout place_slots(std::vector<Slot>& slots, unsigned max_registers) {
  FrameLayout layout;
  std::vector<Slot*> rows;
  for (Slot& slot : slots) {
    if (slot.width == ir::Width::predicate) {
      slot.offset = static_cast<std::int32_t>(std::exchange(layout.bytes, layout.bytes + sizeof(isa::LaneMask)));
    } else {
      rows.push_back(&slot);
    }
  }
  layout.bytes = static_cast<std::uint32_t>(align_up(layout.bytes, row_bytes / 2));
  std::ranges::stable_sort(rows, std::greater{}, &Slot::mentions);
  for (Slot* slot : rows) {
    const std::uint32_t units = slot->width == ir::Width::doubleword ? 2 : 1;
    const bool fits = layout.spill_slots == 0 && layout.registers + units <= max_registers;
    (fits ? layout.registers : layout.spill_slots) += units;
    slot->offset = static_cast<std::int32_t>(std::exchange(layout.bytes, layout.bytes + units * row_bytes));
  }
  return layout;
}

}  // namespace

FrameLayout allocate_registers(const ir::Function& function, unsigned max_registers) {
  const std::vector<LiveRange> ranges = find_live_ranges(function);
  Assignment assignment = share_slots(function, ranges);
  if (assignment.slots.size() > most_slots) {
    throw Fault(FaultKind::unsupported, "function '" + function.source->name + "' has more than " +
                                            std::to_string(most_slots) + " values alive at once");
  }
  FrameLayout layout = place_slots(assignment.slots, max_registers);
  layout.offsets.resize(ranges.size());
  for (std::uint32_t reg = 0; reg < ranges.size(); ++reg) {
    if (ranges[reg].mentions == 0) continue;
    layout.offsets[reg] = assignment.slots[assignment.slot_of[reg]].offset;
    if (ranges[reg].is_live_on_entry) layout.uninitialised.push_back({reg, function.registers[reg].width});
  }
  return layout;
}

}  // namespace warpemu::emulator
