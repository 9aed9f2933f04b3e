#include "emulator/launch.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emulator/facts.hpp"
#include "emulator/footprint.hpp"
#include "emulator/model/occupancy.hpp"

namespace warpemu::emulator {
namespace {

using Kind = Misfit::Kind;

constexpr unsigned first_architecture_with_clusters = 90;
constexpr std::uint64_t most_blocks_per_cluster = 16;

std::string show(const isa::Extent& extent) { return fmt::format("{},{},{}", extent[0], extent[1], extent[2]); }

bool lies_within(const isa::Extent& extent, const isa::Extent& most) {
  return std::ranges::equal(extent, most, [](std::uint32_t side, std::uint32_t limit) { return side - 1 < limit; });
}

std::optional<Misfit> find_block_misfit(const isa::Function& kernel, const isa::Extent& block,
                                        const isa::DeviceProfile& device) {
  const auto misfit = [&](const std::string& why) {
    return Misfit{Kind::block, fmt::format("a block of {} {}", show(block), why)};
  };
  const isa::Tuning& tuning = kernel.tuning;
  if (!lies_within(block, device.max_block)) {
    return misfit(
        fmt::format("does not suit the {}, where each side runs from 1 to {}", device.name, show(device.max_block)));
  }
  if (volume(block) > device.max_threads_per_block) {
    return misfit(
        fmt::format("has {} threads, but the {} allows {}", volume(block), device.name, device.max_threads_per_block));
  }
  if (tuning.max_threads && volume(block) > volume(*tuning.max_threads)) {
    return misfit(fmt::format("has {} threads, but the .maxntid of '{}' allows {}", volume(block), kernel.name,
                              volume(*tuning.max_threads)));
  }
  if (tuning.required_threads && block != *tuning.required_threads) {
    return misfit(fmt::format("does not suit '{}', whose .reqntid is {}", kernel.name, show(*tuning.required_threads)));
  }
  return std::nullopt;
}

std::optional<Misfit> find_cluster_misfit(const isa::Function& kernel, const Shape& shape,
                                          const isa::DeviceProfile& device) {
  const isa::Tuning& tuning = kernel.tuning;
  const std::optional<isa::Extent>& cluster = shape.cluster ? shape.cluster : tuning.required_cluster;
  if (!cluster) {
    if (!tuning.explicit_cluster) return std::nullopt;
    return Misfit{Kind::cluster, fmt::format("'{}' has .explicitcluster, so it needs a cluster shape", kernel.name)};
  }
  const auto misfit = [&](const std::string& why) {
    return Misfit{Kind::cluster, fmt::format("a cluster of {} {}", show(*cluster), why)};
  };
  if (device.architecture < first_architecture_with_clusters)
    return misfit(fmt::format("needs a newer device than the {}", device.name));
  if (tuning.required_cluster && *cluster != *tuning.required_cluster) {
    return misfit(
        fmt::format("does not suit '{}', whose .reqnctapercluster is {}", kernel.name, show(*tuning.required_cluster)));
  }
  const auto most = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(most_blocks_per_cluster, tuning.max_cluster_rank.value_or(~0U)));
  if (!lies_within(*cluster, {most, most, most}) || volume(*cluster) > most)
    return misfit(fmt::format("must have 1 to {} blocks", most));
  const auto divides = [](std::uint32_t part, std::uint32_t whole) { return whole % part == 0; };
  if (!tuning.blocks_are_clusters && !std::ranges::equal(*cluster, shape.grid, divides)) {
    return misfit(fmt::format("does not divide the grid of {}", show(shape.grid)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Misfit> find_misfit(const Executable& executable, const Shape& shape, const isa::DeviceProfile& device) {
  if (!lies_within(shape.grid, device.max_grid)) {
    return Misfit{Kind::grid, fmt::format("a grid of {} does not suit the {}, where each side runs from 1 to {}",
                                          show(shape.grid), device.name, show(device.max_grid))};
  }
  if (std::optional<Misfit> misfit = find_block_misfit(executable.kernel(), shape.block, device)) return misfit;
  const std::uint64_t most_shared = device.max_shared_bytes_per_block;
  if (shape.dynamic_shared_bytes > most_shared ||
      static_shared_bytes(executable) + shape.dynamic_shared_bytes > most_shared) {
    return Misfit{
        Kind::shared_memory,
        fmt::format("a block needs {} bytes of static and {} of dynamic shared memory, but the {} has {} in all",
                    static_shared_bytes(executable), shape.dynamic_shared_bytes, device.name, most_shared)};
  }
  if (std::optional<Misfit> misfit = find_cluster_misfit(executable.kernel(), shape, device)) return misfit;
  if (!shape.is_cooperative) return std::nullopt;
  const std::uint64_t room =
      std::uint64_t{blocks_per_multiprocessor(executable, shape, device)} * device.multiprocessors;
  if (volume(shape.grid) <= room) return std::nullopt;
  return Misfit{Kind::too_large_to_cooperate,
                fmt::format("a cooperative grid has {} blocks, but the {} holds {} of them at once", volume(shape.grid),
                            device.name, room)};
}

std::uint32_t static_shared_bytes(const Executable& executable) {
  return executable.program.shared.static_end - executable.program.shared.static_begin;
}

std::uint32_t blocks_per_multiprocessor(const Executable& executable, const Shape& shape,
                                        const isa::DeviceProfile& device) {
  return resident_blocks({.threads = static_cast<std::uint32_t>(volume(shape.block)),
                          .shared_bytes = block_shared_bytes(executable, shape.dynamic_shared_bytes)},
                         device);
}

}  // namespace warpemu::emulator
