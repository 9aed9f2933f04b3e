// libcuda.so.1, called as a CUDA program calls it.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cuda/api/modules.hpp"

namespace warpemu::cuda {
namespace {

using enum Status;
using Words = std::vector<std::uint32_t>;

constexpr const char* ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 table[3] = {7, 8, 9};
.visible .entry add(.param .u32 amount_param, .param .u64 values)
{
    .reg .u32 thread, amount;
    .reg .u64 element;
    mov.u32 thread, %tid.x;
    ld.param.u32 amount, [amount_param];
    ld.param.u64 element, [values];
    mad.wide.u32 element, thread, 4, element;
    red.global.add.u32 [element], amount;
    ret;
}
.visible .entry stop() { trap; }
)";

/// A fresh context with the module above and four zeroed words.
struct Program {
  Program() {
    REQUIRE(cuInit(0) == success);
    REQUIRE(cuDevicePrimaryCtxRetain(&context, 0) == success);
    REQUIRE(cuCtxSetCurrent(context) == success);
    REQUIRE(cuModuleLoadData(&module, ptx) == success);
    REQUIRE(cuModuleGetFunction(&add, module, "add") == success);
    REQUIRE(cuMemAlloc_v2(&words, 16) == success);
    REQUIRE(cuMemsetD8_v2(words, 0, 16) == success);
  }
  ~Program() { CHECK(cuDevicePrimaryCtxRelease_v2(0) == success); }

  [[nodiscard]] Status launch(std::uint32_t amount, DeviceAddress values, unsigned threads = 4,
                              unsigned shared_bytes = 0) const {
    std::array<void*, 2> arguments{&amount, &values};
    return cuLaunchKernel(add, 1, 1, 1, threads, 1, 1, shared_bytes, {}, arguments.data(), nullptr);
  }

  ContextHandle context{};
  ModuleHandle module{};
  FunctionHandle add{};
  DeviceAddress words = 0;
};

Words download(DeviceAddress address, std::size_t count = 4) {
  Words words(count);
  REQUIRE(cuMemcpyDtoH_v2(words.data(), address, count * 4) == success);
  return words;
}

/// The exit status of a forked child that runs `body`.
int in_child(int (*body)()) {
  const pid_t child = fork();
  if (child == 0) _exit(body());
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(WIFEXITED(status));
  return WEXITSTATUS(status);
}

TEST_CASE_FIXTURE(Program, "the device describes itself") {
  int count = 0;
  int major = 0;
  std::array<char, 12> name{};
  CHECK(cuDeviceGetCount(&count) == success);
  CHECK(count == 1);
  CHECK(cuDeviceGet(&count, 1) == invalid_device);
  CHECK(cuDeviceGetName(name.data(), name.size(), 0) == success);
  CHECK(std::string(name.data()) == "NVIDIA H100");
  CHECK(cuDeviceGetAttribute(&major, 75, 0) == success);
  CHECK(major == 9);
}

TEST_CASE("a status has a name and a description") {
  const char* text = nullptr;
  REQUIRE(cuGetErrorName(illegal_address, &text) == success);
  CHECK(std::string(text) == "CUDA_ERROR_ILLEGAL_ADDRESS");
  REQUIRE(cuGetErrorString(success, &text) == success);
  CHECK(std::string(text) == "no error");
  CHECK(cuGetErrorName(Status{12345}, &text) == invalid_value);
  CHECK(text == nullptr);
}

TEST_CASE_FIXTURE(Program, "arguments come as pointers or packed") {
  CHECK(launch(5, words + 4, 2) == success);
  struct {
    std::uint32_t amount;
    DeviceAddress values;
  } packed{100, words};
  std::size_t size = sizeof packed;
  std::array<void*, 5> extra{std::bit_cast<void*>(LaunchKey::arguments), &packed,
                             std::bit_cast<void*>(LaunchKey::argument_bytes), &size, nullptr};
  CHECK(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, {}, nullptr, extra.data()) == success);
  size = 12;
  CHECK(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, {}, nullptr, extra.data()) == invalid_value);
  CHECK(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, {}, nullptr, nullptr) == invalid_value);
  CHECK(download(words) == Words{100, 105, 5, 0});
}

