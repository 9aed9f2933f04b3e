// Occupancy against NVIDIA's driver on an H100, and against examples worked by hand for older cards.
#include "emulator/model/occupancy.hpp"

#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

namespace warpemu::emulator {
namespace {

Occupancy on(std::string_view device, const BlockNeeds& needs) {
  return occupancy_of(needs, *isa::find_device(device));
}

TEST_CASE("occupancy is what the driver says on an H100") {
  std::ifstream file(WARPEMU_SOURCE_DIR "/tests/conformance/occupancy/h100.txt");
  std::string line;
  std::getline(std::getline(file, line), line);
  std::istringstream heading(line.substr(line.find("best") + 4));
  const std::vector<std::uint32_t> sizes{std::istream_iterator<std::uint32_t>(heading), {}};
  unsigned answers = 0;
  while (std::getline(file, line)) {
    std::istringstream row(line);
    BlockNeeds needs;
    int carve_out = 0;
    std::uint64_t dynamic_bytes = 0;
    std::uint32_t best = 0;
    row >> needs.registers >> needs.barriers >> needs.shared_bytes >> carve_out >> dynamic_bytes >> best;
    needs.shared_bytes += dynamic_bytes;
    if (carve_out >= 0) needs.carve_out_percent = carve_out;
    for (const std::uint32_t threads : sizes) {
      std::uint32_t blocks = 0;
      row >> blocks;
      REQUIRE_FALSE(row.fail());
      needs.threads = threads;
      CHECK_MESSAGE(on("h100", needs).blocks == blocks, threads, " threads in: ", line);
      ++answers;
    }
    const auto blocks_of = [&](std::uint32_t threads) {
      needs.threads = threads;
      return on("h100", needs).blocks;
    };
    CHECK_MESSAGE(best_block_size(1024, blocks_of) == best, line);
  }
  CHECK(answers == 5187);
}

TEST_CASE("each resource can be the limit on Kepler") {
  const Occupancy tiny = on("k40", {.threads = 32, .registers = 16});
  CHECK(tiny.blocks == 16);
  CHECK(tiny.percent == 25);
  CHECK(tiny.limiters == "blocks");
  CHECK(on("k40", {.threads = 384, .registers = 16}).warps == 60);
  CHECK(on("k40", {.threads = 384, .registers = 16}).limiters == "warps");
  CHECK(on("k40", {.threads = 128, .registers = 32}).limiters == "blocks, warps and registers");
  // 33 registers take 1280 a warp, of which 12 fit in each quarter of the file.
  CHECK(on("k40", {.threads = 128, .registers = 33}).warps == 48);
  CHECK(on("k40", {.threads = 128, .registers = 255}).warps == 8);
  // 4097 bytes take 4352, of which 11 fit in 48 KiB.
  CHECK(on("k40", {.threads = 128, .shared_bytes = 4097}).blocks == 11);
  CHECK(on("k40", {.threads = 128, .shared_bytes = 4097}).limiters == "shared memory");
}

TEST_CASE("Fermi holds less") {
  CHECK(on("m2090", {.threads = 128, .registers = 20}).blocks == 8);
  CHECK(on("m2090", {.threads = 256, .registers = 20}).percent == 100);
  CHECK(on("m2090", {.threads = 256, .registers = 21}).blocks == 5);
  CHECK(on("m2090", {.threads = 256, .registers = 63}).warps == 16);
  CHECK(on("m2090", {.threads = 32, .registers = 64}).blocks == 0);
}

}  // namespace
}  // namespace warpemu::emulator
