#include "runtime/cuda/table.hpp"

#include <unordered_map>

#include "runtime/cuda/guest/immortal.hpp"

namespace warpemu::cuda::table {
namespace {

struct Entry {
  std::shared_ptr<void> object;
  const void* kind;
  ContextHandle owner;
};

/// Handles look like aligned pointers, and lie where nothing is mapped.
struct Table {
  static constexpr std::uintptr_t stride = 16;

  std::unordered_map<std::uintptr_t, Entry> entries;
  std::uintptr_t last_handle = 0x1d00'0000'0000;
};

}  // namespace

std::uintptr_t insert(std::shared_ptr<void> object, const void* kind, ContextHandle owner) {
  auto& table = immortal<Table>();
  table.last_handle += Table::stride;
  table.entries.emplace(table.last_handle, Entry{std::move(object), kind, owner});
  return table.last_handle;
}

const std::shared_ptr<void>* look_up(std::uintptr_t handle, const void* kind) {
  const auto& entries = immortal<Table>().entries;
  const auto found = entries.find(handle);
  return found != entries.end() && found->second.kind == kind ? &found->second.object : nullptr;
}

void erase(std::uintptr_t handle) { immortal<Table>().entries.erase(handle); }

void erase_all_of(ContextHandle owner) {
  std::erase_if(immortal<Table>().entries, [&](const auto& entry) { return entry.second.owner == owner; });
}

}  // namespace warpemu::cuda::table
