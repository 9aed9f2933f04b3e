#include "emulator/scheduler/loaded_objects.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>

#include <link.h>

namespace warpemu::emulator {
namespace {

using Segment = ElfW(Phdr);
using DynamicEntry = ElfW(Dyn);

std::span<const Segment> segments_of(const dl_phdr_info& object) { return {object.dlpi_phdr, object.dlpi_phnum}; }

bool holds_this_code(const dl_phdr_info& object) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(&holds_this_code) - object.dlpi_addr;
  return std::ranges::any_of(segments_of(object), [&](const Segment& segment) {
    return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
  });
}

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers.
bool needs_tbb(const dl_phdr_info& object) {
  const std::span<const Segment> segments = segments_of(object);
  const auto dynamic = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &Segment::p_type);
  if (dynamic == segments.end()) return false;
  const std::span entries(reinterpret_cast<const DynamicEntry*>(object.dlpi_addr + dynamic->p_vaddr),
                          dynamic->p_memsz / sizeof(DynamicEntry));
  const auto table = std::ranges::find(entries, DT_STRTAB, &DynamicEntry::d_tag);
  if (table == entries.end()) return false;
  // The loader relocates this address only where the segment is writable.
  const std::uintptr_t names = table->d_un.d_ptr + (table->d_un.d_ptr < object.dlpi_addr ? object.dlpi_addr : 0);
  return std::ranges::any_of(entries, [&](const DynamicEntry& entry) {
    return entry.d_tag == DT_NEEDED &&
           std::string_view(reinterpret_cast<const char*>(names + entry.d_un.d_val)).starts_with("libtbb.so");
  });
}
// NOLINTEND(performance-no-int-to-ptr)

/// How many objects the process has loaded so far.
std::uint64_t count_loads() {
  std::uint64_t loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = object->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

int is_other_user(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  return needs_tbb(*object) && !holds_this_code(*object) ? 1 : 0;
}

}  // namespace

bool others_use_tbb() {
  static constinit std::mutex mutex;
  static constinit std::uint64_t loads_seen = 0;
  static constinit bool answer = false;
  const std::scoped_lock lock(mutex);
  if (const std::uint64_t loads = count_loads(); !answer && std::exchange(loads_seen, loads) != loads) {
    answer = dl_iterate_phdr(is_other_user, nullptr) != 0;
  }
  return answer;
}

}  // namespace warpemu::emulator
