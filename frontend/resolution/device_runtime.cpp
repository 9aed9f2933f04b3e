// The names and signatures are those that nvcc emits.
#include "frontend/resolution/device_runtime.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "isa/table/table.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::Type;
using Kind = Operand::Kind;
using Service = DeviceRuntime::Service;

constexpr Text second_generation_prefix = "__cudaCDP2";
constexpr Text first_generation_prefix = "cuda";

isa::Variable scalar(std::string name, Type type) {
  return {.name = std::move(name),
          .space = isa::Space::param,
          .type = type,
          .size = isa::bytes_of(type),
          .alignment = isa::bytes_of(type)};
}

/// Its name lacks the generation's prefix.
isa::Prototype prototype_of(Service service) {
  const isa::Variable status = scalar("status", Type::b32);
  const isa::Variable buffer = scalar("buffer", Type::b64);
  switch (service) {
    case Service::get_parameter_buffer:
      return {
          "GetParameterBufferV2",
          {buffer},
          {scalar("kernel", Type::b64), dim3_parameter("grid"), dim3_parameter("block"), scalar("shared", Type::b32)}};
    case Service::launch_device: return {"LaunchDeviceV2", {status}, {buffer, scalar("stream", Type::b64)}};
    case Service::peek_at_last_error: return {"PeekAtLastError", {status}};
    case Service::synchronize: return {"DeviceSynchronize", {status}};
  }
  return {};
}

Operand list_of(std::vector<Operand> items, std::span<const isa::Variable> formals, bool is_result) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].type = formals[i].type;
    items[i].is_result = is_result;
  }
  return {.kind = Kind::list, .is_result = is_result, .elements = std::move(items)};
}

bool is_declared_as(const isa::Module& module, const isa::Function& function, const isa::Prototype& prototype) {
  const auto agrees = [&](const Operand& declared, const isa::Variable& wanted) {
    if (declared.kind != Kind::variable) {
      return declared.kind == Kind::reg && isa::bytes_of(function.registers[declared.index].type) == wanted.size;
    }
    const isa::Variable& variable = module.variables[declared.index];
    return variable.size == wanted.size && variable.dimensions.empty() == wanted.dimensions.empty();
  };
  return !function.is_kernel && std::ranges::equal(function.results, prototype.results, agrees) &&
         std::ranges::equal(function.parameters, prototype.parameters, agrees);
}

}  // namespace

isa::Variable dim3_parameter(std::string name) {
  return {.name = std::move(name),
          .space = isa::Space::param,
          .type = Type::b8,
          .dimensions = {12},
          .size = 12,
          .alignment = 4};
}

isa::Instruction& DeviceRuntime::call(Emitter& emitter, Service service, Operand result,
                                      std::vector<Operand> arguments) {
  calls_.push_back({service, context_.function_index.value(), context_.function().body.size(), emitter.opcode()});
  const isa::Prototype prototype = prototype_of(service);
  return emitter.add({.form = isa::matches_of("call").front().pattern->form,
                      .operands = {list_of({std::move(result)}, prototype.results, true),
                                   {.kind = Kind::function},
                                   list_of(std::move(arguments), prototype.parameters, false),
                                   {}}});
}

void DeviceRuntime::require_second_generation(Text opcode) {
  if (needs_second_generation_.empty()) needs_second_generation_ = opcode;
}

bool DeviceRuntime::waits() {
  return std::ranges::count(calls_, Service::synchronize, &Call::service) > 0 ||
         context_.scopes.find_in_module(wait_function);
}

void DeviceRuntime::finish() {
  const bool is_first_generation = waits();
  if (is_first_generation && !needs_second_generation_.empty()) {
    context_.reporter.error(
        needs_second_generation_,
        fmt::format("a module that waits for children cannot use '{}'", needs_second_generation_),
        "no generation of CUDA's device runtime has both; let a tail launch do what follows the wait");
  }
  std::map<Service, std::uint32_t> callees;
  for (const Call& call : calls_) {
    if (!callees.contains(call.service)) callees[call.service] = declare(call, is_first_generation);
    context_.module.functions[call.function].body[call.instruction].operands[1].index = callees[call.service];
  }
}

std::uint32_t DeviceRuntime::declare(const Call& call, bool is_first_generation) {
  isa::Module& module = context_.module;
  isa::Prototype prototype = prototype_of(call.service);
  prototype.name.insert(0, is_first_generation ? first_generation_prefix : second_generation_prefix);
  if (const auto own = context_.scopes.find_in_module(prototype.name)) {
    if (own->kind != Kind::function || !is_declared_as(module, module.functions[own->index], prototype)) {
      context_.reporter.error(
          own->declared_at,
          fmt::format("this is not the '{}' of CUDA's device runtime, which '{}' calls", prototype.name, call.opcode),
          "remove the declaration, or give it another name");
    }
    return own->index;
  }
  const auto index = static_cast<std::uint32_t>(module.functions.size());
  module.functions.push_back({.name = prototype.name,
                              .linkage = isa::Linkage::external,
                              .position = context_.source.position_of(call.opcode),
                              .unit = context_.source.name()});
  add_parameters(module, index, prototype);
  return index;
}

}  // namespace warpemu::frontend
