// The shared library in a program that uses TBB itself.
#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;

const std::string kernels =
    entry("k", "red.global.add.u32 [%out], 1;") +
    entry("spin", "SPIN: ld.volatile.global.u32 %r0, [%out]; setp.lt.u32 %p0, %r0, %n; @%p0 bra SPIN;");

TEST_CASE("kernels run while every thread of TBB waits for one") {
  constexpr unsigned threads = 4;
  const tbb::global_control limit(parallelism, threads);
  Rig rig(kernels, 1, {.threads = 2});
  std::atomic<unsigned> arrived = 0;
  tbb::task_arena(threads).execute([&] {
    tbb::task_group group;
    for (unsigned i = 0; i < threads; ++i) {
      group.run([&] {
        for (++arrived; arrived != threads;) std::this_thread::yield();
        rig.launch({});
        rig.device.synchronize();
      });
    }
    group.wait();
  });
  CHECK(rig.out.read<std::uint32_t>() == Words{threads});
}

TEST_CASE("a kernel that waits for one of the program's tasks is no deadlock") {
  const tbb::global_control limit(parallelism, 3);
  Rig rig(kernels, 1, {.threads = 2});
  rig.run({{1000}, {1}});
  tbb::task_arena arena(2, 0);
  std::atomic<bool> has_started = false;
  std::atomic<bool> has_ended = false;
  arena.enqueue([&] {
    has_started = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    rig.device.create_stream().launch(rig.module.kernel("k"), {}, {rig.out, 0U});
    has_ended = true;
  });
  while (!has_started) std::this_thread::yield();
  rig.launch({}, 1001, "spin");
  CHECK_NOTHROW(rig.device.synchronize());
  while (!has_ended) std::this_thread::yield();
}

TEST_CASE("the program's limit on TBB is its own") {
  const std::size_t usual = tbb::global_control::active_value(parallelism);
  {
    const tbb::global_control limit(parallelism, 1);
    CHECK(Rig(kernels, 1, {.threads = 16}).run({{100}, {1}}) == Words{100});
  }
  CHECK(tbb::global_control::active_value(parallelism) == usual);
}

}  // namespace
}  // namespace warpemu::test
