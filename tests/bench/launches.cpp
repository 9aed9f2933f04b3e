// Measures how many empty grids warpemu starts in a second, and the memory of a large launch tree. Fails past limits.
#include "runtime/cuda/api/launches.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

#include <fmt/core.h>
#include <sys/resource.h>
#include <warpemu/warpemu.hpp>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/modules.hpp"

namespace {

constexpr double least_children_per_second = 1e6;
constexpr double least_host_launches_per_second = 5e5;
constexpr double most_tree_megabytes = 10;

constexpr auto ptx = R"(
.visible .entry empty() { ret; }

.visible .entry parent() { launch empty, 1, 1; }

// Counts itself, and launches a child from each of its two threads.
.visible .entry tree(.param .u64 count, .param .u32 levels) {
  .reg .pred %first, %more;
  .reg .b32 %thread, %below;
  .reg .b64 %count;
  ld.param.u64 %count, [count];
  ld.param.u32 %below, [levels];
  mov.u32 %thread, %tid.x;
  setp.eq.u32 %first, %thread, 0;
  @%first red.global.add.u32 [%count], 1;
  sub.u32 %below, %below, 1;
  setp.ne.u32 %more, %below, 0;
  @%more launch tree, 1, 2, (%count, %below);
}
)";

/// The best of five runs.
template <class Device, class Work>
double per_second(double count, Device& device, const Work& work) {
  double best = 0;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    device.synchronize();
    best = std::max(best, count / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

bool verdict(const std::string& text, bool passed) {
  fmt::print("{}{}\n", text, passed ? "" : "  FAILED");
  return passed;
}

bool check_tree() {
  warpemu::Device device;
  const warpemu::Kernel tree = device.load(ptx).kernel("tree");
  const auto grow = [&](std::uint32_t levels) {
    const warpemu::Buffer count = device.allocate(sizeof(std::uint32_t));
    device.launch(tree, {{1}, {2}}, {count, levels});
    return count.read<std::uint32_t>().front();
  };
  const std::uint32_t few = grow(10);
  const double before = peak_megabytes();
  const std::uint32_t many = grow(20);
  const double growth = peak_megabytes() - before;
  return verdict(fmt::format("peak memory of a tree of {} grids, over one of {}: {:+.1f} MB (under {})", many, few,
                             growth, most_tree_megabytes),
                 many == (1U << 20) - 1 && growth < most_tree_megabytes);
}

bool check_children() {
  warpemu::Device device({.threads = 1});
  const warpemu::Kernel parent = device.load(ptx).kernel("parent");
  const double rate = per_second(4000 * 256, device, [&] { device.launch(parent, {{4000}, {256}}); });
  return verdict(fmt::format("empty child grids on one thread: {:.2f} million a second (at least {})", rate / 1e6,
                             least_children_per_second / 1e6),
                 rate >= least_children_per_second);
}

bool check_host_launches() {
  constexpr int launches = 500'000;
  warpemu::Device device;
  const warpemu::Kernel empty = device.load(ptx).kernel("empty");
  const double rate = per_second(launches, device, [&] {
    for (int i = 0; i < launches; ++i) device.launch(empty, {});
  });
  return verdict(fmt::format("empty host launches in one stream: {:.2f} million a second (at least {})", rate / 1e6,
                             least_host_launches_per_second / 1e6),
                 rate >= least_host_launches_per_second);
}

bool check_driver_launches() {
  namespace cuda = warpemu::cuda;
  constexpr int launches = 500'000;
  struct {
    void expect(cuda::Status status) { works = works && status == cuda::Status::success; }
    void synchronize() { expect(cuda::cuCtxSynchronize()); }

    bool works = true;
  } driver;
  cuda::ContextHandle context{};
  cuda::ModuleHandle module{};
  cuda::FunctionHandle empty{};
  driver.expect(cuda::cuInit(0));
  driver.expect(cuda::cuCtxCreate_v2(&context, 0, 0));
  driver.expect(cuda::cuModuleLoadData(&module, ptx));
  driver.expect(cuda::cuModuleGetFunction(&empty, module, "empty"));
  const double rate = per_second(launches, driver, [&] {
    for (int i = 0; i < launches; ++i)
      driver.expect(cuda::cuLaunchKernel(empty, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, nullptr));
  });
  return verdict(fmt::format("the same through cuLaunchKernel: {:.2f} million a second (at least {})", rate / 1e6,
                             least_host_launches_per_second / 1e6),
                 driver.works && rate >= least_host_launches_per_second);
}

}  // namespace

int main() {
  // The tree goes first, since the peak of memory never falls.
  const bool tree = check_tree();
  const bool children = check_children();
  const bool host = check_host_launches();
  const bool driver = check_driver_launches();
  return tree && children && host && driver ? 0 : 1;
}
