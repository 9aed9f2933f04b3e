// What a recording holds. docs/recordings.md says how it is stored.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cuda/api/arrays.hpp"

namespace warpemu::diff {

using Bytes = std::vector<std::byte>;

/// Stands for some bytes in a file. Equal bytes have one number.
enum class Content : std::uint32_t {};

/// Where a recording comes from.
struct Provenance {
  std::string card;
  std::string driver;
  /// The profile that stands in for the card.
  std::string device;
  /// False only for an emulator that was told not to fuse.
  bool fmad = true;
};

/// One PTX text. A module is several, linked.
struct Unit {
  std::string name;
  Content text{};
};

/// Memory that a launch can reach.
struct Region {
  enum class Kind : std::uint8_t {
    allocation,
    /// A `.global` or `.const` variable of the launch's own module.
    variable,
    /// The host's memory, or another module's variable: it has no granule around it.
    foreign,
    /// Texels without padding. The address only tells it from other arrays.
    array,
  };

  Kind kind = Kind::allocation;
  std::string name;
  std::uint64_t address = 0;
  Content before{};
  /// None after a fault.
  std::optional<Content> after;
  /// The launch may as well leave other bytes than `after`.
  bool varies = false;
  /// Only a pointer to the start of the next allocation leads here, so other work may be what changed it.
  bool bystander = false;
};

/// The array behind a texture or a surface.
struct ArrayShape {
  cuda::ArrayDescription description{};
  /// Only for a mipmap.
  std::optional<unsigned> levels;
  /// Only for one level that is used as an array.
  std::optional<unsigned> level;
};

/// A texture or a surface object, as CUDA describes it.
struct ImageObject {
  /// A `cuda::TextureDescription` up to its reserved part. Its floats may hold integers, so they are kept as bits.
  using Sampling = std::array<std::uint32_t, 14>;

  std::uint64_t handle = 0;
  /// For an array, only the address counts: that of its region.
  cuda::LinearResource memory{};
  bool is_pitched = false;
  std::optional<ArrayShape> array;
  /// None for a surface.
  std::optional<Sampling> sampling;
  std::optional<cuda::ViewExtent> view;
};

struct RecordedLaunch {
  std::string kernel;
  /// Why it cannot be replayed; empty as a rule. All below is then missing, unless the launch faulted.
  std::string reason;
  std::vector<Unit> units;
  cuda::Dimensions grid{};
  cuda::Dimensions block{};
  std::optional<cuda::Dimensions> cluster;
  std::uint32_t shared_bytes = 0;
  bool cooperative = false;
  /// The context's limits, where they bear on the kernel.
  std::optional<std::uint64_t> pending_launches;
  std::optional<std::uint64_t> sync_depth;
  std::optional<std::uint64_t> heap_bytes;
  /// Packed at the offsets of the kernel's parameters.
  std::optional<Content> arguments;
  std::vector<Region> regions;
  std::vector<ImageObject> images;
  /// What it printed, if that is known and did not vary.
  std::optional<Content> output;
};

/// What a launch file left behind.
struct JobResults {
  struct Buffer {
    std::string name;
    std::uint64_t address = 0;
    Content bytes{};
  };

  std::vector<Buffer> buffers;
  Content output{};
  std::string fault;
};

/// Calls `visit` with each `Content` that a launch refers to.
template <class Launch, class Visit>
void for_each_content(Launch& launch, const Visit& visit) {
  for (auto& unit : launch.units) visit(unit.text);
  if (launch.arguments) visit(*launch.arguments);
  for (auto& region : launch.regions) {
    visit(region.before);
    if (region.after) visit(*region.after);
  }
  if (launch.output) visit(*launch.output);
}

}  // namespace warpemu::diff
