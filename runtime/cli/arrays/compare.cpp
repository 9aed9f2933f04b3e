#include "runtime/cli/arrays/compare.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "runtime/cli/error.hpp"

namespace warpemu::cli {
namespace {

constexpr std::size_t listed_mismatches = 5;

/// The element's rank among the values of its type, counted from zero.
Value ordinal(Type type, Bits bits) {
  if (!isa::is_float(type)) return value_of(type, bits);
  const Bits sign = Bits{1} << (isa::bits_of(type) - 1);
  return (bits & sign) != 0 ? -static_cast<Value>(bits ^ sign) : static_cast<Value>(bits);
}

std::optional<Mismatch> judge(Type type, Bits actual, Bits expected, const Tolerance& tolerance) {
  if (actual == expected) return std::nullopt;
  const Value got = value_of(type, actual);
  const Value wanted = value_of(type, expected);
  if (got == wanted || (std::isnan(got) && std::isnan(wanted))) {
    return tolerance.is_bitwise ? std::optional(Mismatch{.actual = actual, .expected = expected}) : std::nullopt;
  }
  Mismatch mismatch{.actual = actual, .expected = expected, .distance = std::numeric_limits<Value>::infinity()};
  if (!std::isfinite(got) || !std::isfinite(wanted)) return mismatch;

  mismatch.distance = std::abs(got - wanted);
  mismatch.ulps = std::abs(ordinal(type, actual) - ordinal(type, expected));
  if (mismatch.ulps <= static_cast<Value>(tolerance.ulps)) return std::nullopt;
  if (mismatch.distance <= tolerance.absolute + (tolerance.relative * std::abs(wanted))) return std::nullopt;
  return mismatch;
}

std::string describe(const Mismatch& mismatch, Type type, const Naming& naming) {
  return fmt::format("{} is {}, expected {}{}", label_element(naming.name, naming.first + mismatch.index, naming.shape),
                     format_element(type, mismatch.actual), format_element(type, mismatch.expected),
                     label_distance(mismatch, type));
}

}  // namespace

std::string label_element(std::string_view name, std::uint64_t index, const Shape& shape) {
  const std::string element = fmt::format("{}[{}]", name, index);
  if (shape.size() < 2) return element;
  std::string coordinates;
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    coordinates.insert(0, fmt::format("{}{}", axis == 0 ? "" : ", ", index % shape[axis]));
  }
  return fmt::format("{} (at {})", element, coordinates);
}

std::string label_distance(const Mismatch& mismatch, Type type) {
  if (std::isinf(mismatch.distance) || mismatch.distance == 0) return {};
  const auto steps = static_cast<std::uint64_t>(mismatch.ulps);
  if (!isa::is_float(type)) return fmt::format(": off by {}", steps);
  return fmt::format(": off by {:.3g} ({})", static_cast<double>(mismatch.distance), counted(steps, "ulp"));
}

Mismatches find_mismatches(const Array& actual, const Array& expected, const Tolerance& tolerance) {
  Mismatches found;
  std::vector<std::byte> bytes;
  for_each_chunk(actual, [&](std::uint64_t first, Elements got) {
    bytes.resize(got.bytes().size());
    const Elements wanted(actual.type, bytes);
    expected.read(first, wanted);
    if (std::memcmp(got.bytes().data(), bytes.data(), bytes.size()) == 0) return;
    for (std::size_t i = 0; i < got.size(); ++i) {
      std::optional<Mismatch> mismatch = judge(actual.type, got[i], wanted[i], tolerance);
      if (!mismatch) continue;
      mismatch->index = first + i;
      if (++found.count <= listed_mismatches) found.first.push_back(*mismatch);
      if (found.count == 1 || mismatch->distance > found.worst.distance) found.worst = *mismatch;
    }
  });
  return found;
}

void set_tolerance(Tolerance& tolerance, std::string_view kind, std::string_view text) {
  tolerance.is_bitwise = false;
  if (kind == "ulps") {
    tolerance.ulps = parse_element(Type::u64, text);
    return;
  }
  const auto amount = std::bit_cast<double>(parse_element(Type::f64, text));
  if (!std::isfinite(amount) || amount < 0) refuse("a tolerance is a finite number, 0 or more");
  (kind == "atol" ? tolerance.absolute : tolerance.relative) = amount;
}

std::optional<std::string> describe_mismatch(const Array& actual, const Array& expected, const Tolerance& tolerance,
                                             const Naming& naming) {
  const Mismatches found = find_mismatches(actual, expected, tolerance);
  if (found.count == 0) return std::nullopt;
  std::string report = fmt::format("mismatch in {}: {} of {} {}", naming.name, found.count,
                                   counted(actual.count(), "element"), found.count == 1 ? "differs" : "differ");
  for (const Mismatch& mismatch : found.first) report += "\n  " + describe(mismatch, actual.type, naming);
  if (found.count > found.first.size()) {
    report += fmt::format("\n  and {} more; the worst of all:\n  {}", found.count - found.first.size(),
                          describe(found.worst, actual.type, naming));
  }
  return report;
}

}  // namespace warpemu::cli
