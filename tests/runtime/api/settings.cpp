// The emulator's settings, as the environment gives them.
#include "runtime/api/settings.hpp"

#include <array>
#include <string>

#include <doctest/doctest.h>
#include <unistd.h>
#include <warpemu/error.hpp>

namespace warpemu {
namespace {

/// The options under an environment that has one setting alone. The real one is put back.
Options options_with(std::string_view variable, const char* value) {
  struct Restore {
    char** saved = environ;
    ~Restore() { environ = saved; }
  } const restore;
  std::string entry = std::string(variable) + "=" + value;
  std::array<char*, 2> entries{entry.data(), nullptr};
  environ = entries.data();
  return Options::from_environment();
}

TEST_CASE("each variable sets its option") {
  CHECK(options_with("WARPEMU_DEVICE", "k20").device == "k20");
  CHECK(options_with("WARPEMU_DEVICE_COUNT", "4").device_count == 4);
  CHECK(options_with("WARPEMU_THREADS", "3").threads == 3);
  CHECK(options_with("WARPEMU_CPU", "avx2").cpu == Cpu::avx2);
  CHECK(options_with("WARPEMU_CPU", "baseline").cpu == Cpu::baseline);
  CHECK(options_with("WARPEMU_MAX_REGS", "63").max_registers == 63);
  CHECK(options_with("WARPEMU_TIMEOUT", "0.25").timeout == 0.25);
  CHECK(options_with("WARPEMU_BOUNDS", "granule").bounds == Bounds::granule);
  CHECK(!options_with("WARPEMU_FMAD", "false").fmad);
  CHECK(!options_with("WARPEMU_FMAD", "0").fmad);
  CHECK(options_with("WARPEMU_FMAD", "true").fmad);
  CHECK(options_with("WARPEMU_TREE", "1").tree);
  CHECK(options_with("WARPEMU_TRACE", "t.json").trace == "t.json");
  CHECK(options_with("WARPEMU_SCHEDULE_SEED", "18446744073709551615").schedule_seed == ~std::uint64_t{0});
}

TEST_CASE("an empty variable counts as unset") {
  CHECK(options_with("WARPEMU_DEVICE", "").device == "h100");
  CHECK(!options_with("WARPEMU_SCHEDULE_SEED", "").schedule_seed);
}

TEST_CASE("a bad value is refused by its variable's name") {
  for (const internal::Setting& setting : internal::settings()) {
    if (setting.placeholder == "FILE") continue;
    const std::string variable(setting.variable);
    for (const char* value : {"-1", "nan", "1x", "99999999999999999999999"}) {
      CAPTURE(value);
      CHECK_THROWS_WITH_AS(options_with(variable, value), doctest::Contains(variable.c_str()), InputError);
    }
  }
  CHECK_THROWS_WITH(options_with("WARPEMU_DEVICE", "H100"),
                    "WARPEMU_DEVICE: unknown device 'H100'; did you mean 'h100'?");
}

}  // namespace
}  // namespace warpemu
