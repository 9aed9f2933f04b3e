// Modules, libraries, linking, and the attributes and launches of their functions.
#include <bit>
#include <cstring>

#include "tests/runtime/cuda/program.hpp"

namespace warpemu::cuda {
namespace {

TEST_CASE_FIXTURE(Program, "a module has variables and functions") {
  DeviceAddress table = 0;
  std::size_t size = 0;
  REQUIRE(cuModuleGetGlobal_v2(&table, &size, module, "table") == success);
  CHECK(size == 12);
  CHECK(launch(1, 10, {}, table, 2) == success);
  CHECK(download(table, 3) == Words{17, 18, 9});
  CHECK(cuMemFree_v2(table) == invalid_value);
  CHECK(cuModuleGetGlobal_v2(&table, &size, module, "absent") == not_found);
  FunctionHandle absent{};
  CHECK(cuModuleGetFunction(&absent, module, "absent") == not_found);
  CHECK(result_of(cuModuleGetFunctionCount, module) == 5);
  CHECK(result_of(cuFuncGetModule, affine) == module);
  CHECK(std::string(result_of(cuFuncGetName, affine)) == "affine");
  std::size_t offset = 0;
  CHECK(cuFuncGetParamInfo(affine, 2, &offset, &size) == success);
  CHECK(offset == 8);
  CHECK(cuFuncGetParamInfo(affine, 3, &offset, &size) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "stale handles are refused" * doctest::test_suite("emulated")) {
  const DeviceAddress table = result_of(cuModuleGetGlobal_v2, nullptr, module, "table");
  CHECK(cuModuleUnload(module) == success);
  CHECK(cuModuleUnload(module) == invalid_handle);
  CHECK(launch(1, 1) == invalid_handle);
  CHECK(cuMemsetD8_v2(table, 0, 1) == invalid_value);
  CHECK(cuEventQuery(static_cast<EventHandle>(stream)) == invalid_handle);
  CHECK(cuStreamDestroy_v2(stream) == success);
  CHECK(cuStreamQuery(stream) == invalid_handle);
}

TEST_CASE_FIXTURE(Program, "a module that does not load says why" * doctest::test_suite("emulated")) {
  std::string log(32, '?');
  const std::array options{JitOption::error_log_bytes, JitOption::error_log};
  std::array<void*, 2> values{std::bit_cast<void*>(std::uintptr_t{20}), log.data()};
  CHECK(cuModuleLoadDataEx(&module, ".version 8.0\nnonsense", 2, options.data(), values.data()) == invalid_ptx);
  CHECK(log.starts_with("<ptx>:"));
  CHECK(log.substr(19, 2) == std::string{'\0', '?'});
  CHECK(std::bit_cast<std::uintptr_t>(values[0]) == 19);

  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR "/absent.ptx") == file_not_found);
  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR) == file_not_found);
  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR "/CMakeLists.txt") == invalid_image);
  CHECK(cuModuleLoadData(&module, ".version 99.0\n.target sm_90\n") == unsupported_ptx_version);
  CHECK(cuModuleLoad(&module, WARPEMU_SOURCE_DIR "/samples/saxpy/saxpy.ptx") == success);

  const LibraryOption preserved = LibraryOption::binary_is_preserved;
  void* yes = &log;
  const LibraryHandle lazy = result_of(cuLibraryLoadData, "nonsense", nullptr, nullptr, 0, &preserved, &yes, 1);
  CHECK(cuLibraryGetKernel(&affine, lazy, "affine") == invalid_image);
  CHECK(cuLibraryGetKernel(&affine, lazy, "affine") == invalid_image);
  CHECK(cuLibraryUnload(lazy) == success);
}

