// The recorder's part in accesses, copies and allocations. It hears of a write before it happens, and takes the new
// bytes at the next event.
#include <algorithm>

#include "emulator/interpreter/addressing.hpp"
#include "runtime/debugger/engine/recorder.hpp"

namespace warpemu::debugger {
namespace {

using isa::Space;

struct Target {
  Space space = Space::global;
  /// For shared memory. Null for an address that names no block.
  const emulator::Block* owner = nullptr;
  std::uint64_t address = 0;
};

Target resolve(const emulator::WarpEvent& where, Space space, std::uint64_t address) {
  if (space == Space::generic || space == Space::global) {
    const emulator::SpaceAddress resolved = emulator::resolve_generic(where.launch, address);
    space = resolved.space;
    address = resolved.address;
  }
  if (space == Space::param && address < emulator::kernel_parameters_begin) space = Space::local;
  if (space != Space::shared && space != Space::shared_cluster) return {space, nullptr, address};
  const emulator::Block* owner = emulator::block_of_shared_address(where.context, address);
  return {Space::shared, owner, address - (owner != nullptr ? owner->facts.shared_origin : 0)};
}

/// As much of an access as lies in `memory`. One that does not all lie there is about to fault, or has been widened.
std::span<const std::byte> clip(std::span<const std::byte> memory, std::uint64_t offset, std::uint64_t bytes) {
  if (offset >= memory.size()) return {};
  return memory.subspan(offset, std::min(bytes, memory.size() - offset));
}

}  // namespace

void Recorder::on_access(const emulator::WarpEvent& where, const emulator::AccessEvent& access) {
  if (is_stopped_ || access.timing == emulator::Timing::started) return;
  const LiveWarp* issuer = find(where.warp);
  std::array<Target, warp_size> targets;
  isa::Row addresses{};
  for (const unsigned lane : emulator::EachLane(where.lanes)) {
    targets[lane] = resolve(where, access.space, access.addresses[lane]);
    addresses[lane] = targets[lane].address;
  }
  for (LaneMask left = where.lanes; left != 0;) {
    const Target& first = targets[emulator::first_lane(left)];
    const LiveWarp* of_owner = first.owner != nullptr ? find(first.owner->warps.front()) : nullptr;
    BlockImage* owner = of_owner != nullptr ? of_owner->image->block : nullptr;
    LaneMask alike = 0;
    for (const unsigned lane : emulator::EachLane(left)) {
      if (targets[lane].space != first.space || targets[lane].owner != first.owner) continue;
      alike |= emulator::lane_bit(lane);
      const std::uint64_t address = addresses[lane];
      if (first.space == Space::local && issuer != nullptr) expect_local_write(*issuer, lane, address, access.bytes);
      if (access.kind == emulator::AccessKind::load) continue;
      if (first.space == Space::global) expect_global_write(*where.context.memory, address, access.bytes);
      if (owner == nullptr) continue;
      expect_write(owner->shared, address,
                   clip({first.owner->shared.data(), owner->shared_bytes}, address, access.bytes));
    }
    mirror_.journal.add({issuer != nullptr ? issuer->image : nullptr, where.site, owner, access.bytes, alike,
                         static_cast<AccessKind>(access.kind), first.space},
                        addresses);
    left &= ~alike;
  }
}

void Recorder::on_copy(const emulator::CopyEvent& copy) {
  // Until the first instruction, the mirror has no pages and is the machine.
  if (is_stopped_ || (coming() == 0 && !expects_flips_)) return;
  for (const auto& [kind, address] : {std::pair(AccessKind::load, copy.from), std::pair(AccessKind::store, copy.to)}) {
    if (address != 0) mirror_.journal.add({.bytes = copy.bytes, .lanes = 1, .kind = kind}, {address});
  }
  expect_global_write(copy.memory, copy.to, copy.bytes);
}

void Recorder::on_allocate(const emulator::Allocation& allocation) {
  if (is_stopped_) return;
  mirror_.allocations[allocation.address] = {
      allocation.reach, {.start = coming()}, MemoryImage({allocation.host, allocation.reach})};
}

void Recorder::on_release(const emulator::Allocation& allocation) {
  if (is_stopped_) return;
  take_writes();
  AllocationImage& image = mirror_.allocations.at(allocation.address);
  image.memory.preserve_all();
  image.life.end = coming();
  mirror_.ended_allocations.emplace_back(coming(), allocation.address);
  mirror_.journal.charge(sizeof image + image.memory.bytes_used());
}

void Recorder::expect_write(MemoryImage& memory, std::uint64_t offset, std::span<const std::byte> machine) {
  if (machine.empty()) return;
  if (!pending_.empty()) {
    PendingWrite& last = pending_.back();
    if (last.memory == &memory && last.offset + last.machine.size() == offset) {
      last.machine = {last.machine.data(), last.machine.size() + machine.size()};
      return;
    }
  }
  pending_.push_back({&memory, offset, machine});
}

void Recorder::expect_global_write(const emulator::GlobalMemory& memory, std::uint64_t address, std::uint64_t bytes) {
  const emulator::Allocation* allocation = memory.find_owner(address);
  if (allocation == nullptr) return;
  const std::uint64_t offset = address - allocation->address;
  const std::span machine = clip({allocation->host, allocation->reach}, offset, bytes);
  if (machine.empty()) return;
  MemoryImage& image = mirror_.allocations.at(allocation->address).memory;
  image.preserve(offset, machine.size());
  expect_write(image, offset, machine);
}

/// Loads count too, since `alloca` clears memory unannounced.
void Recorder::expect_local_write(const LiveWarp& warp, unsigned lane, std::uint64_t address, std::uint64_t bytes) {
  const emulator::Stacks& stacks = warp.warp->stacks;
  const std::span stack(stacks.bytes.data() + std::size_t{lane} * stacks.stride, stacks.tops[lane]);
  expect_write(warp.image->local, lane * WarpImage::lane_bytes + address, clip(stack, address, bytes));
}

/// The first time is before the first instruction. From then on the mirror has a copy of its own to compare with.
void Recorder::take_flips() {
  take_writes();
  for (auto& [address, allocation] : mirror_.allocations) allocation.memory.update_all(mirror_.journal);
}

void Recorder::take_writes() {
  for (const PendingWrite& write : pending_) write.memory->update(write.offset, write.machine, mirror_.journal);
  pending_.clear();
}

}  // namespace warpemu::debugger
