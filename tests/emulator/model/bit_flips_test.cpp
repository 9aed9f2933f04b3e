// Flipped bits, with and without ECC.
#include <bit>
#include <numeric>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

constexpr std::size_t words = 512;
const LaunchShape shape{.grid = {4}, .block = {128}};
const std::string kernels = entry("k", "ld.global.u32 %r0, [%mine]; st.global.u32 [%mine], %r0;") + entry("idle", "") +
                            entry("set", "st.global.u32 [%mine], 0;");

int set_bits(const Words& values) {
  return std::accumulate(values.begin(), values.end(), 0, [](int sum, auto word) { return sum + std::popcount(word); });
}

TEST_CASE("without ECC, a seed flips the same bits under any schedule") {
  const Words first = Rig(kernels, words, {.flips = 5, .flip_seed = 1}).run(shape);
  CHECK(set_bits(first) == 5);
  for (Options options : schedules()) {
    options.flips = 5;
    options.flip_seed = 1;
    CHECK(Rig(kernels, words, options).run(shape) == first);
  }
  CHECK(Rig(kernels, words, {.flips = 5, .flip_seed = 2}).run(shape) != first);
}

TEST_CASE("two bits flip in one word, and never beyond a buffer's end") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Rig rig(kernels, 1, {.flips = 1, .flip_bits = 2, .flip_seed = seed});
    CHECK(set_bits(rig.run({})) == 2);
  }
}

TEST_CASE("no word is struck twice by one launch, and single bits never add up") {
  const Words all = Rig(kernels, words, {.flips = 1000}).run(shape);
  for (std::size_t word = 0; word < words; word += 2) REQUIRE(set_bits({all[word], all[word + 1]}) == 1);

  Rig rig(kernels, words, {.ecc = true, .flips = 1000});
  rig.launch(shape, 0, "idle");
  CHECK(rig.run(shape) == Words(words));
}

TEST_CASE("ECC corrects one bit") { CHECK(Rig(kernels, words, {.ecc = true, .flips = 5}).run(shape) == Words(words)); }

TEST_CASE("two bits are a fault for the thread that reads them") {
  const Words damaged = Rig(kernels, words, {.flips = 1, .flip_bits = 2}).run(shape);
  const auto word = static_cast<std::uint32_t>(std::ranges::find_if(damaged, std::identity()) - damaged.begin()) / 2;
  Rig rig(kernels, words, {.ecc = true, .flips = 1, .flip_bits = 2});
  rig.launch(shape);
  const KernelFault fault = rig.fault();
  CHECK(fault.fault().kind == Fault::Kind::uncorrectable_ecc);
  CHECK(fault.fault().block.x * 128 + fault.fault().thread.x == 2 * word);
  CHECK_MENTIONS(fault, "at offset " + std::to_string(8 * word) + " of buffer 'out'");
}

TEST_CASE("damage lies dormant until a copy reads it, or a write replaces it") {
  Rig rig(kernels, words, {.ecc = true, .flips = 1, .flip_bits = 2});
  rig.launch(shape, 0, "idle");
  rig.device.synchronize();
  CHECK_THROWS_WITH_AS((void)rig.out.read<std::uint32_t>(), doctest::Contains("uncorrectable ECC"), KernelFault);

  rig.launch(shape, 0, "set");
  CHECK(rig.out.read<std::uint32_t>() == Words(words));

  rig.launch(shape, 0, "idle");
  rig.out.write(std::as_bytes(std::span<const std::uint32_t>(Words(words))));
  CHECK(rig.out.read<std::uint32_t>() == Words(words));
}

}  // namespace
}  // namespace warpemu::test