TEST_CASE_FIXTURE(Program, "a library's kernels and their attributes outlive a reset") {
  const LibraryHandle library = result_of(cuLibraryLoadData, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0);
  const FunctionHandle kernel = result_of(cuLibraryGetKernel, library, "affine");
  CHECK(cuKernelSetAttribute(FunctionAttribute::max_dynamic_shared_bytes, 60000, kernel, 0) == success);
  CHECK(cuMemsetD32_v2(result_of(cuLibraryGetGlobal, nullptr, library, "table"), 0, 3) == success);
  CHECK(cuDevicePrimaryCtxReset_v2(0) == success);

  Program again;
  again.affine = kernel;
  const DeviceAddress table = result_of(cuLibraryGetGlobal, nullptr, library, "table");
  CHECK(again.launch(2, 0, {}, table, 3, 60000) == success);
  CHECK(download(table, 3) == Words{14, 16, 18});
  CHECK(*std::bit_cast<const int*>(result_of(cuLibraryGetManaged, nullptr, library, "tally")) == 5);
  DeviceAddress address = 0;
  CHECK(cuLibraryGetManaged(&address, nullptr, library, "table") == not_found);
  CHECK(cuModuleUnload(result_of(cuLibraryGetModule, library)) == not_permitted);
  CHECK(cuLibraryUnload(library) == success);
}

TEST_CASE_FIXTURE(Program, "a linked image can be copied and loaded later") {
  const std::string header = ".version 7.0\n.target sm_75\n.address_size 64\n";
  const std::array units{header + ".visible .global .u32 answer = 42;", header + R"(.extern .global .u32 answer;
                           .visible .entry tell(.param .u64 out) {
                             .reg .u64 address; .reg .u32 value;
                             ld.param.u64 address, [out]; ld.global.u32 value, [answer]; st.global.u32 [address], value;
                           })"};
  LinkHandle link{};
  REQUIRE(cuLinkCreate_v2(0, nullptr, nullptr, &link) == success);
  for (const std::string& unit : units) {
    CHECK(cuLinkAddData_v2(link, InputType::ptx, unit.c_str(), unit.size() + 1, "unit", 0, nullptr, nullptr) ==
          success);
  }
  void* image = nullptr;
  std::size_t bytes = 0;
  REQUIRE(cuLinkComplete(link, &image, &bytes) == success);
  const std::string kept(static_cast<const char*>(image), bytes);
  CHECK(cuLinkDestroy(link) == success);

  module = result_of(cuModuleLoadData, kept.data());
  void* argument = &words;
  CHECK(cuLaunchKernel(function("tell"), 1, 1, 1, 1, 1, 1, 0, {}, &argument, nullptr) == success);
  CHECK(first_word() == 42);
}

TEST_CASE_FIXTURE(Program, "arguments come as pointers, packed, or one by one") {
  CHECK(launch(1, 5, {}, words + 4, 2) == success);
  struct {
    std::uint32_t factor, amount;
    DeviceAddress values;
  } packed{1, 100, words};
  std::size_t size = sizeof packed;
  std::array<void*, 5> extra{std::bit_cast<void*>(LaunchKey::arguments), &packed,
                             std::bit_cast<void*>(LaunchKey::argument_bytes), &size, nullptr};
  CHECK(cuLaunchKernel(affine, 1, 1, 1, 2, 1, 1, 0, {}, nullptr, extra.data()) == success);
  CHECK(cuLaunchKernel(affine, 1, 1, 1, 2, 1, 1, 0, {}, nullptr, nullptr) == invalid_value);

  CHECK(cuFuncSetBlockShape(affine, 3, 1, 1) == success);
  CHECK(cuParamSeti(affine, 0, 2) == success);
  CHECK(cuParamSeti(affine, 4, 1) == success);
  CHECK(cuParamSetv(affine, 8, &words, sizeof words) == success);
  CHECK(cuParamSetSize(affine, 16) == success);
  CHECK(cuLaunchGrid(affine, 1, 1) == success);
  CHECK(download(words) == Words{201, 211, 11, 0});
}

