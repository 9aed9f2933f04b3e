#include "emulator/observers/sanitizer/races/flags.hpp"

#include <algorithm>
#include <bit>

#include "emulator/interpreter/context.hpp"
#include "emulator/observers/sanitizer/races/shadow.hpp"

namespace warpemu::emulator::races {
namespace {

constexpr auto block_level = static_cast<std::size_t>(Scope::block);
constexpr auto cluster_level = static_cast<std::size_t>(Scope::cluster);
constexpr auto device_level = static_cast<std::size_t>(Scope::device);
constexpr Moment whole_cluster = 0;

/// Calls `visit(shadow, word, lanes)` for each run of lanes with one address. A word is named by its address in its own
/// space, and those of shared memory are below all global ones.
template <class Visitor>
void for_each_word(const WarpEvent& where, const AccessEvent& access, const Visitor& visit) {
  const Clocks& clocks = notes_of(where.block).clocks;
  Shadow shadow;
  for (LaneMask left = where.lanes; left != 0;) {
    const std::uint64_t address = access.addresses[first_lane(left)];
    LaneMask alike = 0;
    for (const unsigned lane : EachLane(left)) {
      if (access.addresses[lane] != address) break;
      alike |= lane_bit(lane);
    }
    left &= ~alike;
    if (address - shadow.start >= shadow.size) shadow = find_shadow(where, access.space, address, clocks);
    if (address - shadow.start >= shadow.size) continue;
    const std::uint64_t own =
        shadow.block != nullptr ? address - shadow.start + shadow.block->facts.shared_origin : address;
    visit(shadow, own / word_bytes * word_bytes, alike);
  }
}

AllocationNotes& notes_of(const Allocation& allocation) {
  return *allocation.notes.find<AllocationNotes>(NotePage::races);
}

/// The reader's block also hears of the finished loads.
Knowledge released_at(const Allocation& allocation, std::uint64_t word, ActorNotes& reader) {
  AllocationNotes& notes = notes_of(allocation);
  if (!notes.has_releases) return {};
  const Activity& activity = *reader.clocks.actor().activity;
  const std::scoped_lock lock(notes.mutex);
  const auto found = notes.releases.find(word);
  if (found == notes.releases.end() || found->second.last_root < activity.floor) return {};
  reader.has_learnt_from_other_work |=
      found->second.first_root != activity.root || found->second.last_root != activity.root;
  reader.clocks.hear_of_finished_loads(found->second.finished_loads);
  return found->second.knowledge;
}

void publish(const Allocation& allocation, std::uint64_t address, const Activity& activity,
             Knowledge AllocationNotes::Released::* part, const Knowledge& knowledge) {
  AllocationNotes& notes = notes_of(allocation);
  const std::scoped_lock lock(notes.mutex);
  notes.has_releases = true;
  AllocationNotes::Released& released = notes.releases[address];
  if (released.last_root < activity.floor) released = {.first_root = activity.root, .last_root = activity.root};
  (released.*part).learn(knowledge);
  released.first_root = std::min(released.first_root, activity.root);
  released.last_root = std::max(released.last_root, activity.root);
}

/// A look-back scan that compacts in place relies on this. Only a lone thread's store counts as a signal, since to
/// remember every word that a warp or an atomic writes would take memory without end.
void signal_finished_loads(const WarpEvent& where, const AccessEvent& access, const Clocks& clocks) {
  if (access.kind != AccessKind::store || !std::has_single_bit(where.lanes)) return;
  for_each_word(where, access, [&](const Shadow& shadow, std::uint64_t word, LaneMask /*lanes*/) {
    if (shadow.allocation == nullptr) return;
    if (const Knowledge loads = clocks.finished_loads(); !loads.is_empty())
      publish(*shadow.allocation, word, *clocks.actor().activity, &AllocationNotes::Released::finished_loads, loads);
  });
}

}  // namespace

void release_to_device(const Allocation& allocation, std::uint64_t address, const Activity& activity,
                       const Knowledge& knowledge) {
  publish(allocation, address, activity, &AllocationNotes::Released::knowledge, knowledge);
}

void release_at(Registry& registry, const WarpEvent& where, const AccessEvent& access, const Ordering& ordering) {
  Clocks& clocks = races::notes_of(where.block).clocks;
  if (ordering.scope == Scope::device) signal_finished_loads(where, access, clocks);
  if (!ordering.releases && clocks.fenced(where.warp.index)[block_level].is_empty()) return;
  const auto widest = static_cast<std::size_t>(ordering.scope);
  Fenced levels = clocks.fenced(where.warp.index);
  if (ordering.releases) levels.fill(clocks.release(threads_of(where, where.lanes)));
  auto& narrow = notes_of_cluster(where.block).releases;
  for_each_word(where, access, [&](const Shadow& shadow, std::uint64_t word, LaneMask /*lanes*/) {
    for (std::size_t level = block_level; level <= widest; ++level) {
      const Knowledge& knowledge = levels[level];
      if (knowledge.is_empty() || (level < widest && knowledge.is_same_as(levels[level + 1]))) continue;
      if (level == device_level && shadow.allocation != nullptr) {
        release_to_device(*shadow.allocation, word, *clocks.actor().activity, knowledge);
        if (shadow.allocation->kind >= Allocation::Kind::host) registry.history.tell_host(knowledge);
      } else {
        narrow[{word, level >= cluster_level ? whole_cluster : clocks.actor().id}].learn(knowledge);
      }
    }
  });
}

void acquire_from(const WarpEvent& where, const AccessEvent& access) {
  ActorNotes& notes = races::notes_of(where.block);
  const auto& narrow = notes_of_cluster(where.block).releases;
  if (narrow.empty() && access.space == isa::Space::shared) return;
  for_each_word(where, access, [&](const Shadow& shadow, std::uint64_t word, LaneMask lanes) {
    const Threads threads = threads_of(where, lanes);
    if (shadow.allocation != nullptr) notes.clocks.acquire(threads, released_at(*shadow.allocation, word, notes));
    for (const Moment audience : {whole_cluster, notes.clocks.actor().id}) {
      if (const auto found = narrow.find({word, audience}); found != narrow.end())
        notes.clocks.acquire(threads, found->second);
    }
  });
}

}  // namespace warpemu::emulator::races
