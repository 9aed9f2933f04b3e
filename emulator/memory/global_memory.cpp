#include "emulator/memory/global_memory.hpp"

#include <algorithm>
#include <iterator>
#include <new>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t granule_bytes = 256;
constexpr std::uint64_t page_bytes = std::uint64_t{1} << 16;
constexpr std::uint64_t buffer_gap_bytes = std::uint64_t{4} << 20;
constexpr std::size_t freed_records_kept = 4096;
/// Further than this from every allocation, an address is not blamed on any.
constexpr std::uint64_t farthest_blamed = std::uint64_t{1} << 36;

std::string count_bytes(std::uint64_t count) { return fmt::format("{} byte{}", count, count == 1 ? "" : "s"); }

/// Overruns are far more common than underruns, so a distance before the start weighs more.
std::uint64_t weighted_distance(std::uint64_t address, std::uint64_t start, std::uint64_t size) {
  if (address < start) return std::min(start - address, farthest_blamed) * 16;
  return address - start < size ? 0 : address - start - size;
}

}  // namespace

GlobalMemory::GlobalMemory(std::uint64_t capacity, bool granule_bounds)
    : root_backing_(root_entries * sizeof(Page*)),
      root_(reinterpret_cast<Page**>(root_backing_.data())),
      capacity_(capacity),
      granule_bounds_(granule_bounds),
      next_address_(device_memory_begin + buffer_gap_bytes) {}

const Allocation& GlobalMemory::allocate(std::uint64_t bytes, Allocation::Kind kind, std::string name) {
  const std::scoped_lock lock(mutex_);
  if (bytes > capacity_ - bytes_in_use_) throw std::bad_alloc();
  const bool is_heap = kind == Allocation::Kind::heap;
  auto allocation = std::make_unique<Allocation>();
  allocation->size = bytes;
  allocation->reach = granule_bounds_ ? align_up(bytes, granule_bytes) : bytes;
  allocation->kind = kind;
  allocation->name = std::move(name);
  // The padding is what a sub-word atomic, widened to its word, may touch.
  allocation->backing = Backing(align_up(allocation->reach, sizeof(std::uint32_t)));
  allocation->host = allocation->backing.data();
  allocation->address = claim_addresses(align_up(2 * bytes, page_bytes) + (is_heap ? page_bytes : buffer_gap_bytes));
  set_pages(*allocation, allocation.get());
  bytes_in_use_ += bytes;
  const std::uint64_t address = allocation->address;
  return *live_.emplace(address, std::move(allocation)).first->second;
}

std::unique_ptr<Allocation> GlobalMemory::release(std::uint64_t address) {
  const std::scoped_lock lock(mutex_);
  auto entry = live_.extract(address);
  if (!entry) return nullptr;
  const Allocation& allocation = *entry.mapped();
  set_pages(allocation, nullptr);
  bytes_in_use_ -= allocation.size;
  if (recently_freed_.size() == freed_records_kept) recently_freed_.pop_front();
  recently_freed_.push_back(record_of(allocation, true));
  return std::move(entry.mapped());
}

std::uint64_t GlobalMemory::bytes_in_use() const {
  const std::scoped_lock lock(mutex_);
  return bytes_in_use_;
}

std::uint64_t GlobalMemory::claim_addresses(std::uint64_t span) {
  for (;;) {
    if (next_address_ + span > device_memory_end) next_address_ = device_memory_begin;
    // Only after the addresses have wrapped around can a live allocation be in the way.
    const auto above = live_.lower_bound(next_address_ + span);
    const Allocation* below = above == live_.begin() ? nullptr : std::prev(above)->second.get();
    if (below == nullptr || below->address + below->reach < next_address_) break;
    next_address_ = align_up(below->address + below->reach, page_bytes) + page_bytes;
  }
  return std::exchange(next_address_, next_address_ + span);
}

void GlobalMemory::set_pages(const Allocation& allocation, Page owner) {
  for (std::uint64_t offset = 0; offset < allocation.reach; offset += page_bytes) {
    const std::uint64_t address = allocation.address + offset;
    const std::uint64_t leaf_index = address >> leaf_shift;
    Leaf& leaf = leaves_[leaf_index];
    if (leaf.pages.data() == nullptr) {
      leaf.pages = Backing(leaf_entries * sizeof(Page));
      std::atomic_ref(root_[leaf_index]).store(reinterpret_cast<Page*>(leaf.pages.data()), std::memory_order_release);
    }
    std::atomic_ref(root_[leaf_index][(address >> page_shift) % leaf_entries]).store(owner, std::memory_order_release);
    if (owner != nullptr) {
      ++leaf.pages_in_use;
    } else if (--leaf.pages_in_use == 0 && leaf_index != next_address_ >> leaf_shift) {
      leaf.pages.drop_pages();
    }
  }
}

GlobalMemory::Record GlobalMemory::record_of(const Allocation& allocation, bool freed) {
  using enum Allocation::Kind;
  const bool named = !allocation.name.empty();
  std::string title = allocation.kind == variable    ? "variable"
                      : allocation.kind == constants ? "the constant memory of"
                      : allocation.kind == heap      ? "the heap block"
                      : named                        ? "buffer"
                                                     : "the buffer";
  title += named ? fmt::format(" '{}'", allocation.name) : fmt::format(" at {:#x}", allocation.address);
  return {allocation.address, allocation.size, std::move(title), freed};
}

std::string GlobalMemory::describe(std::uint64_t address, std::uint64_t bytes) const {
  const std::scoped_lock lock(mutex_);
  std::optional<Record> nearest;
  std::uint64_t least = farthest_blamed;
  const auto consider = [&](Record record) {
    const std::uint64_t distance = weighted_distance(address, record.address, record.size);
    if (distance >= least) return;
    least = distance;
    nearest = std::move(record);
  };
  const auto above = live_.upper_bound(address);
  if (above != live_.begin()) consider(record_of(*std::prev(above)->second, false));
  if (above != live_.end()) consider(record_of(*above->second, false));
  std::ranges::for_each(recently_freed_, consider);

  if (!nearest) {
    const char* hint = address < page_bytes                                            ? ": a null pointer?"
                       : address < window_bytes                                        ? ": a shared, local or 32-bit address?"
                       : address >= device_memory_end && address >> 47 == 0 ? ": a host pointer?"
                                                                                       : "";
    return fmt::format("at address {:#x}, which is in no allocation{}", address, hint);
  }
  const auto offset = static_cast<std::int64_t>(address - nearest->address);
  return describe_offset(offset, bytes, nearest->title, nearest->size) + (nearest->freed ? ", which was freed" : "");
}

std::string describe_offset(std::int64_t offset, std::uint64_t bytes, const std::string& title, std::uint64_t size) {
  const std::string place = fmt::format("at offset {} of {} ({})", offset, title, count_bytes(size));
  const auto start = static_cast<std::uint64_t>(offset);
  if (offset < 0) return fmt::format("{}, {} before its start", place, count_bytes(0 - start));
  if (start >= size) return fmt::format("{}, {} past its end", place, count_bytes(start - size));
  if (bytes > size - start) return fmt::format("{}, reaching {} past its end", place, count_bytes(start + bytes - size));
  return place;
}

}  // namespace warpemu::emulator
