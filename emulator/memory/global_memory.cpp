#include "emulator/memory/global_memory.hpp"

#include <algorithm>
#include <iterator>
#include <new>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "emulator/memory/address_map.hpp"
#include "emulator/observers/observer.hpp"
#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t granule_bytes = 256;
constexpr std::uint64_t page_bytes = std::uint64_t{1} << 16;
constexpr std::uint64_t buffer_gap_bytes = std::uint64_t{4} << 20;
/// Memory that is shared with the host takes none of the device's. This only bounds the table of its pages.
constexpr std::uint64_t most_shared_bytes = std::uint64_t{1} << 40;
constexpr std::size_t freed_records_kept = 4096;
/// Further than this from every allocation, an address is not blamed on any.
constexpr std::uint64_t farthest_blamed = std::uint64_t{1} << 36;

/// Overruns are far more common than underruns, so a distance before the start weighs more.
std::uint64_t weighted_distance(std::uint64_t address, std::uint64_t start, std::uint64_t size) {
  if (address < start) return std::min(start - address, farthest_blamed) * 16;
  return address - start < size ? 0 : address - start - size;
}

}  // namespace

GlobalMemory::Reader::Reader(GlobalMemory& memory) : memory_(memory) {
  const std::scoped_lock lock(memory_.mutex_);
  memory_.readers_.push_back(this);
}

GlobalMemory::Reader::~Reader() {
  const std::scoped_lock lock(memory_.mutex_);
  std::erase(memory_.readers_, this);
  memory_.free_what_no_reader_holds();
}

void GlobalMemory::Reader::rest() {
  if (since_.exchange(resting) == memory_.releases_) return;
  const std::scoped_lock lock(memory_.mutex_);
  memory_.free_what_no_reader_holds();
}

GlobalMemory::GlobalMemory(std::uint64_t capacity, bool granule_bounds, Observer* observer)
    : root_backing_(root_entries * sizeof(Page*)),
      root_(reinterpret_cast<Page**>(root_backing_.data())),
      capacity_(capacity),
      granule_bounds_(granule_bounds),
      observer_(observer),
      next_address_(device_memory_begin + buffer_gap_bytes) {}

const Allocation& GlobalMemory::allocate(std::uint64_t bytes, Allocation::Kind kind, std::string name) {
  const std::scoped_lock lock(mutex_);
  const bool is_host = kind == Allocation::Kind::host;
  if (bytes > (is_host ? most_shared_bytes : capacity_ - bytes_in_use_)) throw std::bad_alloc();
  auto allocation = std::make_unique<Allocation>();
  allocation->size = bytes;
  allocation->reach = granule_bounds_ ? align_up(bytes, granule_bytes) : bytes;
  allocation->kind = kind;
  allocation->name = std::move(name);
  // The padding is what a sub-word atomic, widened to its word, may touch.
  const std::uint64_t padded = align_up(allocation->reach, sizeof(std::uint32_t));
  allocation->backing = is_host ? Backing(align_up(padded + 1, page_bytes), page_bytes) : Backing(padded);
  allocation->host = allocation->backing.data();
  const std::uint64_t gap = kind == Allocation::Kind::heap ? page_bytes : buffer_gap_bytes;
  allocation->address = is_host ? reinterpret_cast<std::uintptr_t>(allocation->host)
                                : claim_addresses(align_up(2 * bytes, page_bytes) + gap);
  return insert(std::move(allocation));
}

const Allocation* GlobalMemory::place(std::uint64_t address, std::uint64_t bytes, Allocation::Kind kind,
                                      std::string name) {
  const std::scoped_lock lock(mutex_);
  if (bytes > capacity_ - bytes_in_use_) throw std::bad_alloc();
  // A GPU packs variables closer than a granule.
  const bool has_granule = granule_bounds_ && kind == Allocation::Kind::buffer && address % granule_bytes == 0;
  const std::uint64_t reach = has_granule ? align_up(bytes, granule_bytes) : bytes;
  if (bytes == 0 || address < page_bytes || address >= address_end || reach > address_end - address) return nullptr;
  if ((address < windows_end && address + reach > windows_begin) || overlapping(address, reach) != nullptr) {
    return nullptr;
  }
  // What is aligned for a kernel must be aligned for the host's atomics.
  const std::uint64_t lead = address % granule_bytes;
  Backing backing(align_up(lead + reach, sizeof(std::uint32_t)));
  std::byte* const host = backing.data() + lead;
  return &insert(std::make_unique<Allocation>(
      Allocation{address, reach, host, bytes, kind, std::move(name), std::move(backing), {}, true}));
}

const Allocation* GlobalMemory::register_range(std::byte* host, std::uint64_t bytes, std::string name) {
  const auto address = reinterpret_cast<std::uintptr_t>(host);
  const std::scoped_lock lock(mutex_);
  if (address >= address_end || bytes > address_end - address || overlapping(address, bytes) != nullptr) return nullptr;
  Allocation range{address, bytes, host, bytes, Allocation::Kind::registered, std::move(name), {}, {}, true};
  return &insert(std::make_unique<Allocation>(std::move(range)));
}

