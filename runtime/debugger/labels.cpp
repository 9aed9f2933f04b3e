#include "runtime/debugger/labels.hpp"

#include <bit>
#include <optional>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "emulator/lanes.hpp"
#include "emulator/memory/address_map.hpp"
#include "runtime/cli/arrays/element.hpp"

namespace warpemu::debugger {
namespace {

using emulator::lane_bit;
using isa::Type;

/// Shorter runs read better in full.
constexpr std::size_t shortest_run = 5;

std::vector<unsigned> lanes_of(LaneMask mask) {
  std::vector<unsigned> lanes;
  for (const unsigned lane : emulator::EachLane(mask)) lanes.push_back(lane);
  return lanes;
}

/// How many items from `first` on follow each other at one distance. `distance(i)` is from item `i - 1`, if they have
/// one.
std::size_t run_length(std::size_t first, std::size_t count, const auto& distance) {
  std::size_t end = first + 1;
  while (end < count && distance(end) && distance(end) == distance(first + 1)) ++end;
  return end - first;
}

/// Empty unless the second value is the first again, or is an integer that it can be said to lie beyond.
std::optional<cli::Value> distance_between(const Register& reg, unsigned first, unsigned second) {
  const auto state = [&](unsigned lane) {
    return std::tuple((reg.written & lane_bit(lane)) != 0, reg.values[lane], reg.upper[lane]);
  };
  if (state(first) == state(second)) return 0;
  const bool is_integer = !isa::is_float(reg.type) && reg.type != Type::b128;
  if (!is_integer || !std::get<0>(state(first)) || !std::get<0>(state(second))) return std::nullopt;
  return cli::value_of(reg.type, reg.values[second]) - cli::value_of(reg.type, reg.values[first]);
}

}  // namespace

std::string list_lanes(LaneMask mask) {
  const std::vector<unsigned> lanes = lanes_of(mask);
  const auto distance = [&](std::size_t i) { return lanes[i] - lanes[i - 1]; };
  std::string text;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    text += fmt::format("{}{}", i == 0 ? "" : ",", lanes[i]);
    const std::size_t length = run_length(i, lanes.size(), distance);
    if (length > 1 && distance(i + 1) == 1) {
      text += fmt::format("-{}", lanes[i += length - 1]);
    } else if (length >= shortest_run) {
      text += fmt::format(",{},..,{}", lanes[i + 1], lanes[i + length - 1]);
      i += length - 1;
    }
  }
  return text;
}

std::string label_lanes(LaneMask lanes) {
  if (lanes == 0) return "no lanes";
  return (std::has_single_bit(lanes) ? "lane " : "lanes ") + list_lanes(lanes);
}

std::string draw_lanes(LaneMask lanes, LaneMask passing) {
  std::string picture(warp_size, '.');
  for (const unsigned lane : emulator::EachLane(lanes)) picture[lane] = (passing & lane_bit(lane)) != 0 ? '#' : '-';
  return picture;
}

std::string label_warp(const WarpId& warp) {
  return fmt::format("grid {}, block {}, warp {}", warp.grid, label_point(warp.block), warp.warp);
}

bool looks_like_pointer(const Register& reg, unsigned lane) {
  const bool is_doubleword = reg.type == Type::u64 || reg.type == Type::s64 || reg.type == Type::b64;
  return is_doubleword && reg.values[lane] >= emulator::windows_begin && reg.values[lane] < emulator::device_memory_end;
}

std::string label_value(const Register& reg, unsigned lane) {
  if ((reg.written & lane_bit(lane)) == 0) return "-";
  const std::uint64_t bits = reg.values[lane];
  if (reg.type == Type::b128) return fmt::format("0x{:016x}{:016x}", reg.upper[lane], bits);
  if (reg.type == Type::f16x2 || reg.type == Type::bf16x2) {
    const Type half = reg.type == Type::f16x2 ? Type::f16 : Type::bf16;
    return fmt::format("({},{})", cli::format_element(half, bits & 0xffff), cli::format_element(half, bits >> 16));
  }
  const Type type = reg.type == Type::tf32 ? Type::f32 : reg.type;
  if (cli::find_element_type(isa::name_of(type))) return cli::format_element(type, bits);
  return fmt::format("0x{:0{}x}", bits, 2 * isa::bytes_of(type));
}

std::string summarise(const Register& reg, LaneMask mask,
                      const std::function<std::string(const Register&, unsigned)>& label) {
  const std::vector<unsigned> lanes = lanes_of(mask);
  const auto distance = [&](std::size_t i) { return distance_between(reg, lanes[i - 1], lanes[i]); };
  std::string text;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    text += (i == 0 ? "" : " ") + label(reg, lanes[i]);
    const std::size_t length = run_length(i, lanes.size(), distance);
    const bool repeats = length > 1 && distance(i + 1) == 0;
    if (repeats && length == lanes.size()) break;
    if (length < shortest_run) continue;
    text += repeats ? fmt::format(" x{}", length)
                    : fmt::format(" {} .. {}", label(reg, lanes[i + 1]), label(reg, lanes[i + length - 1]));
    i += length - 1;
  }
  return text;
}

}  // namespace warpemu::debugger
