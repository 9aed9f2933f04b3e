#include "emulator/wording.hpp"

#include <fmt/core.h>

#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view name_of(AccessKind kind) {
  return kind == AccessKind::load ? "load" : kind == AccessKind::store ? "store" : "atomic";
}

std::string describe_access(AccessKind kind, std::uint64_t bytes) {
  return fmt::format("{} of {}", name_of(kind), counted(bytes, "byte"));
}

}  // namespace warpemu::emulator
