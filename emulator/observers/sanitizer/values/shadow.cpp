#include "emulator/observers/sanitizer/values/shadow.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <type_traits>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/observers/sanitizer/address_span.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

constexpr std::uint8_t defined = 0xff;
constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);

ShadowWindow window_of(const Allocation* allocation) {
  if (allocation == nullptr) return {};
  const Backing* marks = allocation->notes.find<Backing>(NotePage::values);
  return {allocation->address, allocation->size,
          marks != nullptr ? reinterpret_cast<std::uint8_t*>(marks->data()) : nullptr};
}

ShadowWindow window_of(MemoryShadow& shadow, std::uint64_t start, Space space) {
  return {start, shadow.marks.size(), shadow.marks.data(), &shadow.origins, space};
}

template <class Size>
bool is_defined(const std::uint8_t* marks, Size bytes) {
  if constexpr (std::is_integral_v<Size>) {
    return std::all_of(marks, marks + bytes, [](std::uint8_t mark) { return mark == defined; });
  } else {
    constexpr std::array<std::uint64_t, 2> ones{~std::uint64_t{0}, ~std::uint64_t{0}};
    return std::memcmp(marks, ones.data(), Size::value) == 0;
  }
}

/// Calls `visit(lane, marks, bytes)` for the lanes that have marks, with a constant for the common sizes.
template <class Visitor>
void for_each_marks(const WarpEvent& where, const AccessEvent& access, LaneMask lanes, const Visitor& visit) {
  const auto run = [&](auto bytes) {
    for (LaneMask left = lanes; left != 0;) {
      const ShadowWindow window = find_window(where, access, first_lane(left));
      const std::uint64_t starts = window.size >= bytes ? window.size - bytes + 1 : 0;
      const LaneMask alike = window.space == Space::local ? lane_bit(first_lane(left)) : left;
      LaneMask elsewhere = left & ~alike;
      for (const unsigned lane : EachLane(alike)) {
        const std::uint64_t offset = access.addresses[lane] - window.start;
        if (offset >= starts) [[unlikely]] {
          elsewhere |= lane_bit(lane);
        } else if (window.marks != nullptr) {
          visit(lane, window.marks + offset, bytes);
        }
      }
      // The first lane is done even if its own window does not hold it.
      left &= elsewhere & (left - 1);
    }
  };
  switch (access.bytes) {
    case 1: return run(std::integral_constant<std::size_t, 1>{});
    case 2: return run(std::integral_constant<std::size_t, 2>{});
    case 4: return run(std::integral_constant<std::size_t, 4>{});
    case 8: return run(std::integral_constant<std::size_t, 8>{});
    case 16: return run(std::integral_constant<std::size_t, 16>{});
    default: return run(std::size_t{access.bytes});
  }
}

/// Says whether the access is settled as a whole, because it finds or leaves all of its bytes defined.
bool settle_span(const WarpEvent& where, const AccessEvent& access, LaneMask lanes, bool defines) {
  // Beyond this, a lane at a time is quicker.
  constexpr std::size_t widest = 1024;
  static constexpr auto all_defined = [] {
    std::array<std::uint8_t, widest> marks{};
    marks.fill(defined);
    return marks;
  }();
  if (lanes == 0) return true;
  const ShadowWindow window = find_window(where, access, first_lane(lanes));
  if (window.space == Space::local) return false;
  const AddressSpan span = span_of(where, access, lanes);
  if (!span.lies_in(window.start, window.size)) return false;
  if (window.marks == nullptr) return true;
  if (span.bytes > widest) return false;
  // Another host thread may be writing the marks in the gaps.
  if (!span.is_dense && window.space == Space::global) return false;
  std::uint8_t* const marks = window.marks + (span.start - window.start);
  if (std::memcmp(marks, all_defined.data(), span.bytes) == 0) return true;
  if (!defines || !span.is_dense) return false;
  std::memset(marks, defined, span.bytes);
  return true;
}

}  // namespace

void MemoryShadow::reset(std::size_t kept, std::size_t bytes) {
  marks.resize(kept, defined);
  marks.resize(bytes);
  if (!origins.empty()) origins.erase(origins.lower_bound(kept), origins.end());
}

