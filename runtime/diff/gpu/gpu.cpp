#include "runtime/diff/gpu/gpu.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ranges>
#include <string_view>
#include <thread>
#include <utility>

#include "runtime/api/messages.hpp"
#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/memory.hpp"
#include "runtime/cuda/api/modules.hpp"
#include "runtime/cuda/api/streams.hpp"

namespace warpemu::diff {
namespace {

namespace fs = std::filesystem;
using cuda::Status;

/// A kernel must opt in to a larger cluster.
constexpr int portable_cluster_blocks = 8;
constexpr auto optimisation_level = static_cast<cuda::JitOption>(7);

/// The options of the driver's compiler, and what it complains of.
class Compilation {
  static constexpr std::size_t log_bytes = 2048;
  std::array<char, log_bytes + 1> log_{};

 public:
  explicit Compilation(bool optimises) : count(optimises ? 2 : 3) {}
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  void check(const Driver& driver, Status status) const {
    if (status == Status::success) return;
    std::string_view complaints(log_.data());
    while (complaints.ends_with('\n')) complaints.remove_suffix(1);
    throw DriverError(fmt::format("the GPU's driver refuses the PTX with {}{}{}", driver.name_of(status),
                                  complaints.empty() ? "" : ":\n", complaints),
                      status);
  }

  unsigned count;
  std::array<cuda::JitOption, 3> options{cuda::JitOption::error_log, cuda::JitOption::error_log_bytes,
                                         optimisation_level};
  std::array<void*, 3> values{log_.data(), reinterpret_cast<void*>(log_bytes), nullptr};
};

fs::path find_device_runtime() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  std::vector<fs::path> toolkits;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!variable(name).empty()) toolkits.emplace_back(variable(name));
  }
  std::error_code error;
  for (const auto folder : std::views::split(variable("PATH"), ':')) {
    const fs::path nvcc = fs::canonical(fs::path(folder.begin(), folder.end()) / "nvcc", error);
    if (!error) toolkits.push_back(nvcc.parent_path().parent_path());
  }
  toolkits.insert(toolkits.end(), {"/usr/local/cuda", "/usr"});
  for (const fs::path& toolkit : toolkits) {
    for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu"}) {
      if (fs::path path = toolkit / folder / "libcudadevrt.a"; fs::exists(path, error)) return path;
    }
  }
  internal::refuse("on a GPU, nested launches need libcudadevrt.a of the CUDA toolkit; set CUDA_HOME to its folder");
}

cuda::Dimensions to_dimensions(const Dim3& sides) { return {sides.x, sides.y, sides.z}; }

}  // namespace

