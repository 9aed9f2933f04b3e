// Allocations, copies, fills, pools and mappings.
#include <algorithm>
#include <bit>
#include <numeric>

#include <sys/mman.h>

#include "runtime/cuda/api/virtual_memory.hpp"
#include "tests/runtime/cuda/program.hpp"

namespace warpemu::cuda {
namespace {

constexpr Location first_device{Location::Type::device, 0};

template <class Value>
Value attribute_of(DeviceAddress address, PointerAttribute attribute) {
  Value value{};
  void* place = &value;
  REQUIRE(cuPointerGetAttributes(1, &attribute, &place, address) == success);
  return value;
}

Words counting(std::size_t count) {
  Words values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_CASE_FIXTURE(Program, "a copy takes host memory above 1 GiB, where the heap of a fixed-address program grows") {
  void* const host = mmap(std::bit_cast<void*>(std::uintptr_t{0x5000'0000}), 4096, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(host != MAP_FAILED);
  DeviceAddress device = 0;
  REQUIRE(cuMemAlloc_v2(&device, 16) == success);
  CHECK(cuMemcpyHtoD_v2(device, host, 16) == success);
  CHECK(cuMemcpyDtoH_v2(host, device, 16) == success);
  munmap(host, 4096);
}

TEST_CASE_FIXTURE(Program, "fills and copies cover exactly their range") {
  constexpr std::size_t count = 200'003;
  Words expected = counting(count);
  const DeviceAddress first = result_of(cuMemAlloc_v2, count * 4);
  const DeviceAddress second = result_of(cuMemAlloc_v2, count * 4);
  CHECK(cuMemcpyHtoD_v2(first, expected.data(), count * 4) == success);
  CHECK(cuMemsetD32_v2(second, 0, count) == success);
  CHECK(cuMemcpyDtoD_v2(second + 4, first + 4, (count - 1) * 4) == success);
  CHECK(download(second, count) == expected);

  CHECK(cuMemsetD16_v2(second + 4, 0x1234, (count - 2) * 2) == success);
  std::fill(expected.begin() + 1, expected.end() - 1, 0x12341234);
  CHECK(download(second, count) == expected);
  CHECK(cuMemsetD2D32_v2(first + 4, 12, 77, 2, 2) == success);
  CHECK(download(first, 7) == Words{0, 77, 77, 3, 77, 77, 6});
}

TEST_CASE_FIXTURE(Program, "a box is copied between different pitches") {
  const Words source = counting(60);
  std::size_t pitch = 0;
  const DeviceAddress pitched = result_of(cuMemAllocPitch_v2, &pitch, 12, 6, 4);
  CHECK(pitch == 512);
  const Side3D on_device{
      .x_bytes = 4, .y = 1, .type = MemoryType::device, .device = pitched, .pitch = pitch, .height = 3};
  Copy3D in{{.x_bytes = 8, .y = 1, .z = 1, .type = MemoryType::host, .host = source.data(), .pitch = 20, .height = 4},
            on_device,
            8,
            2,
            2};
  CHECK(cuMemcpy3D_v2(&in) == success);
  Words result(8);
  const Copy3D out{on_device, {.type = MemoryType::host, .host = result.data()}, 8, 2, 2};
  CHECK(cuMemcpy3D_v2(&out) == success);
  CHECK(result == Words{27, 28, 32, 33, 47, 48, 52, 53});
  in.from.pitch = 4;
  CHECK(cuMemcpy3D_v2(&in) == invalid_value);

  const Copy2D rows{{.x_bytes = 8, .y = 4, .type = MemoryType::device, .device = pitched, .pitch = pitch},
                    {.type = MemoryType::host, .host = result.data(), .pitch = 8},
                    4,
                    2};
  CHECK(cuMemcpy2D_v2(&rows) == success);
  CHECK(result == Words{48, 28, 53, 33, 47, 48, 52, 53});
}

TEST_CASE_FIXTURE(Program, "bad addresses and sizes are refused") {
  std::array<char, 32> host{};
  DeviceAddress address = 0;
  CHECK(cuMemAlloc_v2(&address, 0) == invalid_value);
  CHECK(cuMemAlloc_v2(&address, std::size_t{1} << 50) == out_of_memory);
  CHECK(cuMemcpyDtoH_v2(host.data(), words + 8, 9) == invalid_value);
  CHECK(cuMemcpyHtoD_v2(8, host.data(), 1) == invalid_value);
  CHECK(cuMemcpyDtoD_v2(words, address_of(host.data()), 1) == invalid_value);
  CHECK(cuMemsetD32_v2(words + 2, 0, 1) == invalid_value);
  CHECK(cuMemFreeHost(std::bit_cast<void*>(words)) == invalid_value);
  CHECK(cuMemFree_v2(words + 4) == invalid_value);
  CHECK(cuMemFree_v2(words) == success);
  CHECK(cuMemFree_v2(words) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "sizes that overflow are refused" * doctest::test_suite("emulated")) {
  DeviceAddress address = 0;
  CHECK(cuMemAlloc_v2(&address, SIZE_MAX) == out_of_memory);
  CHECK(cuMemAllocManaged(&address, SIZE_MAX, 1) == out_of_memory);
  CHECK(cuMemsetD32_v2(words, 0, SIZE_MAX / 4 + 2) == invalid_value);
  CHECK(cuMemsetD2D8_v2(words, SIZE_MAX / 2 + 1, 0, 1, 3) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "a pageable source may change as soon as an asynchronous copy returns") {
  Words values{1, 2, 3, 4};
  block(stream);
  CHECK(cuMemcpyHtoDAsync_v2(words, values.data(), 16, stream) == success);
  values.assign(4, 0);
  release();
  CHECK(cuMemcpyDtoHAsync_v2(values.data(), words, 16, stream) == success);
  CHECK(values == Words{1, 2, 3, 4});
}

TEST_CASE_FIXTURE(Program, "kernels reach managed and registered memory") {
  const DeviceAddress managed = result_of(cuMemAllocManaged, 16, 1);
  *std::bit_cast<int*>(managed) = 20;
  Words own{1, 2, 3, 4};
  CHECK(cuMemHostRegister_v2(own.data(), 16, 0) == success);
  CHECK(cuMemHostRegister_v2(own.data() + 1, 4, 0) == host_memory_already_registered);
  CHECK(launch(2, 2, {}, managed, 1) == success);
  CHECK(launch(3, 0, {}, result_of(cuMemHostGetDevicePointer_v2, own.data(), 0)) == success);
  CHECK(cuCtxSynchronize() == success);
  CHECK(*std::bit_cast<int*>(managed) == 42);
  CHECK(own == Words{3, 6, 9, 12});
  CHECK(cuMemHostUnregister(own.data()) == success);
  CHECK(cuMemHostUnregister(own.data()) == host_memory_not_registered);
  CHECK(result_of(cuMemHostGetFlags, flag) == 2);
}

TEST_CASE_FIXTURE(Program, "an address tells what it is") {
  using enum PointerAttribute;
  const DeviceAddress managed = result_of(cuMemAllocManaged, 16, 1);
  const DeviceAddress pageable = address_of(&managed);
  CHECK(attribute_of<MemoryType>(words + 4, memory_type) == MemoryType::device);
  CHECK(attribute_of<MemoryType>(managed, memory_type) == MemoryType::device);
  CHECK(attribute_of<MemoryType>(address_of(flag), memory_type) == MemoryType::host);
  CHECK(attribute_of<MemoryType>(pageable, memory_type) == MemoryType::none);
  CHECK(attribute_of<unsigned>(managed, is_managed) == 1);
  CHECK(attribute_of<unsigned>(words, is_managed) == 0);
  CHECK(attribute_of<DeviceAddress>(words + 4, range_start) == words);
  CHECK(attribute_of<DeviceAddress>(words, host_pointer) == 0);
  CHECK(attribute_of<DeviceAddress>(pageable, host_pointer) == pageable);
  CHECK(attribute_of<int>(pageable, PointerAttribute::device) == -2);
  CHECK(attribute_of<ContextHandle>(words, PointerAttribute::context) == Program::context);
  MemoryType type{};
  CHECK(cuPointerGetAttribute(&type, memory_type, pageable) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "advice holds for the pages that it is given for") {
  constexpr std::size_t half = 2 << 20;
  const DeviceAddress managed = result_of(cuMemAllocManaged, 2 * half, 1);
  const auto ask = [&](RangeAttribute attribute, std::size_t bytes) {
    int value = 0;
    REQUIRE(cuMemRangeGetAttribute(&value, sizeof value, attribute, managed, bytes) == success);
    return value;
  };
  CHECK(cuMemAdvise(managed, half, Advice::set_read_mostly, 0) == success);
  CHECK(cuMemPrefetchAsync(managed, half, -1, stream) == success);
  CHECK(cuMemAdvise(managed, 2 * half, Advice::set_accessed_by, 0) == success);
  CHECK(cuCtxSynchronize() == success);
  CHECK(ask(RangeAttribute::read_mostly, half) == 1);
  CHECK(ask(RangeAttribute::read_mostly, 2 * half) == 0);
  CHECK(ask(RangeAttribute::last_prefetch_device, half) == -1);
  CHECK(ask(RangeAttribute::preferred_device, half) == -2);
  CHECK(ask(RangeAttribute::accessed_by, 2 * half) == 0);
  CHECK(cuMemPrefetchAsync(words, 4, 0, stream) == invalid_value);
  CHECK(cuMemPrefetchAsync(managed, 3 * half, 0, stream) == invalid_value);
  CHECK(cuMemPrefetchAsync(managed, half, 70, stream) == invalid_device);
}

TEST_CASE_FIXTURE(Program, "a pool counts what streams take from it") {
  const PoolProperties properties{.type = AllocationType::pinned, .location = first_device};
  const PoolHandle pool = result_of(cuMemPoolCreate, &properties);
  const auto count = [&](PoolAttribute attribute) {
    std::uint64_t value = 0;
    REQUIRE(cuMemPoolGetAttribute(pool, attribute, &value) == success);
    return value;
  };
  CHECK(cuDeviceSetMemPool(0, pool) == success);
  const DeviceAddress scratch = result_of(cuMemAllocAsync, 1024, stream);
  CHECK(count(PoolAttribute::used_bytes) == 1024);
  CHECK(count(PoolAttribute::reserved_bytes) == 32 << 20);
  CHECK(cuMemsetD32Async(scratch, 3, 4, stream) == success);
  CHECK(launch(5, 0, stream, scratch) == success);
  CHECK(cuMemcpyDtoDAsync_v2(words, scratch, 16, stream) == success);
  CHECK(cuMemFreeAsync(scratch, stream) == success);
  CHECK(cuStreamSynchronize(stream) == success);
  CHECK(first_word() == 15);
  CHECK(count(PoolAttribute::used_bytes) == 0);
  CHECK(count(PoolAttribute::reserved_bytes) == 0);
  CHECK(count(PoolAttribute::most_used_bytes) == 1024);
  CHECK(cuMemPoolDestroy(pool) == success);
  CHECK(result_of(cuDeviceGetMemPool, 0) == result_of(cuDeviceGetDefaultMemPool, 0));
  CHECK(cuMemPoolDestroy(result_of(cuDeviceGetDefaultMemPool, 0)) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "memory can be mapped twice, and mappings that touch make one range") {
  const PhysicalProperties properties{.type = AllocationType::pinned, .location = first_device};
  const std::size_t granule = result_of(cuMemGetAllocationGranularity, &properties, 0);
  CHECK(granule == 2 << 20);
  const DeviceAddress start = result_of(cuMemAddressReserve, 3 * granule, 0, 0, 0);
  const PhysicalHandle memory = result_of(cuMemCreate, granule, &properties, 0);
  CHECK(cuMemMap(start, granule, 0, memory, 0) == success);
  CHECK(cuMemMap(start + granule, granule, 0, memory, 0) == success);
  CHECK(cuMemMap(start, granule, 0, memory, 0) == invalid_value);
  CHECK(cuMemRelease(memory) == success);
  const Access access{first_device, 3};
  CHECK(cuMemSetAccess(start, 2 * granule, &access, 1) == success);
  CHECK(result_of(cuMemGetAccess, &first_device, start) == 3);
  CHECK(attribute_of<MemoryType>(start, PointerAttribute::memory_type) == MemoryType::device);

  const DeviceAddress seam = start + granule - 8;
  CHECK(cuMemcpyHtoD_v2(seam, counting(4).data(), 16) == success);
  CHECK(launch(10, 1, {}, seam) == success);
  CHECK(download(seam) == Words{1, 11, 21, 31});
  CHECK(download(start, 2) == Words{21, 31});
  CHECK(cuMemsetD8_v2(start + 2 * granule, 0, 1) == invalid_value);
  CHECK(cuMemAddressFree(start, 3 * granule) == invalid_value);
  CHECK(cuMemUnmap(start, 2 * granule) == success);
  CHECK(cuMemAddressFree(start, 3 * granule) == success);
}

}  // namespace

}  // namespace warpemu::cuda
