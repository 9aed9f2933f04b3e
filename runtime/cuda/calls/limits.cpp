// The limits of a context. Those of the device runtime are the machine's; the others are only remembered.
#include <algorithm>
#include <utility>

#include "emulator/environment.hpp"
#include "emulator/machine.hpp"
#include "emulator/memory/address_map.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/streams/capture.hpp"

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

/// What an H100 makes of a value.
std::size_t adjusted(Limit limit, std::size_t value) {
  constexpr std::size_t stack_alignment = 16;
  constexpr std::size_t widest_fetch = 128;
  constexpr std::size_t least_printf_bytes = std::size_t{512} << 10;
  constexpr std::size_t printf_alignment = 256;
  constexpr std::size_t least_heap_bytes = std::size_t{4} << 20;
  constexpr std::size_t heap_alignment = std::size_t{64} << 10;
  constexpr std::size_t least_pending_launches = 32;
  constexpr int most_persisting_bytes = 108;
  switch (limit) {
    case Limit::stack_bytes:
      require(value <= emulator::max_stack_bytes);
      return emulator::align_up(value, stack_alignment);
    case Limit::l2_fetch_bytes: require(value <= widest_fetch); return value;
    case Limit::printf_bytes: return emulator::align_up(std::max(value, least_printf_bytes), printf_alignment);
    case Limit::heap_bytes: return emulator::align_up(std::max(value, least_heap_bytes), heap_alignment);
    case Limit::pending_launches: return std::max(value, least_pending_launches);
    case Limit::sync_depth: return value;
    case Limit::persisting_l2_bytes: {
      int most = 0;
      check(cuDeviceGetAttribute(&most, most_persisting_bytes, 0));
      require(std::cmp_less_equal(value, most));
      return value;
    }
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
    refuse_if_unsafe_in_capture();
    const auto field = field_of(limit);
    if (field == nullptr) {
      context.limits[limit] = adjusted(limit, value);
      return;
    }
    require(value <= driver().profile().memory_bytes, Status::out_of_memory);
    wait_for_all();
    emulator::Limits limits = driver().machine().environment().settings().limits;
    limits.*field = adjusted(limit, value);
    driver().machine().scheduler().set_limits(limits);
  });
}

}  // namespace warpemu::cuda
