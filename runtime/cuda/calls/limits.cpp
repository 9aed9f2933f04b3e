// The limits of a context. Those of the device runtime are the machine's; the others are only remembered.
#include <algorithm>

#include "emulator/environment.hpp"
#include "emulator/machine.hpp"
#include "emulator/memory/address_map.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

/// Null for a limit that the machine does not have.
std::uint64_t emulator::Limits::* field_of(Limit limit) {
  switch (limit) {
    case Limit::heap_bytes: return &emulator::Limits::heap_bytes;
    case Limit::pending_launches: return &emulator::Limits::pending_launches;
    case Limit::sync_depth:
      // From Hopper on, a kernel cannot wait for its children.
      require(driver().profile().architecture < 90, Status::unsupported_limit);
      return &emulator::Limits::sync_depth;
    default: return nullptr;
  }
}

/// As on an H100.
std::size_t initial_value(Limit limit) {
  switch (limit) {
    case Limit::stack_bytes: return 1024;
    case Limit::printf_bytes: return 8650752;
    case Limit::l2_fetch_bytes: return 64;
    case Limit::persisting_l2_bytes: return 9830400;
    case Limit::shared_bytes: return driver().profile().max_shared_bytes_per_block;
    case Limit::graphics_mode: return 0;
    default: throw Refusal(limit == Limit::graphics_fallback ? Status::unsupported_limit : Status::invalid_value);
  }
}

std::size_t adjusted(Limit limit, std::size_t value) {
  constexpr std::size_t stack_alignment = 16;
  constexpr std::size_t widest_fetch = 128;
  switch (limit) {
    case Limit::stack_bytes:
      require(value <= emulator::max_stack_bytes);
      return emulator::align_up(value, stack_alignment);
    case Limit::l2_fetch_bytes: require(value <= widest_fetch); return value;
    case Limit::printf_bytes:
    case Limit::persisting_l2_bytes: return value;
    case Limit::shared_bytes:
    case Limit::graphics_mode: throw Refusal(Status::not_permitted);
    default: return initial_value(limit);
  }
}

}  // namespace

Status cuCtxGetLimit(std::size_t* value, Limit limit) noexcept {
  return with_context([&](Context& context) {
    if (const auto field = field_of(limit)) {
      at(value) = driver().machine().environment().settings().limits.*field;
    } else {
      at(value) = context.limits.contains(limit) ? context.limits[limit] : initial_value(limit);
    }
  });
}

Status cuCtxSetLimit(Limit limit, std::size_t value) noexcept {
  return with_context([&](Context& context) {
    const auto field = field_of(limit);
    if (field == nullptr) {
      context.limits[limit] = adjusted(limit, value);
      return;
    }
    require(value <= driver().profile().memory_bytes, Status::out_of_memory);
    wait_for_all();
    emulator::Limits limits = driver().machine().environment().settings().limits;
    limits.*field = value;
    driver().machine().scheduler().set_limits(limits);
  });
}

}  // namespace warpemu::cuda
