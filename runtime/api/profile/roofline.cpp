// Operations a second against operations a byte, under what the device's units and memory allow.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <vector>

#include <fmt/core.h>

#include "emulator/observers/profiler/requests.hpp"
#include "isa/hardware.hpp"
#include "runtime/api/profile/page.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

using emulator::Limit;

// The edges of the plot, in the picture's units.
constexpr double left = 64;
constexpr double right = 590;
constexpr double top = 12;
constexpr double bottom = 332;

struct Point {
  std::size_t number;
  const Kernel* kernel;
  double intensity;
  double speed;
  bool is_integer;
};

/// Whole powers of ten, spread between two places in the picture.
struct Axis {
  int low;
  int high;
  double start;
  double end;

  void include(double value) {
    low = std::min(low, static_cast<int>(std::floor(std::log10(value) - 0.15)));
    high = std::max(high, static_cast<int>(std::ceil(std::log10(value) + 0.15)));
  }
  [[nodiscard]] double at(double value) const {
    return start + (end - start) * (std::log10(value) - low) / (high - low);
  }
};

/// `66.9 T`.
std::string with_prefix(double value) {
  for (const std::string_view prefix : {"", "k", "M", "G", "T"}) {
    if (value < 999.5) return fmt::format("{:.3g} {}", value, prefix);
    value /= 1000;
  }
  return fmt::format("{:.3g} P", value);
}

std::vector<Point> points_of(const Profile& profile) {
  std::vector<Point> points;
  for (std::size_t number = 1; const Kernel& kernel : profile.kernels) {
    const bool is_integer = kernel.least.flops == 0;
    const double operations = is_integer ? kernel.least.integer_operations : kernel.least.flops;
    const auto bytes = static_cast<double>(kernel.counts.traffic.memory_sectors * emulator::sector_bytes);
    if (operations != 0 && bytes != 0)
      points.push_back({number, &kernel, operations / bytes, operations / kernel.least.seconds, is_integer});
    ++number;
  }
  return points;
}

/// The f32 roof is always there, and each other one if a kernel uses the unit.
std::vector<Limit> roofs_for(const std::vector<Point>& points) {
  std::vector<Limit> roofs{Limit::f32};
  for (const Limit unit : {Limit::tensor, Limit::f64}) {
    const auto uses = [&](const Point& point) { return point.kernel->least.seconds_for(unit) != 0; };
    if (std::ranges::any_of(points, uses)) roofs.push_back(unit);
  }
  if (std::ranges::any_of(points, &Point::is_integer)) roofs.push_back(Limit::integer);
  return roofs;
}

std::string grid_of(const Axis& x, const Axis& y) {
  std::string svg;
  for (int power = x.low; power <= x.high; ++power) {
    const double value = std::pow(10.0, power);
    svg += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4:g}</text>)"
        "\n",
        x.at(value), top, bottom, bottom + 16, value);
  }
  for (int power = y.low; power <= y.high; ++power) {
    const double value = std::pow(10.0, power);
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)"
        "\n",
        left, y.at(value), right, left - 6, with_prefix(value));
  }
  return svg +
         fmt::format(
             R"(<text x="{}" y="{}" text-anchor="middle">operations a byte of memory traffic</text>)"
             R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">operations a second</text>)svg"
             "\n",
             (left + right) / 2, bottom + 36, (top + bottom) / 2);
}

std::string draw_roofs(std::vector<Limit> roofs, const isa::DeviceProfile& device, const Axis& x, const Axis& y) {
  const double bandwidth = device.hardware->memory.bytes_per_second();
  const double foot = std::max(std::pow(10.0, x.low), std::pow(10.0, y.low) / bandwidth);
  std::ranges::sort(roofs, {}, [&](Limit unit) { return -emulator::peak_operations(unit, device); });
  std::string svg;
  double label_y = 0;
  for (const Limit unit : roofs) {
    const double peak = emulator::peak_operations(unit, device);
    label_y = std::max(y.at(peak) + 4, label_y + 13);
    svg += fmt::format(
        R"(<path class="roof" d="M{:.1f} {:.1f}L{:.1f} {:.1f}H{}"/><text x="{}" y="{:.1f}">{}: {}op/s</text>)"
        "\n",
        x.at(foot), y.at(foot * bandwidth), x.at(peak / bandwidth), y.at(peak), right, right + 6, label_y,
        emulator::limit_names[static_cast<std::size_t>(unit)], with_prefix(peak));
  }
  const double slope = std::atan2(y.at(10) - y.at(1), x.at(10) - x.at(1)) * 180 / std::numbers::pi;
  return svg +
         fmt::format(
             R"svg(<text transform="translate({:.1f} {:.1f}) rotate({:.1f})" x="14" y="-13">memory: {}B/s</text>)svg"
             "\n",
             x.at(foot), y.at(foot * bandwidth), slope, with_prefix(bandwidth));
}

}  // namespace

std::string roofline_of(const Profile& profile) {
  const std::vector<Point> points = points_of(profile);
  const std::vector<Limit> roofs = roofs_for(points);
  const double bandwidth = profile.device.hardware->memory.bytes_per_second();
  Axis x{-2, 2, left, right};
  Axis y{11, 12, bottom, top};
  for (const Limit unit : roofs) {
    y.include(emulator::peak_operations(unit, profile.device));
    x.include(emulator::peak_operations(unit, profile.device) / bandwidth);
  }
  for (const Point& point : points) {
    x.include(point.intensity);
    y.include(point.speed);
  }
  std::string svg = R"(<svg viewBox="0 0 736 376" role="img" aria-label="Roofline">)" + grid_of(x, y) +
                    draw_roofs(roofs, profile.device, x, y);
  // The first kernels come out on top.
  for (const auto& point : std::views::reverse(points)) {
    svg += fmt::format(
        R"(<a href="#k{0}"><circle class="point{1}" cx="{2:.1f}" cy="{3:.1f}" r="9"><title>{4}: {5:.3g} a byte, {6}op/s at best)"
        R"(</title></circle><text x="{2:.1f}" y="{3:.1f}" dy="4" text-anchor="middle">{0}</text></a>)"
        "\n",
        point.number, point.is_integer ? " integer" : "", x.at(point.intensity), y.at(point.speed),
        escaped(short_name(*point.kernel)), point.intensity, with_prefix(point.speed));
  }
  return svg +
         "</svg>\n<p class=\"note\">Each kernel lies at the speed that its least time gives, so one below the roof is "
         "held back by "
         "something else. Filled points count floating-point operations, and hollow ones the integer operations of a "
         "kernel "
         "without any. A kernel that computes nothing, or touches no global memory, has no point.\n";
}

}  // namespace warpemu::internal::profile
