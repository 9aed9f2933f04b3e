// The part of the C library that a GPU's driver supplies: `printf`, `assert`, `malloc` and `free`.
#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/printf.hpp"

namespace warpemu::emulator {
namespace {

/// Every allocation starts a page of device addresses.
constexpr std::uint64_t strictest_alignment = 1 << 16;

void print(Caller& caller) {
  Context& context = caller.call().context();
  // Each thread may ask for megabytes.
  context.stop_if_due(caller.lane());
  const std::uint64_t format = caller.next_doubleword();
  const std::uint64_t arguments = caller.next_doubleword();
  std::string text;
  caller.give(static_cast<std::uint32_t>(format_printf(caller, format, arguments, text)));
  context.environment().print(text);
  context.contacts.wrote_outside = true;
}

void fail_assertion(Caller& caller) {
  const auto next_text = [&] {
    const std::uint64_t address = caller.next_doubleword();
    return address == 0 ? std::string("?") : caller.load_text(address);
  };
  const std::string condition = next_text();
  const std::string file = next_text();
  const std::uint32_t line = caller.next_word();
  throw Trap(FaultKind::assertion, caller.lane(),
             fmt::format("assertion '{}' failed at {}:{}, in {}", condition, file, line, next_text()));
}

void allocate(Caller& caller) { caller.give(caller.heap().allocate(caller.next_doubleword())); }

void allocate_aligned(Caller& caller) {
  const std::uint64_t bytes = caller.next_doubleword();
  const std::uint64_t alignment = caller.next_doubleword();
  const bool is_possible = std::has_single_bit(alignment) && alignment <= strictest_alignment;
  caller.give(is_possible ? caller.heap().allocate(bytes) : 0);
}

void release(Caller& caller) {
  const std::uint64_t address = caller.next_doubleword();
  if (address == 0 || caller.heap().release(address)) return;
  throw Trap(FaultKind::illegal_address, caller.lane(),
             "free of a pointer that is not the start of a live heap block: it points " +
                 caller.call().context().memory->describe(address, 0));
}

constexpr auto calls = std::to_array<SystemCall>({
    {"vprintf", for_each_caller<print>, 4, 1},
    {"__assertfail", for_each_caller<fail_assertion>, 9, 0},
    {"malloc", for_each_caller<allocate>, 2, 2},
    {"__cuda_syscall_aligned_malloc", for_each_caller<allocate_aligned>, 4, 2},
    {"free", for_each_caller<release>, 2, 0},
});

}  // namespace

std::optional<SystemCall> find_c_library_call(std::string_view name) {
  const auto found = std::ranges::find(calls, name, &SystemCall::name);
  return found == calls.end() ? std::nullopt : std::optional(*found);
}

}  // namespace warpemu::emulator
