// The read-only special registers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "isa/types.hpp"

namespace warpemu::isa {

/// Named as in PTX. An operand's `value` picks the component of a vector (x, y, z, w as 0 to 3), or the number in
/// `%envregN`, `%pmN`, `%pmN_64` and `%reserved_smem_offset_N`.
// clang-format off
enum class Special : std::uint8_t {
  tid, ntid, ctaid, nctaid, laneid, warpid, nwarpid, smid, nsmid, gridid, warp_size,
  lanemask_eq, lanemask_le, lanemask_lt, lanemask_ge, lanemask_gt,
  is_explicit_cluster, clusterid, nclusterid, cluster_ctaid, cluster_nctaid, cluster_ctarank, cluster_nctarank,
  clock, clock_hi, clock64, globaltimer, globaltimer_lo, globaltimer_hi, pm, pm_64, envreg,
  total_smem_size, aggr_smem_size, dynamic_smem_size,
  reserved_smem_offset_begin, reserved_smem_offset_end, reserved_smem_offset_cap, reserved_smem_offset,
  current_graph_exec,
};
// clang-format on

struct SpecialFacts {
  /// With its `%`. A `#` stands for the number, which is below `count`.
  std::string_view name;
  /// Of one component, for a vector.
  Type type;
  unsigned version;       ///< The least `.version`: 78 for 7.8.
  unsigned architecture;  ///< The least `.target`.
  std::string_view help;
  /// Whether it has the components x, y, z and w.
  bool is_vector = false;
  unsigned count = 1;
};

/// In the order of `Special`.
[[nodiscard]] std::span<const SpecialFacts> special_registers();
[[nodiscard]] const SpecialFacts& facts_of(Special special);

struct SpecialName {
  Special special;
  unsigned number = 0;  ///< The 3 of `%envreg3`.
};

/// Looks up a name without its component: `%tid`, `%envreg3`, `WARP_SZ`. `check_instruction` checks version and target.
[[nodiscard]] std::optional<SpecialName> special_named(std::string_view name);

}  // namespace warpemu::isa