const Allocation& GlobalMemory::insert(std::unique_ptr<Allocation> allocation) {
  const Allocation& added = *allocation;
  // The leaves come first, since the host may refuse them. Addresses move on, so an empty leaf is used again: a reader
  // that still looks into it finds an allocation whose bounds are wrong.
  const std::uint64_t first = added.address >> leaf_shift;
  const std::uint64_t last = (added.address + std::max<std::uint64_t>(added.reach, 1) - 1) >> leaf_shift;
  for (std::uint64_t index = first; index <= last; ++index) {
    if (leaves_.contains(index)) continue;
    const auto spare = std::ranges::find_if(leaves_, [&](const auto& entry) {
      return entry.second.pages_in_use == 0 && (entry.first < first || entry.first > last);
    });
    if (spare == leaves_.end()) {
      leaves_.emplace(index, Leaf{Backing(leaf_entries * sizeof(Page))});
    } else {
      std::atomic_ref(root_[spare->first]).store(nullptr, std::memory_order_release);
      auto leaf = leaves_.extract(spare);
      leaf.key() = index;
      leaves_.insert(std::move(leaf));
    }
    std::atomic_ref(root_[index])
        .store(reinterpret_cast<Page*>(leaves_[index].pages.data()), std::memory_order_release);
  }

  live_.emplace(added.address, std::move(allocation));
  if (added.kind >= Allocation::Kind::host) {
    is_shared_with_host_ = true;
  } else {
    bytes_in_use_ += added.size;
  }
  if (observer_ != nullptr) observer_->on_allocate(added);
  set_pages(added, &added);
  return added;
}

bool GlobalMemory::release(std::uint64_t address) {
  const std::scoped_lock lock(mutex_);
  auto entry = live_.extract(address);
  if (!entry) return false;
  const Allocation& allocation = *entry.mapped();
  if (observer_ != nullptr) observer_->on_release(allocation);
  set_pages(allocation, nullptr);
  if (allocation.kind < Allocation::Kind::host) bytes_in_use_ -= allocation.size;
  if (recently_freed_.size() == freed_records_kept) recently_freed_.pop_front();
  recently_freed_.push_back(record_of(allocation, true));
  released_.push_back(std::move(entry.mapped()));
  ++releases_;
  free_what_no_reader_holds();
  return true;
}

void GlobalMemory::free_what_no_reader_holds() {
  std::uint64_t oldest = releases_;
  for (const Reader* reader : readers_) oldest = std::min(oldest, reader->since_.load());
  while (released_.size() > releases_ - oldest) released_.pop_front();
}

const Allocation* GlobalMemory::find_owner(std::uint64_t address) const {
  const Allocation* found = find(address);
  if (found == nullptr || !found->shares_pages || address - found->address < found->reach) return found;
  const std::scoped_lock lock(mutex_);
  return overlapping(address, 1);
}

std::byte* GlobalMemory::host_address(std::uint64_t address, std::uint64_t bytes) const {
  const Allocation* allocation = find_owner(address);
  if (allocation == nullptr) return nullptr;
  const std::uint64_t offset = address - allocation->address;
  return offset <= allocation->reach && bytes <= allocation->reach - offset ? allocation->host + offset : nullptr;
}

const Allocation* GlobalMemory::overlapping(std::uint64_t address, std::uint64_t bytes) const {
  const auto above = live_.lower_bound(address + bytes);
  const Allocation* below = above == live_.begin() ? nullptr : std::prev(above)->second.get();
  return below != nullptr && below->address + std::max<std::uint64_t>(below->reach, 1) > address ? below : nullptr;
}

std::uint64_t GlobalMemory::bytes_in_use() const {
  const std::scoped_lock lock(mutex_);
  return bytes_in_use_;
}

std::uint64_t GlobalMemory::claim_addresses(std::uint64_t span) {
  for (;;) {
    if (next_address_ + span > device_memory_end) next_address_ = device_memory_begin;
    // A live allocation can be in the way only if it was placed, or after the addresses have wrapped around.
    const Allocation* obstacle = overlapping(next_address_, span);
    if (obstacle == nullptr) return std::exchange(next_address_, next_address_ + span);
    next_address_ = align_up(obstacle->address + obstacle->reach, page_bytes) + page_bytes;
  }
}

void GlobalMemory::set_pages(const Allocation& allocation, Page owner) {
  const std::uint64_t end = allocation.address + allocation.reach;
  for (std::uint64_t page = allocation.address / page_bytes * page_bytes; page < end; page += page_bytes) {
    const std::uint64_t leaf_index = page >> leaf_shift;
    Leaf& leaf = leaves_[leaf_index];
    const bool may_have_neighbour = owner == nullptr && allocation.shares_pages;
    std::atomic_ref(root_[leaf_index][(page >> page_shift) % leaf_entries])
        .store(may_have_neighbour ? overlapping(page, page_bytes) : owner, std::memory_order_release);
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
    const char* hint = address < page_bytes                                    ? ": a null pointer?"
                       : address < window_bytes                                ? ": a shared, local or 32-bit address?"
                       : address >= device_memory_end && address < address_end ? ": a host pointer?"
                                                                               : "";
    return fmt::format("at address {:#x}, which is in no allocation{}", address, hint);
  }
  const auto offset = static_cast<std::int64_t>(address - nearest->address);
  return describe_offset(offset, bytes, nearest->title, nearest->size) + (nearest->freed ? ", which was freed" : "");
}

std::string describe_offset(std::int64_t offset, std::uint64_t bytes, const std::string& title, std::uint64_t size) {
  const std::string place = fmt::format("at offset {} of {} ({})", offset, title, counted(size, "byte"));
  const auto start = static_cast<std::uint64_t>(offset);
  if (offset < 0) return fmt::format("{}, {} before its start", place, counted(0 - start, "byte"));
  if (start >= size) return fmt::format("{}, {} past its end", place, counted(start - size, "byte"));
  if (bytes > size - start)
    return fmt::format("{}, reaching {} past its end", place, counted(start + bytes - size, "byte"));
  return place;
}

}  // namespace warpemu::emulator
