#include "emulator/memory/texture_table.hpp"

#include <algorithm>
#include <array>

#include "emulator/memory/texture_object.hpp"

namespace warpemu::emulator {
namespace {

constinit std::atomic<std::uint64_t> versions = 0;

struct Copy {
  std::uint64_t handle = 0;
  std::uint64_t version = 0;
  TextureObject object;
};

}  // namespace

TextureTable::TextureTable() : version_(++versions) {}
TextureTable::~TextureTable() = default;

std::uint64_t TextureTable::create(const TextureObject& object) {
  const std::scoped_lock lock(mutex_);
  objects_[last_handle_ + 1] = std::make_unique<TextureObject>(object);
  return ++last_handle_;
}

void TextureTable::place(std::uint64_t handle, const TextureObject& object) {
  const std::scoped_lock lock(mutex_);
  objects_[handle] = std::make_unique<TextureObject>(object);
  last_handle_ = std::max(last_handle_.load(), handle);
}

void TextureTable::destroy(std::uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  objects_.erase(handle);
  version_ = ++versions;
}

const TextureObject* TextureTable::find(std::uint64_t handle) const {
  // Copies spare the cores a shared lock or count at every fetch.
  thread_local std::array<Copy, 8> copies;
  Copy& copy = copies[handle % copies.size()];
  if (copy.handle == handle && copy.version == version_) return &copy.object;
  const std::scoped_lock lock(mutex_);
  const auto found = objects_.find(handle);
  if (found == objects_.end()) return nullptr;
  copy = {handle, version_, *found->second};
  return &copy.object;
}

}  // namespace warpemu::emulator
