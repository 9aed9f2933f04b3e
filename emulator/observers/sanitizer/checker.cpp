#include "emulator/observers/sanitizer/checker.hpp"

#include <array>

#include "emulator/observers/sanitizer/memory/checker.hpp"
#include "emulator/observers/sanitizer/races/detector.hpp"
#include "emulator/observers/sanitizer/sync/checker.hpp"
#include "emulator/observers/sanitizer/values/checker.hpp"

namespace warpemu::emulator {
namespace {

constexpr auto checks = std::to_array<Check>({
    {"race", make_race_detector},
    {"memory", make_memory_checker},
    {"uninitialised", make_value_checker},
    {"sync", make_sync_checker},
});

}  // namespace

std::span<const Check> all_checks() { return checks; }

}  // namespace warpemu::emulator
