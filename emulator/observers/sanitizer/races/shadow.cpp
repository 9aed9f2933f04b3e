#include "emulator/observers/sanitizer/races/shadow.hpp"

#include "emulator/interpreter/addressing.hpp"
#include "emulator/observers/sanitizer/races/notes.hpp"

namespace warpemu::emulator::races {
namespace {

/// Lays the planes out in `words * planes` stamps.
std::array<Stamp*, planes> planes_in(Stamp* stamps, std::size_t words) {
  return {stamps, stamps + words, stamps + 2 * words};
}

Stamp* make_stamps(AllocationNotes& notes, std::size_t words) {
  const std::scoped_lock lock(notes.mutex);
  if (notes.stamps == nullptr) {
    notes.backing = Backing(words * planes * sizeof(Stamp));
    notes.stamps = reinterpret_cast<Stamp*>(notes.backing.data());
  }
  return notes.stamps;
}

Shadow shared_shadow(const WarpEvent& where, std::uint64_t window, std::uint64_t address, const Clocks& clocks) {
  const bool is_alone = where.launch.facts.blocks_per_cluster == 1;
  const bool is_own = is_alone || !where.launch.executable->program.shared.is_ranked;
  const Block* block = is_own ? &where.block : block_of_shared_address(where.context, address);
  if (block == nullptr) return {};
  std::vector<Stamp>& stamps = notes_of(*block).shared;
  const std::size_t words = stamps.size() / planes;
  return {.start = window + block->facts.shared_origin,
          .size = std::min(words * word_bytes, block->shared.size()),
          .stamps = planes_in(stamps.data(), words),
          .host = block->shared.data(),
          .floor = Stamp(is_alone ? clocks.horizon() : clocks.actor().cluster),
          .block = block};
}

}  // namespace

Shadow global_shadow(const GlobalMemory& memory, std::uint64_t address, const Clocks& clocks) {
  const Allocation* allocation = memory.find(address);
  if (allocation != nullptr && allocation->shares_pages) allocation = memory.find_owner(address);
  auto* notes = allocation != nullptr ? allocation->notes.find<AllocationNotes>(NotePage::races) : nullptr;
  if (notes == nullptr) return {};
  const std::uint64_t lead = allocation->address % word_bytes;
  const std::size_t words = (lead + allocation->reach + word_bytes - 1) / word_bytes;
  Stamp* stamps = notes->stamps;
  return {.start = allocation->address - lead,
          .size = lead + allocation->reach,
          .stamps = planes_in(stamps != nullptr ? stamps : make_stamps(*notes, words), words),
          .host = allocation->host - lead,
          .floor = Stamp(clocks.actor().activity->floor),
          .allocation = allocation};
}

Shadow find_shadow(const WarpEvent& where, isa::Space space, std::uint64_t address, const Clocks& clocks) {
  const SpaceAddress place =
      space == isa::Space::generic ? resolve_generic(where.launch, address) : SpaceAddress{space, address};
  switch (place.space) {
    case isa::Space::global: return global_shadow(*where.context.memory, address, clocks);
    case isa::Space::shared:
    case isa::Space::shared_cluster: return shared_shadow(where, address - place.address, place.address, clocks);
    default: return {};
  }
}

}  // namespace warpemu::emulator::races
