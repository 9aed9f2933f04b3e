#include "emulator/memory/global_memory.hpp"

#include <array>

#include <doctest/doctest.h>

#include "emulator/memory/heap.hpp"

namespace warpemu::emulator {
namespace {

using Kind = Allocation::Kind;

TEST_CASE("an allocation is found by any of its addresses, and by no other") {
  GlobalMemory memory(std::uint64_t{1} << 40, false);
  constexpr std::uint64_t bytes = (std::uint64_t{5} << 30) + 3;
  const Allocation& large = memory.allocate(bytes, Kind::buffer, "large");
  CHECK(memory.host_address(large.address + bytes - 1, 1) == large.host + bytes - 1);
  CHECK(memory.host_address(large.address + bytes - 1, 2) == nullptr);
  CHECK(memory.host_address(large.address - 1, 1) == nullptr);
  CHECK(memory.host_address(large.address + (std::uint64_t{1} << 47), 1) == nullptr);
  CHECK(memory.host_address(large.address + 8, ~std::uint64_t{0}) == nullptr);
}

TEST_CASE("capacity comes back on release, but addresses do not") {
  GlobalMemory memory(1000, false);
  const std::uint64_t first = memory.allocate(600, Kind::buffer, "").address;
  CHECK_THROWS_AS(memory.allocate(401, Kind::buffer, ""), std::bad_alloc);
  CHECK(memory.release(first));
  CHECK_FALSE(memory.release(first));
  CHECK(memory.allocate(1000, Kind::buffer, "").address != first);
  CHECK(memory.find(first) == nullptr);
}

TEST_CASE("what a reader has found stays intact after its release") {
  GlobalMemory memory(1 << 30, false);
  GlobalMemory::Reader reader(memory);
  reader.renew();
  const Allocation& found = memory.allocate(1 << 20, Kind::buffer, "kept");
  found.host[0] = std::byte{7};
  memory.release(found.address);
  CHECK(memory.find(found.address) == nullptr);
  CHECK(found.host[0] == std::byte{7});
}

TEST_CASE("registered ranges that share a page keep their own bounds") {
  GlobalMemory memory(0, false);
  alignas(256) static std::array<std::byte, 256> host;
  const auto address = reinterpret_cast<std::uintptr_t>(host.data());
  REQUIRE(memory.register_range(host.data(), 64, "low") != nullptr);
  REQUIRE(memory.register_range(&host[128], 64, "high") != nullptr);
  CHECK(memory.register_range(&host[60], 8, "overlapping") == nullptr);
  CHECK(memory.host_address(address, 64) == host.data());
  CHECK(memory.host_address(address + 64, 1) == nullptr);
  memory.release(address + 128);
  CHECK(memory.host_address(address, 64) == host.data());
  CHECK(memory.host_address(address + 128, 1) == nullptr);
}

TEST_CASE("the heap keeps to its limit, and frees only its own blocks") {
  GlobalMemory memory(1 << 30, false);
  const Limits limits{.heap_bytes = 1000};
  Heap heap(memory, limits);
  const std::uint64_t block = heap.allocate(600);
  REQUIRE(block != 0);
  CHECK(heap.allocate(600) == 0);
  CHECK(heap.allocate(~std::uint64_t{0}) == 0);
  CHECK_FALSE(heap.release(block + 16));
  CHECK_FALSE(heap.release(memory.allocate(16, Kind::buffer, "").address));
  CHECK(heap.release(block));
  CHECK(heap.allocate(600) != 0);
}

}  // namespace
}  // namespace warpemu::emulator
