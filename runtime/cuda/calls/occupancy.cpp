// The calls that say how many blocks fit.
#include "emulator/model/occupancy.hpp"

#include <algorithm>

#include "emulator/facts.hpp"
#include "emulator/launch.hpp"
#include "isa/hardware.hpp"
#include "runtime/cuda/code/kernel_launch.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

using Count = std::uint32_t (*)(const emulator::BlockNeeds&, const isa::DeviceProfile&);

int resident_blocks(const Function& function, std::uint64_t threads, std::size_t shared_bytes,
                    Count count = emulator::promised_blocks) {
  const isa::DeviceProfile& device = driver().profile();
  // As in NVIDIA's driver, the kernel's own limit on threads does not count.
  const auto most_shared_bytes =
      static_cast<std::size_t>(function.attribute(FunctionAttribute::max_dynamic_shared_bytes));
  if (threads > device.max_threads_per_block || shared_bytes > most_shared_bytes) return 0;
  emulator::BlockNeeds needs =
      needs_of(function.executable(), static_cast<std::uint32_t>(threads), shared_bytes, device);
  if (const int percent = function.attribute(FunctionAttribute::preferred_shared_carveout); percent >= 0)
    needs.carve_out_percent = percent;
  return static_cast<int>(count(needs, device));
}

}  // namespace

Status cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, FunctionHandle function, int threads,
                                                            std::size_t shared_bytes, unsigned flags) noexcept {
  return with_context([&](Context&) {
    const Function& found = function_of(function);
    require(threads > 0 && flags <= 1);
    at(blocks) = resident_blocks(found, threads, shared_bytes);
  });
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, FunctionHandle function, int threads,
                                                   std::size_t shared_bytes) noexcept {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

Status cuOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, FunctionHandle function,
                                                 SharedBytesOfBlock shared_bytes_of, std::size_t shared_bytes,
                                                 int most_threads, unsigned flags) noexcept {
  return with_context([&](Context&) {
    const Function& found = function_of(function);
    require(blocks != nullptr && threads != nullptr && most_threads >= 0 && flags <= 1);
    const int allowed = found.attribute(FunctionAttribute::max_threads_per_block);
    const auto blocks_of = [&](std::uint32_t size) {
      const std::size_t bytes = shared_bytes_of != nullptr ? shared_bytes_of(static_cast<int>(size)) : shared_bytes;
      return resident_blocks(found, size, bytes, emulator::resident_blocks);
    };
    const std::uint32_t size =
        emulator::best_block_size(most_threads != 0 ? std::min(most_threads, allowed) : allowed, blocks_of);
    *threads = static_cast<int>(size);
    *blocks = size != 0 ? blocks_of(size) * static_cast<int>(driver().profile().multiprocessors) : 0;
  });
}

Status cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, FunctionHandle function,
                                        SharedBytesOfBlock shared_bytes_of, std::size_t shared_bytes,
                                        int most_threads) noexcept {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(blocks, threads, function, shared_bytes_of, shared_bytes,
                                                   most_threads, 0);
}

Status cuOccupancyAvailableDynamicSMemPerBlock(std::size_t* shared_bytes, FunctionHandle function, int blocks,
                                               int threads) noexcept {
  return with_context([&](Context&) {
    const Function& found = function_of(function);
    require(blocks > 0 && threads > 0 && resident_blocks(found, threads, 0) >= blocks);
    // NVIDIA's driver forgets each block's reserved part here, so that the answer can be too large. This does the same.
    const isa::DeviceProfile& device = driver().profile();
    const unsigned granule = device.hardware->granules.shared_bytes;
    const auto share = static_cast<int>(device.shared_bytes_per_multiprocessor / blocks / granule * granule);
    at(shared_bytes) = std::clamp(share - found.attribute(FunctionAttribute::shared_bytes), 0,
                                  found.attribute(FunctionAttribute::max_dynamic_shared_bytes));
  });
}

Status cuOccupancyMaxPotentialClusterSize(int* blocks, FunctionHandle function, const LaunchConfig* config) noexcept {
  return with_context([&](Context&) {
    const Function& found = function_of(function);
    const isa::Tuning& tuning = found.executable().kernel().tuning;
    const std::uint32_t allowed = found.attribute(FunctionAttribute::allows_large_clusters) != 0 ? 16 : 8;
    const bool fits = driver().profile().architecture >= 90 &&
                      resident_blocks(found, emulator::volume(at(config).block), config->shared_bytes) != 0;
    const std::uint64_t largest = tuning.required_cluster
                                      ? emulator::volume(*tuning.required_cluster)
                                      : std::min(allowed, tuning.max_cluster_rank.value_or(allowed));
    at(blocks) = fits ? static_cast<int>(largest) : 0;
  });
}

Status cuOccupancyMaxActiveClusters(int* clusters, FunctionHandle function, const LaunchConfig* config) noexcept {
  return with_context([&](Context&) {
    const Function& found = function_of(function);
    const emulator::Shape shape = LaunchGeometry(found, at(config)).shape();
    const std::uint64_t size = emulator::volume(
        shape.cluster.value_or(found.executable().kernel().tuning.required_cluster.value_or(isa::Extent{})));
    require(size != 0, Status::invalid_cluster_size);
    const int blocks = resident_blocks(found, emulator::volume(shape.block), shape.dynamic_shared_bytes);
    at(clusters) = blocks * static_cast<int>(driver().profile().multiprocessors / size);
  });
}

}  // namespace warpemu::cuda