Gpu::Gpu(Driver driver) : driver_(std::move(driver)) {
  DRIVER_CALL(driver_, cuInit, 0);
  // The context is never released, since making another takes most of a second.
  cuda::ContextHandle context{};
  DRIVER_CALL(driver_, cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER_CALL(driver_, cuCtxSetCurrent, context);
}

Gpu::~Gpu() {
  for (; !releases_.empty(); releases_.pop_back()) releases_.back()();
}

cuda::ModuleHandle Gpu::load(const std::string& ptx, bool optimises) {
  Compilation compilation(optimises);
  cuda::ModuleHandle module{};
  compilation.check(
      driver_, DRIVER_FUNCTION(driver_, cuModuleLoadDataEx)(&module, ptx.c_str(), compilation.count,
                                                            compilation.options.data(), compilation.values.data()));
  at_end([=, unload = DRIVER_FUNCTION(driver_, cuModuleUnload)] { unload(module); });
  return module;
}

cuda::ModuleHandle Gpu::link_with_device_runtime(const std::string& ptx) {
  if (driver_.is_ours()) return load(ptx);
  const fs::path library = find_device_runtime();
  Compilation compilation(true);
  const auto check = [&](Status status) { compilation.check(driver_, status); };
  cuda::LinkHandle link{};
  DRIVER_CALL(driver_, cuLinkCreate_v2, compilation.count, compilation.options.data(), compilation.values.data(),
              &link);
  at_end([=, destroy = DRIVER_FUNCTION(driver_, cuLinkDestroy)] { destroy(link); });
  check(DRIVER_FUNCTION(driver_, cuLinkAddData_v2)(link, cuda::InputType::ptx, ptx.c_str(), ptx.size() + 1, "job.ptx",
                                                   0, nullptr, nullptr));
  check(
      DRIVER_FUNCTION(driver_, cuLinkAddFile_v2)(link, cuda::InputType::library, library.c_str(), 0, nullptr, nullptr));
  void* image = nullptr;
  std::size_t bytes = 0;
  check(DRIVER_FUNCTION(driver_, cuLinkComplete)(link, &image, &bytes));
  cuda::ModuleHandle module{};
  check(DRIVER_FUNCTION(driver_, cuModuleLoadData)(&module, image));
  at_end([=, unload = DRIVER_FUNCTION(driver_, cuModuleUnload)] { unload(module); });
  return module;
}

cuda::FunctionHandle Gpu::function(cuda::ModuleHandle module, const std::string& name) const {
  cuda::FunctionHandle function{};
  DRIVER_CALL(driver_, cuModuleGetFunction, &function, module, name.c_str());
  return function;
}

cuda::DeviceAddress Gpu::variable(cuda::ModuleHandle module, const std::string& name) const {
  cuda::DeviceAddress address = 0;
  std::size_t bytes = 0;
  DRIVER_CALL(driver_, cuModuleGetGlobal_v2, &address, &bytes, module, name.c_str());
  return address;
}

cuda::DeviceAddress Gpu::allocate(std::size_t bytes) {
  cuda::DeviceAddress address = 0;
  DRIVER_CALL(driver_, cuMemAlloc_v2, &address, std::max<std::size_t>(bytes, 1));
  at_end([=, free = DRIVER_FUNCTION(driver_, cuMemFree_v2)] { free(address); });
  return address;
}

void Gpu::write(cuda::DeviceAddress to, std::span<const std::byte> bytes) const {
  DRIVER_CALL(driver_, cuMemcpyHtoD_v2, to, bytes.data(), bytes.size());
}

void Gpu::read(cuda::DeviceAddress from, std::span<std::byte> bytes) const {
  DRIVER_CALL(driver_, cuMemcpyDtoH_v2, bytes.data(), from, bytes.size());
}

cuda::StreamHandle Gpu::create_stream() {
  cuda::StreamHandle stream{};
  DRIVER_CALL(driver_, cuStreamCreate, &stream, 0);
  at_end([=, destroy = DRIVER_FUNCTION(driver_, cuStreamDestroy_v2)] { destroy(stream); });
  return streams_.emplace_back(stream);
}

cuda::EventHandle Gpu::record(cuda::StreamHandle stream) {
  cuda::EventHandle event{};
  DRIVER_CALL(driver_, cuEventCreate, &event, cuda::event_has_no_timing);
  at_end([=, destroy = DRIVER_FUNCTION(driver_, cuEventDestroy_v2)] { destroy(event); });
  DRIVER_CALL(driver_, cuEventRecord, event, stream);
  return event;
}

void Gpu::launch(cuda::FunctionHandle function, const LaunchShape& shape, std::span<const Argument> arguments,
                 cuda::StreamHandle stream) const {
  using cuda::FunctionAttribute;
  const auto shared_bytes = static_cast<int>(std::min<std::size_t>(shape.shared_bytes, 1U << 30));
  if (shared_bytes > 0) {
    DRIVER_CALL(driver_, cuFuncSetAttribute, function, FunctionAttribute::max_dynamic_shared_bytes, shared_bytes);
  }
  std::vector<cuda::LaunchAttribute> attributes;
  if (shape.cooperative) attributes.push_back({cuda::LaunchAttributeId::cooperative, {.number = 1}});
  if (const std::optional<Dim3>& cluster = shape.cluster) {
    attributes.push_back({cuda::LaunchAttributeId::cluster, {.dimensions = to_dimensions(*cluster)}});
    if (cluster->x * cluster->y * cluster->z > portable_cluster_blocks) {
      DRIVER_CALL(driver_, cuFuncSetAttribute, function, FunctionAttribute::allows_large_clusters, 1);
    }
  }
  std::vector<void*> values;
  for (const Argument& argument : arguments) values.push_back(const_cast<std::byte*>(argument.bytes().data()));
  const cuda::LaunchConfig config{to_dimensions(shape.grid),
                                  to_dimensions(shape.block),
                                  static_cast<unsigned>(shared_bytes),
                                  stream,
                                  attributes.data(),
                                  static_cast<unsigned>(attributes.size())};
  DRIVER_CALL(driver_, cuLaunchKernelEx, &config, function, values.data(), nullptr);
}

void Gpu::synchronize(double timeout) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(timeout);
  const auto is_busy = [query = DRIVER_FUNCTION(driver_, cuStreamQuery)](cuda::StreamHandle stream) {
    return query(stream) == Status::not_ready;
  };
  while (timeout > 0 && std::ranges::any_of(streams_, is_busy)) {
    if (Clock::now() > deadline) {
      releases_.clear();  // Each would wait for the kernel.
      driver_.check(Status::launch_timeout, "waiting");
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  driver_.check(DRIVER_FUNCTION(driver_, cuCtxSynchronize)(), "cuCtxSynchronize");
}

bool is_fault(const DriverError& error) {
  constexpr auto stack_error = static_cast<Status>(714);
  const Status status = error.status();
  return status == Status::illegal_address || status == Status::launch_timeout || status == Status::assertion ||
         status == Status::uncorrectable_ecc || (status >= stack_error && status <= Status::launch_failed);
}

}  // namespace warpemu::diff
