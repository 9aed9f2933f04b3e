#include "runtime/recorder/memory_map.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/status.hpp"
#include "runtime/diff/recording/images.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

using Kind = diff::Region::Kind;

void copy_array(const Memory& array, const std::byte* host, bool to_host, StreamHandle stream) {
  const isa::texture::Image image = diff::packed_layout(array.shape);
  for (unsigned number = 0; number < image.level_count; ++number) {
    const auto& [size, pitch, offset] = image.levels.at(number);
    Copy3D copy{.from = {.type = MemoryType::host, .host = host + offset, .pitch = pitch, .height = size[1]},
                .to = {.type = MemoryType::array, .array = array.levels.at(number)},
                .width_bytes = pitch,
                .height = size[1],
                .depth = size[2]};
    if (to_host) std::swap(copy.from, copy.to);
    REAL(cuMemcpy3DAsync_v2, &copy, stream);
  }
}

}  // namespace

void Memory::read(std::byte* to, StreamHandle stream) const {
  if (kind == Kind::array) return copy_array(*this, to, true, stream);
  if (host == nullptr) return REAL(cuMemcpyAsync, reinterpret_cast<DeviceAddress>(to), address, bytes, stream);
  std::memcpy(to, host, bytes);
}

void Memory::write(const std::byte* from, StreamHandle stream) const {
  if (kind == Kind::array) return copy_array(*this, from, false, stream);
  if (host == nullptr) return REAL(cuMemcpyAsync, address, reinterpret_cast<DeviceAddress>(from), bytes, stream);
  std::memcpy(host, from, bytes);
}

const Memory& MemoryMap::add(Memory memory) {
  if (const Memory* below = holding(memory.address)) remove(below->address);
  remove(memory.address, memory.bytes);
  if (memory.name.empty()) memory.name = fmt::format("allocation{}", ++allocation_count_);
  if (memory.context == ContextHandle::none) memory.context = current_context();
  Memory& added = memory_[memory.address];
  return added = std::move(memory);
}

std::vector<Memory> MemoryMap::remove(DeviceAddress address, std::uint64_t bytes) {
  std::vector<Memory> removed;
  for (auto next = memory_.lower_bound(address); next != memory_.end() && next->first - address < bytes;) {
    removed.push_back(std::move(memory_.extract(next++).mapped()));
  }
  return removed;
}

DeviceAddress MemoryMap::address_of_host(const void* pointer) const {
  if (const Memory* same = holding(reinterpret_cast<DeviceAddress>(pointer));
      same != nullptr && same->host == pointer) {
    return same->address;
  }
  const auto found = std::ranges::find_if(memory_, [&](const auto& entry) { return entry.second.host == pointer; });
  return found != memory_.end() && pointer != nullptr ? found->first : 0;
}

const Memory* MemoryMap::holding(DeviceAddress address) const {
  const auto above = memory_.upper_bound(address);
  if (above == memory_.begin()) return nullptr;
  const Memory& below = std::prev(above)->second;
  return address < below.end() ? &below : nullptr;
}

const Memory* MemoryMap::ending_at(DeviceAddress address) const {
  const Memory* const below = holding(address - 1);
  return below != nullptr && below->end() == address ? below : nullptr;
}

const Memory* MemoryMap::first_in(DeviceAddress address, std::uint64_t bytes) const {
  const auto next = memory_.lower_bound(address);
  return next != memory_.end() && next->first - address < bytes ? &next->second : nullptr;
}

bool MemoryMap::is_stray(std::uint64_t word) const {
  constexpr std::uint64_t near = std::uint64_t{1} << 36;
  if (holding(word) != nullptr || ending_at(word) != nullptr) return false;
  if (word >= near) return first_in(word - near, 2 * near) != nullptr || holding(word - near) != nullptr;
  // Driver 580 keeps what it maps for itself just above 2^33: an H100's heap lay at 0x2'05b0'0000. A small low half
  // is rather one of two numbers.
  return word >> 32 == 2 && static_cast<std::uint32_t>(word) >= 1U << 21;
}

void MemoryMap::add_array(std::uintptr_t handle, const ArrayDescription& description, std::optional<unsigned> levels) {
  const std::uint64_t number = ++array_count_;
  Memory array{.kind = Kind::array,
               .address = number,
               .name = fmt::format("array{}", number),
               .context = current_context(),
               .shape = {description, levels}};
  array_handles_[handle] = {number};
  isa::texture::Image image;
  try {
    image = diff::packed_layout(array.shape);
  } catch (const Refusal&) {
    return;  // A launch that needs it is marked.
  }
  array.bytes = image.bytes();
  array.levels.assign(image.level_count, ArrayHandle{handle});
  for (unsigned level = 0; levels && level < image.level_count; ++level) {
    REAL(cuMipmappedArrayGetLevel, &array.levels[level], MipmapHandle{handle}, level);
    array_handles_[static_cast<std::uintptr_t>(array.levels[level])] = {number, level};
  }
  arrays_[number] = std::move(array);
}

void MemoryMap::remove_array(std::uintptr_t handle) {
  const auto found = array_handles_.find(handle);
  if (found == array_handles_.end() || found->second.level) return;
  const std::uint64_t number = found->second.number;
  arrays_.erase(number);
  std::erase_if(array_handles_, [&](const auto& entry) { return entry.second.number == number; });
  std::erase_if(images_, [&](const auto& entry) { return entry.second.object.memory.address == number; });
}

const Memory* MemoryMap::array(std::uint64_t number) const {
  const auto found = arrays_.find(number);
  return found != arrays_.end() ? &found->second : nullptr;
}

void MemoryMap::add_image(ImageHandle handle, const Resource& resource, const TextureDescription* description,
                          const ResourceView* view) {
  diff::ImageObject object{.handle = handle, .is_pitched = resource.type == ResourceType::pitched};
  if (resource.type == ResourceType::array || resource.type == ResourceType::mipmap) {
    const ArrayPlace place = array_handles_[static_cast<std::uintptr_t>(resource.array)];
    object.memory.address = place.number;
    object.array = array(place.number) != nullptr ? array(place.number)->shape : diff::ArrayShape{};
    object.array->level = place.level;
  } else {
    object.memory = resource.linear;
    if (!object.is_pitched) object.memory.height = object.memory.pitch = 0;
  }
  if (description != nullptr) object.sampling = diff::sampling_of(*description);
  if (view != nullptr) object.view = view->extent;
  images_.insert_or_assign(handle, Image{object, current_context()});
}

void MemoryMap::forget(ContextHandle context) {
  const auto is_of_context = [&](const auto& entry) { return entry.second.context == context; };
  std::erase_if(memory_, is_of_context);
  std::erase_if(arrays_, is_of_context);
  std::erase_if(images_, is_of_context);
}

}  // namespace warpemu::cuda::recorder