void shadow_allocation(const Allocation& allocation) {
  allocation.notes.write(NotePage::values, std::make_shared<Backing>(allocation.size));
}

void shadow_copy(const CopyEvent& copy) {
  const auto marks_at = [&](std::uint64_t address) -> std::uint8_t* {
    const ShadowWindow window = window_of(copy.memory.find(address));
    return window.marks != nullptr && window.holds(address, copy.bytes) ? window.marks + (address - window.start)
                                                                        : nullptr;
  };
  std::uint8_t* const to = marks_at(copy.to);
  if (to == nullptr) return;
  const std::uint8_t* const from = marks_at(copy.from);
  from != nullptr ? std::memmove(to, from, copy.bytes) : std::memset(to, defined, copy.bytes);
}

Taint ShadowWindow::read(std::uint64_t address, unsigned bytes, const Site& site) const {
  if (marks == nullptr || !holds(address, bytes)) return {};
  const std::uint64_t offset = address - start;
  std::uint64_t known = ~std::uint64_t{0};
  std::memcpy(&known, marks + offset, bytes);
  if (~known == 0) return {};
  const std::uint64_t first = offset + static_cast<unsigned>(std::countr_one(known)) / 8;
  if (origins == nullptr) return {~known, {site, start + first, Origin::Kind::global}};
  if (const auto stored = origins->find(first / word_bytes * word_bytes); stored != origins->end()) {
    return {~known, stored->second};
  }
  return {~known, {site, first, space == Space::shared ? Origin::Kind::shared : Origin::Kind::local}};
}

void ShadowWindow::write(std::uint64_t address, unsigned bytes, const Taint& taint) const {
  if (marks == nullptr || !holds(address, bytes)) return;
  const std::uint64_t offset = address - start;
  const std::uint64_t known = ~taint.bits;
  std::memcpy(marks + offset, &known, bytes);
  if (origins == nullptr || (taint.bits & low_bits(8 * bytes)) == 0) return;
  for (std::uint64_t word = offset / word_bytes * word_bytes; word < offset + bytes; word += word_bytes) {
    origins->insert_or_assign(word, taint.origin);
  }
}

ShadowWindow find_window(const WarpEvent& where, const AccessEvent& access, unsigned lane) {
  const std::uint64_t address = access.addresses[lane];
  const SpaceAddress resolved =
      access.space == Space::generic ? resolve_generic(where.launch, address) : SpaceAddress{access.space, address};
  const std::uint64_t origin = address - resolved.address;
  if (resolved.space == Space::shared || resolved.space == Space::shared_cluster) {
    const Block* owner = block_of_shared_address(where.context, resolved.address);
    if (owner == nullptr) return {};
    return window_of(BlockShadow::of(*owner).shared, origin + owner->facts.shared_origin, Space::shared);
  }
  if (resolved.space == Space::global) return window_of(where.context.memory->find(address));
  if (resolved.address >= kernel_parameters_begin) return {origin, window_bytes, nullptr, nullptr, Space::param};
  std::vector<MemoryShadow>& stacks = BlockShadow::of(where.block).warps[where.warp.index].stacks;
  return stacks.empty() ? ShadowWindow{} : window_of(stacks[lane], origin, Space::local);
}

LaneMask find_undefined(const WarpEvent& where, const AccessEvent& access) {
  if (settle_span(where, access, where.lanes, false)) return 0;
  LaneMask undefined = 0;
  for_each_marks(where, access, where.lanes, [&](unsigned lane, const std::uint8_t* marks, auto bytes) {
    if (!is_defined(marks, bytes)) [[unlikely]]
      undefined |= lane_bit(lane);
  });
  return undefined;
}

void define_memory(const WarpEvent& where, const AccessEvent& access, LaneMask lanes) {
  if (settle_span(where, access, lanes, true)) return;
  for_each_marks(where, access, lanes, [](unsigned /*lane*/, std::uint8_t* marks, auto bytes) {
    // Other host threads may be reading marks that are already set.
    if (!is_defined(marks, bytes)) std::memset(marks, defined, bytes);
  });
}

}  // namespace warpemu::emulator
