// What the terminal's table and the page both say.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/api/profile/profile.hpp"

namespace warpemu::internal::profile {

/// 0 for a ratio to nothing.
[[nodiscard]] inline double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// `1,234,567`.
[[nodiscard]] std::string grouped(std::uint64_t count);
/// `1 launch`, `1,234 launches`.
[[nodiscard]] std::string many(std::uint64_t count, std::string_view noun);
/// `12.3 us`.
[[nodiscard]] std::string duration(double seconds);
[[nodiscard]] std::string_view title_of(emulator::Limit limit);
/// `h100: 132 multiprocessors at 1980 MHz`.
[[nodiscard]] std::string describe(const isa::DeviceProfile& device);
/// A long one loses its namespaces and template arguments.
[[nodiscard]] std::string short_name(const Kernel& kernel);
/// `saxpy.cu:4`. Compilers give whole paths, of which the current folder is left out.
[[nodiscard]] std::string label_of(const SourcePlace& place);

struct Fact {
  std::string_view label;
  std::string text;
};

// Both leave out what the kernel does not do.
[[nodiscard]] std::vector<Fact> counted_facts(const Kernel& kernel);
[[nodiscard]] std::vector<Fact> estimated_facts(const Kernel& kernel);

}  // namespace warpemu::internal::profile
