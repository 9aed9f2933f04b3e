#include "emulator/observers/sanitizer/address_span.hpp"

#include <algorithm>
#include <array>

#include "emulator/interpreter/state.hpp"
#include "isa/cpu_level.hpp"

namespace warpemu::emulator {
namespace {

constexpr auto lane_bits = [] {
  std::array<std::uint64_t, warp_size> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

/// Free of branches, so that it is vectorised.
void measure(const AccessEvent& access, const LaneMask& lanes, AddressSpan& span) {
  const std::uint64_t first = access.addresses[first_lane(lanes)];
  const std::uint64_t active = lanes;
  const std::uint64_t stride = access.bytes;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::uint64_t gaps = ~lanes;
  std::uint64_t expected = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane, expected += stride) {
    const std::uint64_t distance =
        (access.addresses[lane] - first) & (0 - std::uint64_t{(active & lane_bits[lane]) != 0});
    lowest = std::min(lowest, static_cast<std::int64_t>(distance));
    highest = std::max(highest, static_cast<std::int64_t>(distance));
    gaps |= distance ^ expected;
  }
  constexpr std::uint64_t farthest = std::uint64_t{1} << 62;
  const std::uint64_t reach = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest);
  span = {first + static_cast<std::uint64_t>(lowest), std::min(reach, farthest) + stride, gaps == 0 || reach == 0};
}

}  // namespace

AddressSpan span_of(const WarpEvent& where, const AccessEvent& access, LaneMask lanes) {
  AddressSpan span;
  isa::call_at<measure>(where.launch.executable->cpu_level, access, lanes, span);
  return span;
}

}  // namespace warpemu::emulator
