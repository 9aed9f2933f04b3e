// The memory that a program has, and its textures and surfaces.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/diff/recording/recording.hpp"

namespace warpemu::cuda::recorder {

/// An allocation, a variable or an array.
struct Memory {
  diff::Region::Kind kind = diff::Region::Kind::allocation;
  DeviceAddress address = 0;
  std::uint64_t bytes = 0;
  std::string name;
  ContextHandle context = ContextHandle::none;
  /// Where the host has it, if it is the host's own.
  std::byte* host = nullptr;
  bool is_managed = false;
  /// By `cuMemMap`, so that a kernel may run on into the mappings beside it.
  bool is_mapped = false;
  /// Only for an array: its shape, and each of its levels.
  diff::ArrayShape shape;
  std::vector<ArrayHandle> levels;

  [[nodiscard]] DeviceAddress end() const { return address + bytes; }
  [[nodiscard]] bool is_shared_with_host() const { return host != nullptr || is_managed; }

  /// Queue a copy, which is done when the stream is. The host's own memory is copied at once.
  void read(std::byte* to, StreamHandle stream) const;
  void write(const std::byte* from, StreamHandle stream) const;
};

class MemoryMap {
 public:
  struct Image {
    diff::ImageObject object;
    ContextHandle context;
  };

  /// In the current context, and in place of all that it overlaps. Without a name, it gets a numbered one.
  const Memory& add(Memory memory);
  /// Takes out all that starts in a range.
  std::vector<Memory> remove(DeviceAddress address, std::uint64_t bytes = 1);
  /// Zero if no memory starts there.
  [[nodiscard]] DeviceAddress address_of_host(const void* pointer) const;

  [[nodiscard]] const Memory* holding(DeviceAddress address) const;
  [[nodiscard]] const Memory* ending_at(DeviceAddress address) const;
  /// The first that starts in a range.
  [[nodiscard]] const Memory* first_in(DeviceAddress address, std::uint64_t bytes) const;
  /// Whether a word lies among the allocations or the driver's own memory, as a pointer would, but in no allocation.
  [[nodiscard]] bool is_stray(std::uint64_t word) const;

  /// `handle` is that of an array, or with `levels` that of a mipmap.
  void add_array(std::uintptr_t handle, const ArrayDescription& description, std::optional<unsigned> levels);
  void remove_array(std::uintptr_t handle);
  [[nodiscard]] const Memory* array(std::uint64_t number) const;

  void add_image(ImageHandle handle, const Resource& resource, const TextureDescription* description,
                 const ResourceView* view);
  void remove_image(ImageHandle handle) { images_.erase(handle); }
  [[nodiscard]] const std::map<ImageHandle, Image>& images() const { return images_; }

  void forget(ContextHandle context);

 private:
  struct ArrayPlace {
    std::uint64_t number;
    std::optional<unsigned> level;
  };

  std::map<DeviceAddress, Memory> memory_;
  std::map<std::uint64_t, Memory> arrays_;
  std::map<std::uintptr_t, ArrayPlace> array_handles_;
  std::map<ImageHandle, Image> images_;
  std::uint64_t allocation_count_ = 0;
  std::uint64_t array_count_ = 0;
};

}  // namespace warpemu::cuda::recorder
