#include "runtime/cli/arrays/fills.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "runtime/cli/error.hpp"

namespace warpemu::cli {
namespace {

std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

std::uint64_t fnv1a(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

/// Drops what a `pred` cannot hold; storing an element does the same for other types.
Bits wrap(Type type, std::uint64_t value) { return type == Type::pred ? value & 1 : value; }

double parse_finite(std::string_view text) {
  const auto value = std::bit_cast<double>(parse_element(Type::f64, text));
  if (!std::isfinite(value)) refuse("{} is not a finite number", quote(text));
  return value;
}

/// A multiple of 2^-precision in [0, 1), which the type holds exactly.
auto unit_interval(Type type, RandomStream stream) {
  const int precision = precision_of(type);
  return [stream, precision, scale = std::ldexp(1.0, -precision)](std::uint64_t index) {
    return static_cast<double>(stream[index] >> (64 - precision)) * scale;
  };
}

void require_order(Value low, Value high) {
  if (low > high) refuse("random takes the lowest value first, as in random:-1,1");
}

}  // namespace

Array listed_array(Type type, const Shape& shape, std::span<const std::string> values) {
  std::vector<Bits> elements;
  elements.reserve(values.size());
  for (const std::string& value : values) elements.push_back(parse_element(type, value));
  const std::uint64_t stride = elements.size() == 1 ? 0 : 1;
  return generated_array(type, shape,
                         [elements = std::move(elements), stride](std::uint64_t i) { return elements[i * stride]; });
}

Array iota_array(Type type, const Shape& shape, std::string_view start, std::string_view step) {
  if (isa::is_float(type)) {
    return generated_array(type, shape, [type, first = parse_finite(start), by = parse_finite(step)](std::uint64_t i) {
      return round_to_float(type, first + (by * static_cast<double>(i)));
    });
  }
  return generated_array(
      type, shape, [type, first = parse_element(type, start), by = parse_element(Type::b64, step)](std::uint64_t i) {
        return wrap(type, first + (by * i));
      });
}

RandomStream::RandomStream(std::uint64_t seed, std::string_view name) : key_(mix(seed ^ fnv1a(name))) {}

std::uint64_t RandomStream::operator[](std::uint64_t index) const {
  return mix(key_ + ((index + 1) * 0x9e3779b97f4a7c15));
}

Array random_array(Type type, const Shape& shape, RandomStream stream) {
  if (isa::is_float(type)) return random_array(type, shape, stream, "0", "1");
  return generated_array(type, shape, [type, stream](std::uint64_t i) { return wrap(type, stream[i]); });
}

Array random_array(Type type, const Shape& shape, RandomStream stream, std::string_view low, std::string_view high) {
  // Parsing in the array's own type refuses bounds that it cannot hold.
  const Bits least = parse_element(type, low);
  const Value from = value_of(type, least);
  const Value to = value_of(type, parse_element(type, high));
  require_order(from, to);
  if (isa::is_float(type)) {
    const double first = parse_finite(low);
    const double span = parse_finite(high) - first;
    if (!std::isfinite(span)) refuse("the range from {} to {} is too wide for random", low, high);
    return generated_array(type, shape, [type, first, span, unit = unit_interval(type, stream)](std::uint64_t i) {
      return round_to_float(type, first + (span * unit(i)));
    });
  }
  const __uint128_t choices = static_cast<__uint128_t>(static_cast<std::uint64_t>(to - from)) + 1;
  return generated_array(type, shape, [least, choices, stream](std::uint64_t i) {
    return least + static_cast<std::uint64_t>((stream[i] * choices) >> 64);
  });
}

}  // namespace warpemu::cli
