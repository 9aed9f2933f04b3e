// Asynchronous copies that have been started and have not landed. A copy lands as late as PTX allows, so that a kernel
// which forgets to wait for it reads old data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulator/fault.hpp"
#include "emulator/lanes.hpp"

namespace warpemu::emulator {

/// The threads that started a copy, and where.
struct Issuer {
  Site site;
  std::uint32_t rank = 0;
  std::uint32_t warp = 0;
  LaneMask lanes = 0;
};

/// One `cp.async` of a warp. Its sources have been read.
struct ThreadCopies {
  Issuer issuer;
  /// How many groups the warp had committed before.
  std::uint64_t group = 0;
  /// Of each lane.
  std::uint32_t bytes = 0;
  /// Offsets into `Block::shared`.
  std::array<std::uint32_t, warp_size> targets{};
  std::array<std::array<std::byte, 16>, warp_size> data{};
};

/// Where the bytes of a bulk copy lie in `Block::shared`.
struct SharedRows {
  std::uint32_t offset = 0;
  std::uint32_t row_bytes = 0;
  std::uint32_t rows = 1;
  std::uint32_t pitch = 0;
  /// The bits of a 128-byte line's number that are xored into the numbers of its 16-byte chunks.
  std::uint32_t swizzle = 0;

  [[nodiscard]] std::uint64_t bytes() const { return std::uint64_t{rows} * row_bytes; }
};

/// How a copy's elements are combined with those that are there. Without a function they replace them.
struct Reduction {
  isa::AtomicFunction function = nullptr;
  std::uint32_t element_bytes = 0;
};

/// A bulk copy from shared to global memory. Its source has not been read.
struct BulkStore {
  /// Bytes that are neighbours in global memory. `start` counts through the rows of the source.
  struct Run {
    std::uint64_t address = 0;
    std::uint32_t start = 0;
    std::uint32_t bytes = 0;
  };

  Issuer issuer;
  /// How many bulk groups the warp had committed before.
  std::uint64_t group = 0;
  SharedRows source;
  std::vector<Run> runs;
  Reduction reduction;
};

/// Groups belong to a whole warp, not to each thread, so copies land in the order in which they were started.
struct WarpTransfers {
  std::vector<ThreadCopies> copies;
  std::uint64_t copies_started = 0;
  std::uint64_t groups = 0;
  std::vector<BulkStore> stores;
  std::uint64_t bulk_groups = 0;
};

/// What is on its way to one of a block's mbarriers: data, which counts as bytes, or `cp.async.mbarrier.arrive`.
struct Delivery {
  Issuer issuer;
  /// The mbarrier's offset into `Block::shared`.
  std::uint32_t barrier = 0;
  SharedRows target;
  std::vector<std::byte> data;
  Reduction reduction;
  /// The issuers arrive, after this many of their warp's `copies_started` have landed.
  bool arrives = false;
  std::uint64_t awaited_copies = 0;
};

struct BlockTransfers {
  std::vector<Delivery> deliveries;
  /// What they take on the host.
  std::size_t bytes = 0;
};

}  // namespace warpemu::emulator
