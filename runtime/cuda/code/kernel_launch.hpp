// A launch with its arguments, as a stream or a graph's node holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/cuda/code/launch_attributes.hpp"
#include "runtime/cuda/code/modules.hpp"
#include "runtime/cuda/queue.hpp"

namespace warpemu::emulator {
struct Shape;
}

namespace warpemu::cuda {

struct LaunchGeometry {
  LaunchGeometry(const Function& function, const LaunchConfig& config);

  [[nodiscard]] emulator::Shape shape() const;
  /// Refuses a geometry that the function cannot run in.
  void check_for(const Function& target) const;

  Dimensions grid;
  Dimensions block;
  unsigned shared_bytes;
  LaunchAttributes attributes;
};

struct KernelLaunch {
  /// `arguments` points to each argument. Otherwise `extra` says where they lie packed.
  KernelLaunch(const Function& target, FunctionHandle handle, const LaunchConfig& config, void** arguments,
               void** extra);

  /// Where each argument lies in `packed`.
  [[nodiscard]] std::vector<void*> argument_pointers();
  [[nodiscard]] const std::string& name() const;
  void set_attributes(const LaunchAttributes& attributes);

  /// As the program gave it, so perhaps a kernel.
  FunctionHandle given_handle;
  FunctionHandle function;
  const Context* context;
  std::shared_ptr<emulator::LoadedModule> module;
  std::uint32_t kernel;
  LaunchGeometry geometry;
  std::vector<std::byte> packed;
};

Ticket submit(KernelLaunch launch, Slot slot);

}  // namespace warpemu::cuda
