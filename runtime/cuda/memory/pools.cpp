#include "runtime/cuda/memory/pools.hpp"

#include <algorithm>
#include <utility>

#include "emulator/memory/address_map.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

/// An H100's pools grow and shrink by this much.
constexpr std::uint64_t chunk_bytes = std::uint64_t{32} << 20;

struct Pools {
  std::map<std::pair<int, AllocationType>, PoolChoice> choices;
  std::map<int, std::shared_ptr<Pool>> of_graphs;
};

}  // namespace

bool Pool::has_room_for(std::size_t bytes) {
  const std::uint64_t needed = multiply_add(1, usage().used, bytes);
  return properties.max_bytes == 0 || (needed - 1) / chunk_bytes <= (properties.max_bytes - 1) / chunk_bytes;
}

void Pool::take(std::size_t bytes) {
  Usage& now = usage();
  now.used += bytes;
  now.reserved = std::max(now.reserved, emulator::align_up(now.used, chunk_bytes));
  now.most_used = std::max(now.most_used, now.used);
  now.most_reserved = std::max(now.most_reserved, now.reserved);
}

void Pool::give_back(std::size_t bytes) { usage().used -= bytes; }

void Pool::trim_to(std::uint64_t bytes) {
  last_usage.reserved = emulator::align_up(std::clamp(bytes, last_usage.used, last_usage.reserved), chunk_bytes);
}

Pool::Usage& Pool::usage() {
  if (std::exchange(synchronizations, driver().synchronizations) != driver().synchronizations)
    trim_to(release_threshold);
  return last_usage;
}

std::shared_ptr<Pool> PoolChoice::current() const {
  return find<Pool>(chosen) != nullptr ? share<Pool>(chosen) : standard;
}

PoolChoice& pools_at(Location location, AllocationType type) {
  require(type == AllocationType::pinned || type == AllocationType::managed);
  PoolChoice& choice = immortal<Pools>().choices[{device_at(location), type}];
  if (!choice.standard) {
    choice.standard =
        std::make_shared<Pool>(Pool{.properties = {.type = type, .location = location}, .is_default = true});
    publish(choice.standard);
  }
  return choice;
}

const std::shared_ptr<Pool>& graph_pool(int device) {
  std::shared_ptr<Pool>& pool = immortal<Pools>().of_graphs[device];
  if (!pool) pool = std::make_shared<Pool>(Pool{.release_threshold = ~std::uint64_t{0}});
  return pool;
}

}  // namespace warpemu::cuda
