#include "emulator/observers/sanitizer/memory/host_stack.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>

#ifdef WARPEMU_BACKTRACE_HEADER
#include WARPEMU_BACKTRACE_HEADER
#endif

namespace warpemu::emulator {
namespace {

constexpr int most_frames = 32;

/// These stand between the program and the emulator, or start its threads.
bool is_foreign(std::string_view file) {
  return std::ranges::any_of(std::array{"libcuda.so", "libcudart.so", "libwarpemu.so", "libc.so", "libtbb.so"},
                             [&](std::string_view name) { return file.starts_with(name); });
}

struct Lines {
  std::vector<SourcePlace> places;
  bool has_main = false;
};

void look_up([[maybe_unused]] std::uintptr_t address, [[maybe_unused]] Lines& lines) {
#ifdef WARPEMU_BACKTRACE_HEADER
  constexpr backtrace_error_callback ignore = [](void*, const char*, int) {};
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore, nullptr);
  const auto add = [](void* data, std::uintptr_t, const char* file, int line, const char* function) {
    Lines& found = *static_cast<Lines*>(data);
    if (file != nullptr && line > 0) found.places.push_back({file, static_cast<std::uint32_t>(line)});
    found.has_main |= function != nullptr && std::string_view(function) == "main";
    return 0;
  };
  if (state != nullptr) backtrace_pcinfo(state, address, add, ignore, &lines);
#endif
}

}  // namespace

HostStack HostStack::of_this_thread() {
  std::array<void*, most_frames> returns{};
  HostStack stack;
  stack.returns_.assign(returns.begin(), returns.begin() + ::backtrace(returns.data(), most_frames));
  return stack;
}

std::vector<SourcePlace> HostStack::places() const {
  Lines lines;
  for (void* const next : returns_) {
    Dl_info object{};
    if (::dladdr(next, &object) == 0) continue;
    const std::string_view path = object.dli_fname;
    const std::string_view file = path.substr(path.rfind('/') + 1);
    if (is_foreign(file)) continue;
    // A return address may already belong to the next line.
    const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(next) - 1;
    const std::size_t known = lines.places.size();
    look_up(call, lines);
    if (lines.has_main) break;
    if (lines.places.size() != known) continue;
    lines.places.push_back({fmt::format("{}+{:#x}", file, call - reinterpret_cast<std::uintptr_t>(object.dli_fbase))});
  }
  return std::move(lines.places);
}

}  // namespace warpemu::emulator
