#include "runtime/cuda/code/kernel_launch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "emulator/facts.hpp"
#include "emulator/launch.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

constexpr std::uint64_t largest_portable_cluster = 8;

/// `extra` is a list of keys, each followed by its value.
std::span<const std::byte> packed_arguments(void** extra) {
  const std::byte* data = nullptr;
  const std::size_t* size = nullptr;
  for (;; extra += 2) {
    switch (std::bit_cast<LaunchKey>(extra[0])) {
      case LaunchKey::arguments: data = static_cast<const std::byte*>(extra[1]); break;
      case LaunchKey::argument_bytes: size = static_cast<const std::size_t*>(extra[1]); break;
      case LaunchKey::end: return {data, data != nullptr && size != nullptr ? *size : 0};
      default: throw Refusal(Status::invalid_value);
    }
  }
}

std::vector<std::byte> pack(const emulator::Executable& executable, void** arguments, void** extra) {
  require(arguments == nullptr || extra == nullptr);
  const isa::Function& kernel = executable.kernel();
  const std::span<const std::byte> given = extra != nullptr ? packed_arguments(extra) : std::span<const std::byte>();
  if (given.size() > executable.parameters.bytes) {
    refuse_loudly(Status::launch_out_of_resources,
                  fmt::format("a launch of '{}' has {} bytes of arguments, and its parameters take {}", kernel.name,
                              given.size(), executable.parameters.bytes));
  }
  std::vector<std::byte> packed(executable.parameters.bytes);
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    const isa::Variable& parameter = executable.image->module().variables[kernel.parameters[index].index];
    const std::size_t offset = executable.parameters.offsets[index];
    const void* const value = arguments != nullptr                      ? arguments[index]
                              : offset + parameter.size <= given.size() ? given.data() + offset
                                                                        : nullptr;
    if (value == nullptr) {
      refuse_loudly(Status::invalid_value, fmt::format("a launch of '{}' has no argument for its parameter '{}'",
                                                       kernel.name, parameter.name));
    }
    std::memcpy(packed.data() + offset, value, parameter.size);
  }
  return packed;
}

Status status_of(emulator::Misfit::Kind misfit) {
  switch (misfit) {
    case emulator::Misfit::Kind::cluster: return Status::invalid_cluster_size;
    case emulator::Misfit::Kind::too_large_to_cooperate: return Status::cooperative_launch_too_large;
    default: return Status::invalid_value;
  }
}

}  // namespace

LaunchGeometry::LaunchGeometry(const Function& function, const LaunchConfig& config)
    : grid(config.grid), block(config.block), shared_bytes(config.shared_bytes) {
  if (function.setting(FunctionAttribute::cluster_width)) {
    const auto side = [&](FunctionAttribute which) { return static_cast<std::uint32_t>(function.attribute(which)); };
    attributes.set(LaunchAttributeId::cluster,
                   {.dimensions = {side(FunctionAttribute::cluster_width), side(FunctionAttribute::cluster_height),
                                   side(FunctionAttribute::cluster_depth)}},
                   Holder::launch);
  }
  for (const LaunchAttribute& attribute : at(config.attributes, config.attribute_count)) {
    if (attribute.id != LaunchAttributeId::ignore) attributes.set(attribute.id, attribute.value, Holder::launch);
  }
}

emulator::Shape LaunchGeometry::shape() const {
  emulator::Shape shape{.grid = grid, .block = block, .dynamic_shared_bytes = shared_bytes};
  if (attributes.is_empty()) return shape;
  shape.is_cooperative = attributes.get(LaunchAttributeId::cooperative).number != 0;
  if (const Dimensions cluster = attributes.get(LaunchAttributeId::cluster).dimensions; cluster != Dimensions{})
    shape.cluster = cluster;
  return shape;
}

KernelLaunch::KernelLaunch(const Function& target, FunctionHandle handle, const LaunchConfig& config, void** arguments,
                           void** extra)
    : given_handle(handle),
      function(target.handle),
      context(target.module->context),
      module(target.module->loaded),
      kernel(target.index),
      geometry(target, config) {
  geometry.check_for(target);
  packed = pack(target.executable(), arguments, extra);
}

void LaunchGeometry::check_for(const Function& target) const {
  const emulator::Executable& executable = target.executable();
  const emulator::Shape shape = this->shape();
  const auto refuse = [&](Status status, std::string_view reason) {
    refuse_loudly(status, fmt::format("cannot launch '{}': {}", executable.kernel().name, reason));
  };
  if (const auto misfit = find_misfit(executable, shape, driver().profile()))
    refuse(status_of(misfit->kind), misfit->message);
  if (shared_bytes != 0) {
    const auto most = static_cast<unsigned>(target.attribute(FunctionAttribute::max_dynamic_shared_bytes));
    if (shared_bytes > most) {
      refuse(Status::invalid_value, fmt::format("{} bytes of dynamic shared memory are more than its limit of {}; "
                                                "raise that with cudaFuncAttributeMaxDynamicSharedMemorySize",
                                                shared_bytes, most));
    }
  }
  const std::optional<isa::Extent>& cluster =
      shape.cluster ? shape.cluster : executable.kernel().tuning.required_cluster;
  if (cluster && emulator::volume(*cluster) > largest_portable_cluster &&
      target.attribute(FunctionAttribute::allows_large_clusters) == 0) {
    refuse(Status::invalid_cluster_size,
           "a cluster of more than 8 blocks needs cudaFuncAttributeNonPortableClusterSizeAllowed");
  }
}

const std::string& KernelLaunch::name() const { return module->module().functions[kernel].name; }

void KernelLaunch::set_attributes(const LaunchAttributes& attributes) {
  LaunchGeometry changed = geometry;
  changed.attributes = attributes;
  changed.check_for(get<Function>(function));
  geometry = std::move(changed);
}

std::vector<void*> KernelLaunch::argument_pointers() {
  std::vector<void*> pointers;
  for (const std::uint32_t offset : module->executable(kernel).parameters.offsets)
    pointers.push_back(packed.data() + offset);
  return pointers;
}

Ticket submit(KernelLaunch launch, Slot slot) {
  return submit_grid(slot, {std::move(launch.module), launch.kernel, launch.geometry.shape(), std::move(launch.packed),
                            static_cast<unsigned>(launch.context->device)});
}

}  // namespace warpemu::cuda
