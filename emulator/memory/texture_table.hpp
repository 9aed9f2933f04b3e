// Texture and surface objects, by their handles.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace warpemu::emulator {

struct TextureObject;

/// Any thread may create and destroy objects while kernels look them up. No handle is used twice.
class TextureTable {
 public:
  TextureTable();
  TextureTable(const TextureTable&) = delete;
  TextureTable& operator=(const TextureTable&) = delete;
  ~TextureTable();

  /// The handle is never zero, and lies below every device address.
  [[nodiscard]] std::uint64_t create(const TextureObject& object);
  /// Under a handle that was recorded elsewhere, and that nothing here has had.
  void place(std::uint64_t handle, const TextureObject& object);
  void destroy(std::uint64_t handle);

  /// A copy that lasts until the calling thread's next look-up, or null.
  [[nodiscard]] const TextureObject* find(std::uint64_t handle) const;
  /// Whether the handle stands for an object, or once did.
  [[nodiscard]] bool has_given(std::uint64_t handle) const { return handle != 0 && handle <= last_handle_; }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::unique_ptr<const TextureObject>> objects_;
  std::atomic<std::uint64_t> last_handle_ = 0;
  /// Changes with each destruction, and differs between tables, so that threads know when their copies are stale.
  std::atomic<std::uint64_t> version_;
};

}  // namespace warpemu::emulator
