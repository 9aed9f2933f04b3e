// Order within a stream, and freedom between streams.
#include <cfenv>
#include <future>
#include <set>
#include <thread>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

/// Appends the digit `n` to the first word.
const std::string append =
    entry("k", "ld.global.u32 %r0, [%out]; mad.lo.u32 %r0, %r0, 10, %n; st.global.u32 [%out], %r0;");

std::span<const std::byte> bytes_of(const std::uint32_t& word) { return std::as_bytes(std::span(&word, 1)); }

TEST_CASE("launches, copies and host functions keep their order in a stream, and events order streams") {
  for (const Options& options : schedules()) {
    CAPTURE(describe(options));
    Rig rig(append, 2, options);
    const Kernel kernel = rig.module.kernel("k");
    Stream first = rig.device.create_stream();
    Stream second = rig.device.create_stream();
    std::uint32_t read = 0;
    std::uint32_t seen_by_function = 0;
    const Event start = first.record();
    first.write(rig.out, bytes_of(1));
    first.launch(kernel, {}, {rig.out, 2U});
    first.copy(rig.out, rig.out, 4, 4, 0);
    second.wait(first.record());
    second.launch(kernel, {}, {rig.out, 3U});
    second.read(rig.out, std::as_writable_bytes(std::span(&read, 1)));
    second.call([&] { seen_by_function = read; });
    const Event end = second.record();
    first.wait(end);
    first.launch(kernel, {}, {rig.out, 4U});
    CHECK(end.time_since(start).count() > 0);
    CHECK(seen_by_function == 123);
    CHECK(rig.out.read<std::uint32_t>() == Words{1234, 12});
  }
}

TEST_CASE("a stream that is held up holds up no other") {
  for (const Options& options : {Options{.threads = 1}, Options{.threads = 4}}) {
    Rig rig(append, 1, options);
    std::promise<void> go;
    Stream held = rig.device.create_stream();
    held.call([&] { go.get_future().wait(); });
    held.launch(rig.module.kernel("k"), {}, {rig.out, 2U});
    const Event later = held.record();
    Stream free = rig.device.create_stream();
    free.launch(rig.module.kernel("k"), {}, {rig.out, 1U});
    free.synchronize();
    CHECK_FALSE(later.is_done());
    go.set_value();
    CHECK(rig.out.read<std::uint32_t>() == Words{12});
  }
}

TEST_CASE("host threads share a device, and long queues lose nothing") {
  Rig rig(entry("k", "red.global.add.u32 [%out], 1;"), 1, {.threads = 3});
  const Kernel kernel = rig.module.kernel("k");
  std::vector<std::jthread> hosts;
  for (int i = 0; i < 3; ++i) {
    hosts.emplace_back([&] {
      Stream stream = rig.device.create_stream();
      for (int launch = 0; launch < 10'000; ++launch) stream.launch(kernel, {{2}}, {rig.out, 0U});
    });
  }
  hosts.clear();
  CHECK(rig.out.read<std::uint32_t>() == Words{60'000});
}

TEST_CASE("a buffer outlives its handle for as long as queued work needs it") {
  Rig rig(append, 1, {.schedule_seed = 0});
  Stream stream = rig.device.create_stream();
  {
    const Buffer passing = rig.device.allocate(4);
    stream.launch(rig.module.kernel("k"), {}, {passing, 5U});
    stream.copy(rig.out, passing, 4);
  }
  CHECK(rig.out.read<std::uint32_t>() == Words{5});
}

TEST_CASE("a fault drops the work behind it, and is thrown once") {
  for (const Options& options : schedules()) {
    Rig rig(append + entry("bad", "trap;"), 1, options);
    rig.launch({}, 1);
    rig.launch({{100}, {64}}, 0, "bad");
    rig.launch({{0x7fffffff}}, 2);
    CHECK(rig.fault().fault().kernel == "bad");
    CHECK(rig.run({}, 3) == Words{13});
  }
}

TEST_CASE("an interrupt that finds only a host function does not strike a later launch") {
  Rig rig(entry("k", "st.global.u32 [%out], 1;"), 1);
  std::promise<void> interrupted;
  rig.device.create_stream().call([&] { interrupted.get_future().wait(); });
  rig.device.interrupt();
  interrupted.set_value();
  rig.device.synchronize();
  CHECK(rig.run({}) == Words{1});
}

TEST_CASE("a device that goes away drops what is running") {
  std::promise<void> ran;
  {
    Rig rig(entry("k", "LOOP: bra LOOP;"), 1);
    rig.launch({{1000}, {64}});
    rig.device.create_stream().call([&] { ran.set_value(); });
    ran.get_future().wait();
    CHECK(rig.device.progress().blocks == 1000);
  }
}

TEST_CASE("the host's rounding mode does not reach kernels") {
  std::fesetround(FE_UPWARD);
  Rig rig(entry("k", "cvt.rn.f32.u32 %r0, %n; st.global.u32 [%out], %r0;"), 1);
  const Words result = rig.run({}, (1 << 24) + 1);
  std::fesetround(FE_TONEAREST);
  CHECK(result == Words{0x4b800000});
}

TEST_CASE("a seed gives one interleaving of blocks, warps and streams, and another seed another") {
  const std::string ptx =
      entry("k",
            "atom.global.add.u32 %r0, [%out], 1; mad.wide.u32 %rd0, %r0, 4, %out; "
            "add.u32 %r1, %i, %n; mov.u32 %r2, %clock; mad.lo.u32 %r1, %r2, 512, %r1; st.global.u32 [%rd0 + 4], %r1;");
  const auto order_under = [&](std::uint64_t seed) {
    Rig rig(ptx, 513, {.schedule_seed = seed});
    for (const std::uint32_t n : {0U, 256U})
      rig.device.create_stream().launch(rig.module.kernel("k"), {{4}, {64}}, {rig.out, n});
    return rig.out.read<std::uint32_t>();
  };
  std::set<Words> orders;
  std::set<std::uint32_t> first_warps;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Words order = order_under(seed);
    CHECK(order == order_under(seed));
    orders.insert(order);
    first_warps.insert(order[1] % 512 / 32);
  }
  CHECK(orders.size() == 40);
  CHECK(first_warps.size() > 4);
}

}  // namespace
}  // namespace warpemu::test
