// The functions of CUDA's device runtime that `launch` calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "frontend/resolution/context.hpp"
#include "frontend/resolution/emitter.hpp"

namespace warpemu::frontend {

inline constexpr Text wait_function = "cudaDeviceSynchronize";

/// The runtime has two generations, with different names. Only the first can wait for children, and only the second has
/// tail and fire-and-forget launches. Which one a module uses is known at its end, so the calls are bound then.
class DeviceRuntime {
 public:
  enum class Service : std::uint8_t { get_parameter_buffer, launch_device, peek_at_last_error, synchronize };

  explicit DeviceRuntime(ModuleContext& context) : context_(context) {}

  /// The operands must suit the service. A `dim3` is a variable from `dim3_parameter`.
  isa::Instruction& call(Emitter& emitter, Service service, isa::Operand result, std::vector<isa::Operand> arguments);
  void require_second_generation(Text opcode);
  /// Declares the functions that are called, unless the module does, and completes the calls.
  void finish();

 private:
  struct Call {
    Service service;
    std::uint32_t function;
    std::size_t instruction;
    Text opcode;
  };

  [[nodiscard]] bool waits();
  [[nodiscard]] std::uint32_t declare(const Call& call, bool is_first_generation);

  ModuleContext& context_;
  std::vector<Call> calls_;
  Text needs_second_generation_;
};

/// Three 32-bit numbers in the `.param` space.
[[nodiscard]] isa::Variable dim3_parameter(std::string name);

}  // namespace warpemu::frontend