TEST_CASE_FIXTURE(Program, "a bad launch is refused and leaves the context usable") {
  CHECK(launch(1, words, 0) == invalid_value);
  CHECK(launch(1, words, 1025) == invalid_value);
  CHECK(launch(1, words, 4, 48 * 1024 + 1) == invalid_value);
  CHECK(cuFuncSetAttribute(add, FunctionAttribute::max_dynamic_shared_bytes, 227 * 1024 + 1) == invalid_value);
  CHECK(cuFuncSetAttribute(add, FunctionAttribute::max_dynamic_shared_bytes, 227 * 1024) == success);
  CHECK(launch(1, words, 4, 227 * 1024) == success);
  CHECK(download(words) == Words{1, 1, 1, 1});
}

TEST_CASE_FIXTURE(Program, "fills and copies cover exactly their range") {
  constexpr std::size_t count = 200'003;
  Words expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  DeviceAddress first = 0;
  DeviceAddress second = 0;
  REQUIRE(cuMemAlloc_v2(&first, count * 4) == success);
  REQUIRE(cuMemAlloc_v2(&second, count * 4) == success);
  CHECK(cuMemcpyHtoD_v2(first, expected.data(), count * 4) == success);
  CHECK(cuMemsetD32_v2(second, 0, count) == success);
  CHECK(cuMemcpyDtoD_v2(second + 4, first + 4, (count - 1) * 4) == success);
  CHECK(download(second, count) == expected);

  CHECK(cuMemsetD16_v2(second + 4, 0x1234, (count - 2) * 2) == success);
  std::fill(expected.begin() + 1, expected.end() - 1, 0x12341234);
  CHECK(download(second, count) == expected);
}

TEST_CASE_FIXTURE(Program, "bad addresses and sizes are refused") {
  std::array<char, 32> host{};
  DeviceAddress address = 0;
  CHECK(cuMemAlloc_v2(&address, 0) == invalid_value);
  CHECK(cuMemAlloc_v2(&address, SIZE_MAX) == out_of_memory);
  CHECK(cuMemcpyDtoH_v2(host.data(), words + 8, 9) == invalid_value);
  CHECK(cuMemcpyHtoD_v2(8, host.data(), 1) == invalid_value);
  CHECK(cuMemsetD32_v2(words + 2, 0, 1) == invalid_value);
  CHECK(cuMemsetD32_v2(words, 0, SIZE_MAX / 4 + 2) == invalid_value);
  CHECK(cuMemFree_v2(words + 4) == invalid_value);
  CHECK(cuMemFree_v2(words) == success);
  CHECK(cuMemFree_v2(words) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "variables and functions live as long as their module") {
  DeviceAddress table = 0;
  std::size_t size = 0;
  REQUIRE(cuModuleGetGlobal_v2(&table, &size, module, "table") == success);
  CHECK(size == 12);
  CHECK(launch(10, table, 2) == success);
  CHECK(download(table, 3) == Words{17, 18, 9});
  CHECK(cuMemFree_v2(table) == invalid_value);
  CHECK(cuModuleGetGlobal_v2(&table, &size, module, "absent") == not_found);
  CHECK(cuModuleGetFunction(&add, module, "absent") == not_found);

  CHECK(cuModuleUnload(module) == success);
  CHECK(cuModuleUnload(module) == invalid_handle);
  CHECK(launch(1, words) == invalid_handle);
  CHECK(cuMemsetD8_v2(table, 0, 1) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "a module that does not load says why") {
  std::string log(32, '?');
  const std::array options{JitOption::error_log_bytes, JitOption::error_log};
  std::array<void*, 2> values{std::bit_cast<void*>(std::uintptr_t{20}), log.data()};
  CHECK(cuModuleLoadDataEx(&module, "\nnonsense", 2, options.data(), values.data()) == invalid_ptx);
  CHECK(log.starts_with("<ptx>:2:"));
  CHECK(log.substr(19, 2) == std::string{'\0', '?'});
  CHECK(std::bit_cast<std::uintptr_t>(values[0]) == 19);

  CHECK(cuModuleLoadData(&module, "") == invalid_ptx);
  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR "/absent.ptx") == file_not_found);
  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR "/CMakeLists.txt") == invalid_ptx);
  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR "/samples/saxpy/saxpy.ptx") == success);
}

