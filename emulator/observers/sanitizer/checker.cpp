#include "emulator/observers/sanitizer/checker.hpp"

#include <array>

#include "emulator/observers/sanitizer/races/detector.hpp"

namespace warpemu::emulator {
namespace {

constexpr auto checks = std::to_array<Check>({
    {"race", make_race_detector},
});

}  // namespace

std::span<const Check> all_checks() { return checks; }

}  // namespace warpemu::emulator
