// A forked child has none of its parent's threads.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

#ifdef __SANITIZE_THREAD__
constexpr bool child_may_start_threads = false;
#else
constexpr bool child_may_start_threads = true;
#endif

const std::string counting = entry("k", "st.global.u32 [%mine], %i;");

/// Whether a child finds it true, and does not hang.
template <class Check>
bool holds_in_child(const Check& check) {
  constexpr unsigned patience_seconds = 60;
  const pid_t child = fork();
  if (child == 0) {
    alarm(patience_seconds);
    _exit([&]() noexcept { return check() ? 0 : 1; }());
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST_CASE("a forked child runs kernels on a device of its own" * doctest::skip(!child_may_start_threads)) {
  for (const Options& options : schedules()) {
    const auto counts = [&] { return Rig(counting, 4, options).run({{2}, {2}}) == Words{0, 1, 2, 3}; };
    REQUIRE(counts());
    CHECK_MESSAGE(holds_in_child(counts), describe(options));
  }
}

TEST_CASE("a forked child is refused its parent's device, and can let go of it") {
  std::optional<Rig> rig(std::in_place, counting, 2);
  REQUIRE(rig->run({{1}, {2}}) == Words{0, 1});
  CHECK(holds_in_child([&] {
    try {
      rig->launch({});
      return false;
    } catch (const InputError& error) {
      rig.reset();
      return mentions(error, "before a fork");
    }
  }));
  CHECK(rig->run({{2}, {1}}) == Words{0, 1});
}

}  // namespace
}  // namespace warpemu::test
