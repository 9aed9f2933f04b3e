#include "runtime/cli/job/on_gpu.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "frontend/frontend.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/arguments.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/streams.hpp"
#include "runtime/diff/gpu/output_tap.hpp"

namespace warpemu::cli {
namespace {

using internal::Access;

/// Runs `action`, and takes what the driver refuses for bad input from `origin`.
template <class Action>
decltype(auto) ask_driver(const Origin& origin, const Action& action) {
  try {
    return action();
  } catch (const diff::DriverError& error) {
    if (diff::is_fault(error)) throw;
    origin.fail(error.what());
  }
}

bool calls_device_runtime(const isa::Module& module) {
  return std::ranges::any_of(module.functions, [](const isa::Function& function) {
    return !function.is_defined && (function.name.starts_with("cuda") || function.name.starts_with("__cudaCDP"));
  });
}

/// The GPU gets the user's own text where it takes that, so that no mistake of our front end can reach both sides.
cuda::ModuleHandle load_code(diff::Gpu& gpu, const Job& job, const Module& module, bool optimises) {
  const isa::Module& code = Access::state(module).ptx.module->module();
  const isa::DeviceProfile& profile = Access::core(module).profile();
  if (calls_device_runtime(code)) return gpu.link_with_device_runtime(frontend::print_for_assembler(code, profile));
  if (job.ptx.size() == 1) {
    try {
      const std::string text = read_ptx(job.ptx.front(), job, profile);
      if (text.find(".version") != std::string::npos) return gpu.load(text, optimises);
    } catch (const diff::DriverError&) {
      // It may be in an encoding, or use a liberty, that only warpemu knows.
    }
  }
  return gpu.load(frontend::print_module(code), optimises);
}

}  // namespace

GpuExecution::GpuExecution(const Job& job, const diff::Driver& driver, bool optimises)
    : Execution(job),
      gpu_(driver),
      code_(ask_driver(job.ptx.front().origin, [&] { return load_code(gpu_, job, module(), optimises); })) {
  for (const Declaration& buffer : job.buffers) {
    if (buffer.address) buffer.origin.fail("only the emulator can put a buffer at a given 'address'");
    addresses_[buffer.name] =
        ask_driver(buffer.origin, [&] { return gpu_.allocate(workspace().find(buffer.name).buffer.size()); });
  }
  for (const Declaration& variable : job.variables) {
    addresses_[variable.name] = ask_driver(variable.origin, [&] { return gpu_.variable(code_, variable.name); });
  }
  for (const ImageDeclaration& image : job.images) ask_driver(image.origin, [&] { add_image(image); });
  ask_driver({}, [&] { set_limits(); });
}

void GpuExecution::add_image(const ImageDeclaration& declaration) {
  const emulator::TextureTable& table = Access::core(device()).machine.environment().textures();
  const emulator::TextureObject& object = *table.find(workspace().find_image(declaration.name)->handle());
  const diff::GpuImage& image =
      images_.try_emplace(declaration.name, gpu_, object, addresses_.at(declaration.buffer.text)).first->second;
  const std::uint64_t handle = addresses_[declaration.name] = image.handle();
  if (!declaration.variable) return;
  const std::string& name = declaration.variable->text;
  const std::vector<isa::Variable>& variables = Access::state(module()).ptx.module->module().variables;
  const auto is_reference = [&](const isa::Variable& variable) {
    return variable.name == name && !variable.owner && isa::kind_of(variable.type) == isa::TypeKind::opaque;
  };
  if (std::ranges::any_of(variables, is_reference)) return image.bind(code_, name);
  gpu_.write(gpu_.variable(code_, name), std::as_bytes(std::span(&handle, 1)));
}

/// A limit that is not set costs nothing, and a GPU without nested launches refuses some.
void GpuExecution::set_limits() const {
  const auto set = [&](cuda::Limit limit, std::uint64_t Options::* option) {
    const std::uint64_t value = job().options.*option;
    if (value != Options{}.*option) DRIVER_CALL(gpu_.driver(), cuCtxSetLimit, limit, value);
  };
  set(cuda::Limit::pending_launches, &Options::pending_launches);
  set(cuda::Limit::sync_depth, &Options::sync_depth);
  set(cuda::Limit::heap_bytes, &Options::heap_bytes);
}

Ending GpuExecution::run() {
  for (const auto& [name, entry] : workspace().entries()) {
    const cuda::DeviceAddress address = addresses_.at(name);
    const std::uint64_t width = isa::bytes_of(entry.array.type);
    for_each_chunk(entry.array,
                   [&](std::uint64_t first, Elements in) { gpu_.write(address + first * width, in.bytes()); });
  }
  console::flush();
  const diff::OutputTap capture;
  try {
    submit();
    gpu_.synchronize(job().options.timeout * static_cast<double>(job().launches.size()));
  } catch (const diff::DriverError& error) {
    if (!diff::is_fault(error)) throw;
    return {capture.text(), gpu_.driver().name_of(error.status())};
  }
  for (const auto& [name, entry] : workspace().entries()) {
    Array results = entry.array;
    results.read = [&, address = addresses_.at(name), width = isa::bytes_of(results.type)](
                       std::uint64_t first, Elements out) { gpu_.read(address + first * width, out.bytes()); };
    Buffer buffer = entry.buffer;
    copy(results, buffer);
  }
  return {.output = capture.text()};
}

void GpuExecution::submit() {
  // Loading a kernel can wait for those that run, which may be waiting for it.
  std::map<const Launch*, cuda::FunctionHandle> functions;
  std::map<std::string_view, cuda::StreamHandle> streams;
  for (const Launch& launch : job().launches) {
    if (!streams.contains(launch.order.stream)) streams[launch.order.stream] = gpu_.create_stream();
    if (!launch.copy) functions[&launch] = gpu_.function(code_, choose_kernel(module(), job(), launch).name());
  }
  std::map<std::string_view, cuda::EventHandle> events;
  for (const Launch& launch : job().launches) {
    const Order& order = launch.order;
    const cuda::StreamHandle stream = streams.at(order.stream);
    ask_driver(launch.origin, [&] {
      for (const Text& event : order.waits)
        DRIVER_CALL(gpu_.driver(), cuStreamWaitEvent, stream, events.at(event.text), 0);
      launch.copy ? queue_copy(*launch.copy, stream) : queue_launch(launch, functions.at(&launch), stream);
      if (!order.record.empty()) events[order.record] = gpu_.record(stream);
    });
  }
}

void GpuExecution::queue_copy(const Copy& copy, cuda::StreamHandle stream) {
  const auto address_of = [&](const Selection& range) {
    return addresses_.at(range.name) + workspace().offset_of(range);
  };
  const std::uint64_t bytes = workspace().select(copy.from).bytes();
  const cuda::DeviceAddress to = address_of(copy.to);
  cuda::DeviceAddress from = address_of(copy.from);
  if (bytes == 0) return;
  if (from < to + bytes && to < from + bytes) {
    const cuda::DeviceAddress aside = gpu_.allocate(bytes);
    DRIVER_CALL(gpu_.driver(), cuMemcpyDtoDAsync_v2, aside, std::exchange(from, aside), bytes, stream);
  }
  DRIVER_CALL(gpu_.driver(), cuMemcpyDtoDAsync_v2, to, from, bytes, stream);
}

void GpuExecution::queue_launch(const Launch& launch, cuda::FunctionHandle function, cuda::StreamHandle stream) {
  std::vector<const diff::GpuImage*> images;
  for (const ImageDeclaration& image : job().images) {
    if (image.variable || launch.mentions(image.name)) images.push_back(&images_.at(image.name));
  }
  for (const diff::GpuImage* image : images) image->before_launch(stream);
  const Kernel kernel = choose_kernel(module(), job(), launch);
  gpu_.launch(function, launch.shape, bind_arguments(launch, kernel, workspace(), addresses_), stream);
  for (const diff::GpuImage* image : images) image->after_launch(stream);
}

}  // namespace warpemu::cli
