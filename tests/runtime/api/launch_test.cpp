// What the API refuses, and what it tells of a module.
#include <array>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

using doctest::Contains;

TEST_CASE("arguments are checked against the parameters") {
  Rig rig(entry("k", "ret;"), 1);
  const auto launch = [&](const std::vector<Argument>& arguments) {
    rig.device.launch(rig.module.kernel("k"), {}, arguments);
  };
  CHECK_THROWS_WITH_AS(launch({rig.out}), "'k' takes 2 arguments, not 1", InputError);
  CHECK_THROWS_WITH_AS(launch({rig.out, 1.5F}),
                       Contains("argument 2 of 'k' is a floating-point number, but parameter 'n' is .u32"), InputError);
  CHECK_THROWS_WITH_AS(launch({1, 1}), Contains("argument 1 of 'k' is 4 bytes"), InputError);
  CHECK_NOTHROW(launch({rig.out, Argument(std::array<std::byte, 4>{})}));
}

TEST_CASE("shapes are checked against the device and the kernel") {
  Rig rig(entry("k", "ret;") + ".visible .entry narrow(.param .u64 out, .param .u32 n) .maxntid 64 { ret; }", 1);
  CHECK_THROWS_WITH_AS(rig.launch({{0}}), Contains("a grid of 0,1,1"), InputError);
  CHECK_THROWS_WITH_AS(rig.launch({{1, 65536}}), Contains("a grid of 1,65536,1"), InputError);
  CHECK_THROWS_WITH_AS(rig.launch({{1}, {64, 32}}), Contains("has 2048 threads"), InputError);
  CHECK_THROWS_WITH_AS(rig.launch({{1}, {1}, 1 << 20}), Contains("shared memory"), InputError);
  CHECK_THROWS_WITH_AS(rig.launch({.grid = {3}, .cluster = Dim3{2}}), Contains("does not divide"), InputError);
  CHECK_THROWS_WITH_AS(rig.launch({{1}, {65}}, 0, "narrow"), Contains(".maxntid"), InputError);
}

TEST_CASE("names, ranges, files and options that are wrong are named") {
  Rig rig(entry("saxpy", "ret;"), 1);
  std::array<std::byte, 4> word{};
  CHECK_THROWS_WITH_AS((void)rig.module.kernel("saxpi"), Contains("did you mean 'saxpy'"), InputError);
  CHECK_THROWS_WITH_AS((void)rig.module.variable("v"), Contains("has none"), InputError);
  CHECK_THROWS_WITH_AS(rig.out.read(word, 1), Contains("does not lie in a buffer of 4 bytes"), InputError);
  CHECK_THROWS_WITH_AS((void)rig.device.load_file("no/such.ptx"), Contains("cannot read 'no/such.ptx': No such file"),
                       InputError);
  CHECK_THROWS_WITH_AS((void)rig.device.load("nonsense", "text"), Contains("text:1:"), PtxError);
  CHECK_THROWS_AS((void)rig.device.allocate(~std::size_t{0}), OutOfMemory);
  CHECK_THROWS_WITH_AS(Device({.timeout = -1}), Contains("timeout"), InputError);
  CHECK_THROWS_WITH_AS(Device(Options{}).launch(rig.module.kernel("saxpy"), {}), Contains("another device"),
                       InputError);
}

TEST_CASE("linked texts share functions and variables, and a fault names the right one") {
  Device device;
  const std::string library =
      ".visible .global .u32 total = 40;\n"
      ".visible .func add(.param .b32 n) { .reg .b32 r; .reg .pred p; ld.param.b32 r, [n];\n"
      "setp.eq.u32 p, r, 0; @p trap; red.global.add.u32 [total], r; ret; }";
  const std::string program = ".extern .func add(.param .b32 n);\n" + entry("k", "call add, (%n);");
  const Module module = device.link({{program, "program"}, {library, "library"}});
  device.launch(module.kernel("k"), {}, {std::uint64_t{0}, 2});
  CHECK(module.variable("total").read<std::uint32_t>() == Words{42});
  device.launch(module.kernel("k"), {}, {std::uint64_t{0}, 0});
  CHECK_THROWS_WITH_AS(device.synchronize(), Contains("library:3:"), KernelFault);
}

}  // namespace
}  // namespace warpemu::test
