#include "emulator/jit/emission/footprint.hpp"

#include <algorithm>
#include <set>

#include "emulator/jit/interface.hpp"

namespace warpemu::emulator::jit {
namespace {

/// The wide move may be this many times the size of what the lanes want.
constexpr std::uint64_t most_waste = 4;
/// A gather's offsets are words.
constexpr std::uint64_t widest_gather = 1 << 30;

}  // namespace

std::optional<Footprint> footprint_of(const ir::Op& op, const Shape& address, const Geometry& geometry,
                                      isa::CpuLevel cpu) {
  if (address.is_varying()) return std::nullopt;
  const std::int64_t bytes = bytes_of_access(op);
  const auto [lowest, highest] = std::ranges::minmax(address.pattern);
  Footprint footprint{lowest, static_cast<std::uint64_t>(highest - lowest)};
  bool is_even = address.pattern[1] >= 0;
  for (unsigned lane = 0; lane < geometry.row_lanes; ++lane) {
    if (address.pattern[lane] % bytes != 0) return std::nullopt;
    is_even &= address.pattern[lane] == lane * address.pattern[1];
    footprint.slots.push_back(static_cast<std::uint64_t>((address.pattern[lane] - lowest) / bytes));
  }
  if (is_even) footprint.stride = address.pattern[1];
  if (footprint.stride == 0 || footprint.stride == bytes) return footprint;

  const bool has_masked_moves =
      cpu == isa::CpuLevel::avx512 || (cpu == isa::CpuLevel::avx2 && isa::bytes_of(op.type) >= 4);
  const bool collides = op.code == ir::Code::store &&
                        std::set(footprint.slots.begin(), footprint.slots.end()).size() != geometry.row_lanes;
  const std::uint64_t elements = (footprint.reach + bytes) / isa::bytes_of(op.type);
  if (has_masked_moves && !collides && elements <= most_waste * geometry.row_lanes) return footprint;

  footprint.is_sparse = true;
  const bool has_gathers = cpu == isa::CpuLevel::avx512 && isa::bytes_of(op.type) >= 4;
  return has_gathers && is_even && footprint.reach <= widest_gather ? std::optional(footprint) : std::nullopt;
}

}  // namespace warpemu::emulator::jit