TEST_CASE_FIXTURE(Program, "a fault fails every call until the context is reset") {
  Status fault = success;
  SUBCASE("out of bounds") {
    fault = illegal_address;
    CHECK(launch(1, words, 5) == success);
  }
  SUBCASE("misaligned") {
    fault = misaligned_address;
    CHECK(launch(1, words + 1, 1) == success);
  }
  SUBCASE("trap") {
    fault = launch_failed;
    FunctionHandle stop{};
    REQUIRE(cuModuleGetFunction(&stop, module, "stop") == success);
    CHECK(cuLaunchKernel(stop, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, nullptr) == success);
  }
  CHECK(cuCtxSynchronize() == fault);
  CHECK(cuCtxSynchronize() == fault);
  CHECK(cuMemAlloc_v2(&words, 4) == fault);
  CHECK(launch(1, words) == fault);

  CHECK(cuDevicePrimaryCtxReset_v2(0) == success);
  CHECK(cuCtxSynchronize() == context_is_destroyed);
  const Program again;
  CHECK(launch(1, again.words) == invalid_handle);
  CHECK(again.launch(3, again.words) == success);
  CHECK(download(again.words) == Words{3, 3, 3, 3});
}

TEST_CASE_FIXTURE(Program, "host threads share the context once they make it current") {
  const auto work = [&] {
    CHECK(cuCtxSynchronize() == invalid_context);
    CHECK(cuCtxSetCurrent(context) == success);
    for (int round = 0; round < 25; ++round) {
      DeviceAddress scratch = 0;
      CHECK(cuMemAlloc_v2(&scratch, 64) == success);
      CHECK(launch(1, words) == success);
      CHECK(cuMemFree_v2(scratch) == success);
    }
  };
  std::array threads{std::thread(work), std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  CHECK(download(words) == Words{100, 100, 100, 100});
}

TEST_CASE_FIXTURE(Program, "a forked child gets an error and leaves its parent alone") {
  CHECK(launch(1, words) == success);
  CHECK(Status{in_child([] { return static_cast<int>(cuCtxSynchronize()); })} == not_initialized);
  CHECK(Status{in_child([] { return static_cast<int>(cuInit(0)); })} == not_initialized);
  CHECK(download(words) == Words{1, 1, 1, 1});
}

/// Made before the driver starts, so destroyed after any static object that the driver could make.
const struct LastUser {
  ~LastUser() {
    ContextHandle context{};
    ModuleHandle module{};
    FunctionHandle add{};
    DeviceAddress word = 0;
    std::uint32_t value = 21;
    std::array<void*, 2> arguments{&value, &word};
    const std::array statuses{cuInit(0),
                              cuDevicePrimaryCtxRetain(&context, 0),
                              cuCtxSetCurrent(context),
                              cuModuleLoadData(&module, ptx),
                              cuModuleGetFunction(&add, module, "add"),
                              cuMemAlloc_v2(&word, 4),
                              cuMemsetD32_v2(word, value, 1),
                              cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, {}, arguments.data(), nullptr),
                              cuMemcpyDtoH_v2(&value, word, 4)};
    if (statuses == decltype(statuses){} && value == 42) return;
    std::fputs("the driver failed in a static destructor\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }
} last_user;

}  // namespace
}  // namespace warpemu::cuda
