// The library as a guest in a process: its names, its output, forks and the end.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/cuda/program.hpp"

namespace warpemu::cuda {
namespace {

/// The exit status of a forked child that runs `body`.
Status in_child(Status (*body)()) {
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(body()));
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(WIFEXITED(status));
  return Status{WEXITSTATUS(status)};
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

TEST_CASE("a call is found by its name, a version and a default stream") {
  int outcome = -1;
  const auto look_up = [&](const char* name, int version, std::uint64_t flags = 0) {
    void* function = &outcome;
    CHECK(cuGetProcAddress_v2(name, &function, version, flags, &outcome) == success);
    return function;
  };
  const auto exported = [](const char* name) { return dlsym(RTLD_DEFAULT, name); };
  CHECK(look_up("cuMemAlloc", 3020) == exported("cuMemAlloc_v2"));
  CHECK(look_up("cuCtxCreate", 11030) == exported("cuCtxCreate_v2"));
  CHECK(look_up("cuCtxCreate", 11040) == exported("cuCtxCreate_v3"));
  CHECK(look_up("cuMemcpyHtoD", 12000, 2) == exported("cuMemcpyHtoD_v2_ptds"));
  CHECK(look_up("cuMemFree", 12000, 2) == exported("cuMemFree_v2"));
  CHECK(outcome == 0);
  CHECK(look_up("cuLaunchKernelEx", 11000) == nullptr);
  CHECK(outcome == 2);
  CHECK(look_up("cuMem", 12000) == nullptr);
  CHECK(outcome == 1);
}

TEST_CASE_FIXTURE(Program, "a call that is not supported says so once" * doctest::test_suite("emulated")) {
  const auto call = reinterpret_cast<Status (*)(int)>(dlsym(RTLD_DEFAULT, "cuCheckpointProcessUnlock"));
  REQUIRE((call != nullptr));
  CHECK(written_to(STDERR_FILENO, [&] {
          CHECK(call(0) == not_supported);
          CHECK(call(0) == not_supported);
        }) == "warpemu: error: cuCheckpointProcessUnlock is not supported\n");
}

TEST_CASE_FIXTURE(Program, "what a kernel prints appears when the host waits") {
  const FunctionHandle greet = function("greet");
  CHECK(written_to(STDOUT_FILENO, [&] {
          cuLaunchKernel(greet, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, nullptr);
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
          std::puts("before");
          cuCtxSynchronize();
          std::puts("after");
        }) == "before\ndevice\nafter\n");
}

TEST_CASE_FIXTURE(Program, "a forked child gets an error and leaves its parent alone") {
  CHECK(launch(1, 1) == success);
  CHECK(in_child([] { return cuCtxSynchronize(); }) == not_initialized);
  CHECK(in_child([] { return cuInit(0); }) == not_initialized);
  CHECK(download(words) == Words{1, 1, 1, 1});
}

/// Made before the driver starts, so destroyed after any static object that the driver could make. NVIDIA's fails here.
const struct LastUser {
  ~LastUser() {
    ContextHandle context{};
    ModuleHandle module{};
    FunctionHandle affine{};
    DeviceAddress word = 0;
    std::uint32_t value = 6;
    std::array<void*, 3> arguments{&value, &value, &word};
    const std::array statuses{cuInit(0),
                              cuDevicePrimaryCtxRetain(&context, 0),
                              cuCtxSetCurrent(context),
                              cuModuleLoadData(&module, ptx),
                              cuModuleGetFunction(&affine, module, "affine"),
                              cuMemAlloc_v2(&word, 4),
                              cuMemsetD32_v2(word, value, 1),
                              cuLaunchKernel(affine, 1, 1, 1, 1, 1, 1, 0, {}, arguments.data(), nullptr),
                              cuMemcpyDtoH_v2(&value, word, 4)};
    if (statuses == decltype(statuses){} && value == 42) return;
    std::fputs("the driver failed in a static destructor\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }
} last_user;

}  // namespace

}  // namespace warpemu::cuda
