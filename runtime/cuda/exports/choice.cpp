// The recorder has this file too, with entry points of its own.
#include "runtime/cuda/exports/entry_points.hpp"

namespace warpemu::cuda {
namespace {

/// `cuMemcpyHtoD` for `cuMemcpyHtoD_v2_ptds`.
std::string_view base_of(std::string_view name) { return name.substr(0, name.find('_')); }

}  // namespace

Choice choose_entry_point(std::string_view name, int version, std::uint64_t flags) {
  Choice choice;
  const EntryPoint*& best = choice.entry;
  for (const EntryPoint& entry : entry_points()) {
    if (!entry.name.starts_with(name) || base_of(entry.name) != name) continue;
    choice.is_known = true;
    if (entry.since != 0 && entry.since <= version && (best == nullptr || entry.since > best->since)) best = &entry;
  }
  // A call's variant follows it in the list.
  if (best != nullptr && flags == per_thread_default && best != &entry_points().back() && best[1].since == 0) ++best;
  return choice;
}

}  // namespace warpemu::cuda
