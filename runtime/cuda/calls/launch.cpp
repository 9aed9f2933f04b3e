// The calls that set up, launch and wait for kernels.
#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

/// All three default streams are the device's one queue.
void require_default(StreamHandle stream) { require(stream <= StreamHandle::per_thread, Status::invalid_handle); }

std::vector<Argument> arguments_from_pointers(const Kernel& kernel, void** pointers) {
  std::vector<Argument> arguments;
  for (const Parameter& parameter : kernel.parameters()) {
    require(pointers != nullptr && pointers[arguments.size()] != nullptr);
    arguments.emplace_back(std::span(static_cast<const std::byte*>(pointers[arguments.size()]), parameter.size));
  }
  return arguments;
}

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

std::vector<Argument> arguments_from_packed(const Kernel& kernel, std::span<const std::byte> packed) {
  std::vector<Argument> arguments;
  for (const Parameter& parameter : kernel.parameters()) {
    if (parameter.offset + parameter.size > packed.size()) {
      throw InputError("the " + std::to_string(packed.size()) + " bytes of arguments for '" + kernel.name() +
                       "' do not hold its parameter '" + parameter.name + "'");
    }
    arguments.emplace_back(packed.subspan(parameter.offset, parameter.size));
  }
  return arguments;
}

void check_shared_bytes(const Function& function, std::size_t dynamic_bytes) {
  if (dynamic_bytes == 0) return;
  const bool fits = function.max_dynamic_shared_bytes
                        ? dynamic_bytes <= *function.max_dynamic_shared_bytes
                        : dynamic_bytes + function.kernel.resources().shared_bytes <= default_shared_limit;
  if (fits) return;
  throw InputError(std::to_string(dynamic_bytes) + " bytes of dynamic shared memory are over the limit of '" +
                   function.kernel.name() + "'; raise it with CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES");
}

}  // namespace

Status cuFuncSetAttribute(FunctionHandle function, FunctionAttribute attribute, int value) noexcept {
  return with_context([&](Context& context) {
    Function& target = context.function(function);
    switch (attribute) {
      case FunctionAttribute::max_dynamic_shared_bytes:
        require(value >= 0);
        require(value + target.kernel.resources().shared_bytes <=
                Driver::instance().profile().max_shared_bytes_per_block);
        target.max_dynamic_shared_bytes = value;
        return;
      case FunctionAttribute::preferred_shared_carveout:  // A percentage, or -1; only a hint, also on a GPU.
        require(value >= -1 && value <= 100);
        return;
    }
    refuse_loudly(Status::not_supported,
                  "setting function attribute " + std::to_string(static_cast<int>(attribute)) + " is not supported");
  });
}

Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** arguments,
                      void** extra) noexcept {
  return with_context([&](Context& context) {
    const Function& target = context.function(function);
    require_default(stream);
    require(arguments == nullptr || extra == nullptr);
    check_shared_bytes(target, shared_bytes);
    const LaunchShape shape{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes};
    context.device().launch(target.kernel, shape,
                            extra != nullptr ? arguments_from_packed(target.kernel, packed_arguments(extra))
                                             : arguments_from_pointers(target.kernel, arguments));
  });
}

Status cuStreamSynchronize(StreamHandle stream) noexcept {
  return with_context([&](Context& context) {
    require_default(stream);
    context.device().synchronize();
  });
}

}  // namespace warpemu::cuda
