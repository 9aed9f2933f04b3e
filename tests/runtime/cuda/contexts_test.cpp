// Devices, contexts, limits and faults.
#include <fstream>
#include <set>
#include <thread>

#include <unistd.h>

#include "tests/runtime/cuda/program.hpp"

namespace warpemu::cuda {
namespace {

TEST_CASE_FIXTURE(Program, "the device describes itself") {
  std::array<char, 12> name{};
  int number = 0;
  CHECK(cuDeviceGet(&number, result_of(cuDeviceGetCount)) == invalid_device);
  CHECK(cuDeviceGetName(name.data(), name.size(), 0) == success);
  CHECK(std::string(name.data(), 8) == "NVIDIA H");
  CHECK(cuDeviceGetAttribute(&number, 1000, 0) == invalid_value);
  std::array<char, 16> bus{};
  CHECK(cuDeviceGetPCIBusId(bus.data(), bus.size(), 0) == success);
  CHECK(result_of(cuDeviceGetByPCIBusId, bus.data()) == 0);
  CHECK(result_of(cuDeviceGetProperties, 0)[9] == 32);
}

TEST_CASE_FIXTURE(Program, "attributes and limits are those recorded on an H100" * doctest::test_suite("emulated")) {
  const std::set<int> denied{96, 103, 107, 110, 112, 114, 116, 117, 118, 119, 121, 124, 125, 128, 129};
  std::ifstream table(WARPEMU_SOURCE_DIR "/tests/conformance/reference/h100-attributes.tsv");
  std::string name;
  std::string recorded;
  REQUIRE(std::getline(table, name));
  int rows = 0;
  for (int number = 0; table >> name >> number >> std::ws && std::getline(table, recorded); ++rows) {
    CAPTURE(name);
    if (name.starts_with("CU_LIMIT")) {
      std::size_t value = 0;
      const Status status = cuCtxGetLimit(&value, Limit{number});
      CHECK((status == success ? std::to_string(value) : "error " + std::to_string(static_cast<int>(status))) ==
            recorded);
    } else {
      CHECK(result_of(cuDeviceGetAttribute, number, 0) == (denied.contains(number) ? 0 : std::stoi(recorded)));
    }
  }
  CHECK(rows > 150);
}

TEST_CASE_FIXTURE(Program, "limits keep what they are set to") {
  CHECK(cuCtxSetLimit(Limit::heap_bytes, 32 << 20) == success);
  CHECK(result_of(cuCtxGetLimit, Limit::heap_bytes) == 32 << 20);
  CHECK(cuCtxSetLimit(Limit::stack_bytes, 2001) == success);
  CHECK(result_of(cuCtxGetLimit, Limit::stack_bytes) == 2016);
  CHECK(cuCtxSetLimit(Limit::stack_bytes, 1 << 20) == invalid_value);
  CHECK(cuCtxSetLimit(Limit::sync_depth, 4) == unsupported_limit);
  CHECK(cuCtxSetLimit(Limit{50}, 4) == invalid_value);
  CHECK(cuDevicePrimaryCtxReset_v2(0) == success);
  const Program again;
  CHECK(result_of(cuCtxGetLimit, Limit::heap_bytes) == 8 << 20);
}

TEST_CASE_FIXTURE(Program, "each thread has a stack of contexts") {
  const ContextHandle created = result_of(cuCtxCreate_v2, 0, 0);
  CHECK(result_of(cuCtxGetCurrent) == created);
  CHECK(cuCtxPushCurrent_v2(context) == success);
  CHECK(result_of(cuCtxPopCurrent_v2) == context);
  CHECK(launch(1, 1) == invalid_handle);
  std::thread([&] {
    CHECK(result_of(cuCtxGetCurrent) == ContextHandle::none);
    CHECK(cuCtxSynchronize() == invalid_context);
    CHECK(cuCtxPopCurrent_v2(nullptr) == invalid_context);
  }).join();
  CHECK(cuCtxDestroy_v2(created) == success);
  CHECK(result_of(cuCtxGetCurrent) == context);
  CHECK(cuCtxDestroy_v2(context) == invalid_context);
}

TEST_CASE_FIXTURE(Program, "a reset releases all that the context had") {
  unsigned flags = 0;
  int is_active = 1;
  CHECK(cuDevicePrimaryCtxReset_v2(0) == success);
  CHECK(cuDevicePrimaryCtxGetState(0, &flags, &is_active) == success);
  CHECK(is_active == 0);
  CHECK(cuCtxSynchronize() == context_is_destroyed);
  CHECK(result_of(cuDevicePrimaryCtxRetain, 0) == context);
  CHECK(cuMemFree_v2(words) == invalid_value);
  CHECK(cuDevicePrimaryCtxRelease_v2(0) == success);
}

TEST_CASE_FIXTURE(Program,
                  "a fault is reported once, and fails every call until a reset" * doctest::test_suite("emulated")) {
  Status fault = success;
  SUBCASE("out of bounds") {
    fault = illegal_address;
    CHECK(launch(1, 1, {}, words, 5) == success);
  }
  SUBCASE("misaligned") {
    fault = misaligned_address;
    CHECK(launch(1, 1, {}, words + 1, 1) == success);
  }
  SUBCASE("trap") {
    fault = launch_failed;
    CHECK(cuLaunchKernel(function("stop"), 1, 1, 1, 1, 1, 1, 0, {}, nullptr, nullptr) == success);
  }
// ThreadSanitizer has a thread of its own, which for all warpemu knows could end the wait.
#ifndef __SANITIZE_THREAD__
  SUBCASE("a wait that nothing can end") {
    fault = launch_timeout;
    CHECK(cuStreamWaitValue32_v2(stream, words, 1, 0) == success);
  }
#endif
  Status told = success;
  CHECK(cuStreamAddCallback(
            {}, [](StreamHandle, Status status, void* out) { *static_cast<Status*>(out) = status; }, &told, 0) ==
        success);
  CHECK(written_to(STDERR_FILENO, [&] { CHECK(cuCtxSynchronize() == fault); }).find(": error: ") != std::string::npos);
  CHECK(told == fault);
  CHECK(written_to(STDERR_FILENO, [&] {
          CHECK(cuCtxSynchronize() == fault);
          CHECK(cuStreamQuery(stream) == fault);
          CHECK(cuMemAlloc_v2(&words, 4) == fault);
          CHECK(launch(1, 1) == fault);
          CHECK(cuDevicePrimaryCtxReset_v2(0) == success);
        }).empty());

  const Program again;
  CHECK(launch(1, 1, {}, again.words) == invalid_handle);
  CHECK(again.launch(1, 3) == success);
  CHECK(download(again.words) == Words{3, 3, 3, 3});
}

TEST_CASE_FIXTURE(Program,
                  "devices have their own variables, and reach each other's memory" * doctest::test_suite("emulated")) {
  REQUIRE(result_of(cuDeviceGetCount) == 2);
  const Program second(1);
  CHECK(result_of(cuCtxGetDevice) == 1);
  CHECK(result_of(cuDeviceGetUuid_v2, 0) != result_of(cuDeviceGetUuid_v2, 1));
  CHECK(result_of(cuDeviceCanAccessPeer, 1, 0) == 1);
  CHECK(result_of(cuDeviceCanAccessPeer, 1, 1) == 0);
  CHECK(cuCtxDisablePeerAccess(context) == peer_access_not_enabled);
  CHECK(cuCtxEnablePeerAccess(context, 0) == success);
  CHECK(cuCtxEnablePeerAccess(context, 0) == peer_access_already_enabled);
  CHECK(second.launch(1, 6, {}, words) == success);
  CHECK(cuMemcpyPeer(second.words, second.context, words, context, 8) == success);
  CHECK(download(second.words) == Words{6, 6, 0, 0});

  const LibraryHandle library = result_of(cuLibraryLoadData, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0);
  const auto variable = [&](const char* name) { return result_of(cuLibraryGetGlobal, nullptr, library, name); };
  const std::array on_second{variable("table"), variable("tally")};
  const std::size_t free_on_second = result_of(cuMemGetInfo_v2, nullptr);
  CHECK(cuCtxSetCurrent(context) == success);
  CHECK(variable("table") != on_second[0]);
  CHECK(variable("tally") == on_second[1]);
  std::ignore = result_of(cuMemAlloc_v2, 1000);
  CHECK(result_of(cuMemGetInfo_v2, nullptr) == free_on_second - 1000);
  CHECK(cuLibraryUnload(library) == success);
}

}  // namespace

}  // namespace warpemu::cuda