TEST_CASE_FIXTURE(Program, "a bad launch is refused and leaves the context usable") {
  CHECK(launch(1, 1, {}, words, 0) == invalid_value);
  CHECK(launch(1, 1, {}, words, 1025) == invalid_value);
  CHECK(launch(1, 1, {}, words, 4, 48 * 1024 + 1) == invalid_value);
  CHECK(cuFuncSetAttribute(affine, FunctionAttribute::max_dynamic_shared_bytes, 227 * 1024 + 1) == invalid_value);
  CHECK(cuFuncSetAttribute(affine, FunctionAttribute::max_dynamic_shared_bytes, 227 * 1024) == success);
  CHECK(launch(1, 1, {}, words, 4, 227 * 1024) == success);
  CHECK(cuLaunchCooperativeKernel(function("stop"), 1000, 1, 1, 1024, 1, 1, 0, {}, nullptr) ==
        cooperative_launch_too_large);
  CHECK(download(words) == Words{1, 1, 1, 1});
}

TEST_CASE_FIXTURE(Program, "a launch can ask for clusters") {
  const FunctionHandle ranks = function("ranks");
  DeviceAddress results = result_of(cuMemAlloc_v2, 64);
  void* argument = &results;
  const auto launch_in = [&](unsigned blocks, unsigned cluster) {
    const LaunchAttribute attribute{LaunchAttributeId::cluster, {.dimensions = {cluster, 1, 1}}};
    const LaunchConfig config{{blocks, 1, 1}, {1, 1, 1}, 0, {}, &attribute, 1};
    return cuLaunchKernelEx(&config, ranks, &argument, nullptr);
  };
  CHECK(launch_in(6, 3) == success);
  CHECK(download(results, 6) == Words{0, 1, 2, 0, 1, 2});
  CHECK(launch_in(5, 2) == invalid_cluster_size);
  CHECK(launch_in(16, 16) == invalid_cluster_size);
  CHECK(cuFuncSetAttribute(ranks, FunctionAttribute::allows_large_clusters, 1) == success);
  CHECK(launch_in(16, 16) == success);
  CHECK(download(results + 60, 1) == Words{15});
}

TEST_CASE_FIXTURE(Program, "attributes and occupancy follow from a kernel's needs") {
  const FunctionHandle ranks = function("ranks");
  const auto attribute = [&](FunctionAttribute which) { return result_of(cuFuncGetAttribute, which, ranks); };
  CHECK(attribute(FunctionAttribute::max_threads_per_block) == 256);
  CHECK(attribute(FunctionAttribute::shared_bytes) == 1000);
  CHECK(attribute(FunctionAttribute::max_dynamic_shared_bytes) == 48152);
  CHECK(attribute(FunctionAttribute::preferred_shared_carveout) == -1);
  CHECK(cuFuncSetAttribute(ranks, FunctionAttribute::registers, 8) == invalid_value);

  const auto blocks = [&](FunctionHandle of, int threads, std::size_t shared_bytes) {
    return result_of(cuOccupancyMaxActiveBlocksPerMultiprocessor, of, threads, shared_bytes);
  };
  CHECK(blocks(affine, 32, 0) == 32);
  CHECK(blocks(affine, 700, 0) == 2);
  CHECK(blocks(affine, 32, 20000) == 11);
  CHECK(blocks(affine, 32, 20100) == 10);
  CHECK(blocks(affine, 32, 60000) == 0);
  CHECK(blocks(affine, 2000, 0) == 0);
  CHECK(blocks(ranks, 512, 0) == 4);
  int threads = 0;
  CHECK(result_of(cuOccupancyMaxPotentialBlockSize, &threads, affine, nullptr, 0, 600) == 4 * 132);
  CHECK(threads == 512);
  CHECK(result_of(cuOccupancyAvailableDynamicSMemPerBlock, affine, 8, 32) == 29184);
}

}  // namespace

}  // namespace warpemu::cuda
