// What a CUDA context owns, and the ways to find it by a handle or an address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <warpemu/warpemu.hpp>

#include "runtime/cuda/driver_api.hpp"

namespace warpemu::cuda {

/// The shared memory that a block may use, static and dynamic together, unless its function opts in to more.
inline constexpr std::size_t default_shared_limit = std::size_t{48} * 1024;

struct Function {
  Kernel kernel;
  /// From `cuFuncSetAttribute`.
  std::optional<std::size_t> max_dynamic_shared_bytes;
};

/// Where a device address points.
struct Place {
  Buffer buffer;
  std::size_t offset;
};

/// Not thread-safe: `Driver` locks around it. A bad handle, name or address throws `Refusal`.
class Context {
 public:
  explicit Context(Device device) : device_(std::move(device)) {}

  [[nodiscard]] Device& device() { return device_; }

  [[nodiscard]] DeviceAddress allocate(std::size_t bytes);
  void free(DeviceAddress address);
  /// The range must lie within one allocation or variable.
  [[nodiscard]] Place locate(DeviceAddress address, std::size_t bytes) const;

  [[nodiscard]] ModuleHandle add(Module module);
  /// Takes its functions and variables with it.
  void unload(ModuleHandle module);
  [[nodiscard]] FunctionHandle find_function(ModuleHandle module, const std::string& name);
  [[nodiscard]] Buffer find_variable(ModuleHandle module, const std::string& name);
  [[nodiscard]] Function& function(FunctionHandle handle);

 private:
  struct Region {
    Buffer buffer;
    bool is_variable;
  };

  struct LoadedModule {
    Module module;
    std::unordered_map<std::string, FunctionHandle> functions;
    std::vector<DeviceAddress> variables;
  };

  LoadedModule& loaded(ModuleHandle handle);

  Device device_;
  std::map<DeviceAddress, Region> regions_;
  std::unordered_map<ModuleHandle, LoadedModule> modules_;
  std::unordered_map<FunctionHandle, Function> functions_;
  std::uint64_t allocations_made_ = 0;
};

}  // namespace warpemu::cuda
