// Prefetching and advice. Managed memory never moves here, so they are checked, remembered for queries, and no more.
#include <algorithm>
#include <iterator>
#include <ranges>

#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/streams/stream.hpp"

namespace warpemu::cuda {
namespace {

constexpr std::size_t page_bytes = 4096;

Region managed_region(DeviceAddress address, std::size_t bytes) {
  std::optional<Region> region = describe(address);
  require(region && bytes <= region->bytes - (address - region->address));
  require(region->is_managed());
  return std::move(*region);
}

/// The hints for the pages of a range, cut so that they cover no others.
auto hints_for(DeviceAddress address, std::size_t bytes) {
  require(bytes != 0);
  const DeviceAddress start = managed_region(address, bytes).address;
  Region* const own = region_at(start);
  HintMap& hints = own != nullptr ? own->hints : variable_hints()[start];
  hints.try_emplace(0);
  const auto cut_at = [&](std::size_t offset) {
    return hints.try_emplace(offset, std::prev(hints.upper_bound(offset))->second).first;
  };
  const std::size_t offset = address - start;
  return std::ranges::subrange(cut_at(offset / page_bytes * page_bytes),
                               cut_at((offset + bytes + page_bytes - 1) / page_bytes * page_bytes)) |
         std::views::values;
}

/// What holds for every page of a range.
Hints common_hints(DeviceAddress address, std::size_t bytes) {
  const auto pieces = hints_for(address, bytes);
  Hints common = pieces.front();
  for (const Hints& piece : pieces) {
    common.is_read_mostly = common.is_read_mostly && piece.is_read_mostly;
    if (common.preferred != piece.preferred) common.preferred = {};
    if (common.last_prefetch != piece.last_prefetch) common.last_prefetch = {};
    std::erase_if(common.accessed_by, [&](int device) { return !piece.accessed_by.contains(device); });
  }
  return common;
}

Location location_of(int device) {
  return device == host_id ? Location{Location::Type::host, 0} : Location{Location::Type::device, device};
}

Location checked(Location location) {
  return location.type == Location::Type::host_numa ? location : location_of(device_at(location));
}

int device_or_none(Location location) {
  return location.type == Location::Type::none ? no_device : device_at(location);
}

int accessor_at(Location location) {
  require(location.type == Location::Type::device || location.type == Location::Type::host);
  return device_at(valid(location));
}

void apply(Advice advice, Location location, Hints& hints) {
  require(location.type != Location::Type::none);
  switch (advice) {
    case Advice::set_read_mostly: hints.is_read_mostly = true; return;
    case Advice::unset_read_mostly: hints.is_read_mostly = false; return;
    case Advice::set_preferred_location: hints.preferred = checked(valid(location)); return;
    case Advice::unset_preferred_location: hints.preferred = {}; return;
    case Advice::set_accessed_by: hints.accessed_by.insert(accessor_at(location)); return;
    case Advice::unset_accessed_by: hints.accessed_by.erase(accessor_at(location)); return;
  }
  throw Refusal(Status::invalid_value);
}

int value_of(const Hints& hints, RangeAttribute attribute) {
  switch (attribute) {
    case RangeAttribute::read_mostly: return hints.is_read_mostly ? 1 : 0;
    case RangeAttribute::preferred_device: return device_or_none(hints.preferred);
    case RangeAttribute::preferred_location_type: return static_cast<int>(hints.preferred.type);
    case RangeAttribute::preferred_location_id: return hints.preferred.id;
    case RangeAttribute::last_prefetch_device: return device_or_none(hints.last_prefetch);
    case RangeAttribute::last_prefetch_location_type: return static_cast<int>(hints.last_prefetch.type);
    case RangeAttribute::last_prefetch_location_id: return hints.last_prefetch.id;
    default: throw Refusal(Status::invalid_value);
  }
}

}  // namespace

Status cuMemPrefetchAsync_v2(DeviceAddress address, std::size_t bytes, Location location, unsigned flags,
                             StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(flags == 0);
    found.refuse_if_captured();
    for (Hints& hints : hints_for(address, bytes)) hints.last_prefetch = checked(location);
  });
}

Status cuMemPrefetchAsync(DeviceAddress address, std::size_t bytes, int device, StreamHandle stream) noexcept {
  return cuMemPrefetchAsync_v2(address, bytes, location_of(device), 0, stream);
}

Status cuMemAdvise_v2(DeviceAddress address, std::size_t bytes, Advice advice, Location location) noexcept {
  return with_context([&](Context&) {
    for (Hints& hints : hints_for(address, bytes)) apply(advice, location, hints);
  });
}

Status cuMemAdvise(DeviceAddress address, std::size_t bytes, Advice advice, int device) noexcept {
  return with_driver([&] {
    // Unlike its successor, this has an error of its own for an absent device.
    if (advice == Advice::set_preferred_location || advice >= Advice::set_accessed_by)
      std::ignore = device_at(location_of(device));
    check(cuMemAdvise_v2(address, bytes, advice, location_of(device)));
  });
}

Status cuMemRangeGetAttribute(void* value, std::size_t value_bytes, RangeAttribute attribute, DeviceAddress address,
                              std::size_t bytes) noexcept {
  return with_context([&](Context&) {
    require(value_bytes != 0 && value_bytes % sizeof(int) == 0);
    const std::span<int> results = at(static_cast<int*>(value), value_bytes / sizeof(int));
    const Hints hints = common_hints(address, bytes);
    if (attribute == RangeAttribute::accessed_by) {
      std::ranges::fill(results, no_device);
      std::copy_n(hints.accessed_by.begin(), std::min(hints.accessed_by.size(), results.size()), results.begin());
    } else {
      require(results.size() == 1);
      results.front() = value_of(hints, attribute);
    }
  });
}

Status cuMemRangeGetAttributes(void** values, const std::size_t* value_bytes, const RangeAttribute* attributes,
                               std::size_t count, DeviceAddress address, std::size_t bytes) noexcept {
  return with_context([&](Context&) {
    require(count != 0 && values != nullptr && value_bytes != nullptr && attributes != nullptr);
    for (std::size_t i = 0; i < count; ++i)
      check(cuMemRangeGetAttribute(values[i], value_bytes[i], attributes[i], address, bytes));
  });
}

Status cuStreamAttachMemAsync(StreamHandle stream, DeviceAddress address, std::size_t bytes, unsigned flags) noexcept {
  enum : std::uint8_t { globally = 1, to_host = 2, to_stream = 4 };
  return with_stream(stream, [&](Stream& found) {
    found.refuse_if_captured();
    const Region region = managed_region(address, bytes);
    require(address == region.address && (bytes == 0 || bytes == region.bytes));
    require(flags == globally || flags == to_host || (flags == to_stream && !found.is_legacy()));
  });
}

}  // namespace warpemu::cuda
