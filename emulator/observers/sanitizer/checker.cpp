#include "emulator/observers/sanitizer/checker.hpp"

#include <array>

namespace warpemu::emulator {
namespace {

constexpr std::array<Check, 0> checks{};

}  // namespace

std::span<const Check> all_checks() { return checks; }

}  // namespace warpemu::emulator
