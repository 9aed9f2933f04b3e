// A stand-in for a GPU with a planted fault: warpemu's own driver, behind a compiler that mistakes one opcode for
// another. MISTAKE is `FROM=TO`. OPTIMISER_MISTAKE is the same, but is not made at optimisation level 0.
#include <algorithm>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include <dlfcn.h>

namespace {

constexpr int optimisation_level = 7;

void mistake(std::string& ptx, const char* variable) {
  const char* const value = std::getenv(variable);
  if (value == nullptr) return;
  const std::string_view rule = value;
  const std::string_view from = rule.substr(0, rule.find('='));
  const std::string_view to = rule.substr(from.size() + 1);
  for (std::size_t at = 0; (at = ptx.find(from, at)) != std::string::npos; at += to.size()) {
    ptx.replace(at, from.size(), to);
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int cuModuleLoadDataEx(void* module, const char* text, unsigned count,
                                                                 int* options, void** values) {
  std::string ptx = text;
  mistake(ptx, "MISTAKE");
  if (std::ranges::count(std::span(options, count), optimisation_level) == 0) mistake(ptx, "OPTIMISER_MISTAKE");
  const auto load = reinterpret_cast<decltype(&cuModuleLoadDataEx)>(::dlsym(RTLD_NEXT, "cuModuleLoadDataEx"));
  return load(module, ptx.c_str(), count, options, values);
}
