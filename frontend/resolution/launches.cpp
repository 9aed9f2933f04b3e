// A launch asks the device runtime for a buffer, writes the arguments there, and hands it back:
//
//         @!guard bra done;
//         call (buffer), GetParameterBufferV2, (kernel, grid, block, shared);
//         setp.eq.u64 failed, buffer, 0;
//         @failed call (status), PeekAtLastError;
//         @failed bra done;
//         st [buffer+offset], argument;  ...
//         call (status), LaunchDeviceV2, (buffer, stream);
//     done:
#include "frontend/resolution/launches.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "frontend/resolution/memory_sizes.hpp"
#include "frontend/validation/launches.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::Type;
using Kind = Operand::Kind;
using Service = DeviceRuntime::Service;

constexpr std::uint64_t max_argument_bytes = 4096;
constexpr std::uint64_t tail_stream = 3;
constexpr std::uint64_t fire_and_forget_stream = 4;

Operand address(Operand base, std::uint64_t offset) {
  return {.kind = Kind::address, .value = offset, .elements = {std::move(base)}};
}

class Expansion {
 public:
  Expansion(ModuleContext& context, Labels& labels, DeviceRuntime& runtime, Emitter& emitter,
            const isa::Instruction& launch)
      : context_(context), labels_(labels), runtime_(runtime), emitter_(emitter), launch_(launch) {}

  void wait() { runtime_.call(emitter_, Service::synchronize, status(), {}).guard = launch_.guard; }

  void launch() {
    const Operand done = labels_.reserve();
    if (const auto& guard = launch_.guard) add("bra", {done}).guard = {guard->predicate, !guard->negated};

    const Operand buffer = emitter_.new_register(Type::b64, "%$buffer");
    runtime_.call(emitter_, Service::get_parameter_buffer, buffer,
                  {compute("mov.u64", Type::b64, {operand(launch_operand::kernel)}), dim3(launch_operand::grid, "grid"),
                   dim3(launch_operand::block, "block"), readable(operand(launch_operand::shared))});
    const isa::Guard failed{compute("setp.eq.u64", Type::pred, {buffer, immediate({Type::u64, 0})}).index};
    if (wants_status()) runtime_.call(emitter_, Service::peek_at_last_error, status(), {}).guard = failed;
    add("bra", {done}).guard = failed;

    store_arguments(buffer);
    runtime_.call(emitter_, Service::launch_device, status(), {buffer, stream()});
    labels_.place(done, "$launched");
  }

 private:
  [[nodiscard]] const Operand& operand(std::size_t place) const { return launch_.operands[place]; }

  isa::Instruction& add(const std::string& opcode, std::vector<Operand> operands) {
    return emitter_.add(opcode, std::move(operands), emitter_.opcode());
  }

  Operand compute(const std::string& opcode, Type type, std::vector<Operand> sources) {
    return emitter_.compute(opcode, type, std::move(sources), emitter_.opcode());
  }

  [[nodiscard]] bool wants_status() const { return !operand(launch_operand::status).elements.empty(); }

  Operand status() {
    return wants_status() ? operand(launch_operand::status).elements[0] : emitter_.new_register(Type::b32, "%$status");
  }

  Operand stream() {
    if (launch_.modifiers.words.empty()) return operand(launch_operand::stream);
    runtime_.require_second_generation(emitter_.opcode());
    return immediate({Type::u64, launch_.modifiers.has("tail") ? tail_stream : fire_and_forget_stream});
  }

  /// A checked scalar as a store or a call can take it: a register of its declared type, or bits.
  Operand readable(Operand value) {
    if (value.kind == Kind::immediate) return immediate({Type::u64, value.value});
    if (value.kind != Kind::reg) {
      const Type type = isa::bits_of(value.type) == 64 ? Type::b64 : Type::b32;
      return compute(fmt::format("mov.{}", isa::name_of(type)), type, {std::move(value)});
    }
    value.type = context_.function().registers[value.index].type;
    return value;
  }

  Operand dim3(std::size_t place, std::string name) {
    isa::Variable variable = dim3_parameter(std::move(name));
    variable.owner = context_.function_index;
    variable.position = context_.source.position_of(emitter_.opcode());
    Operand dimensions = operand_for(add_to_module(context_.module, std::move(variable), {}), Type::none);
    std::uint64_t offset = 0;
    for (const Operand& length : operand(place).elements) {
      add("st.param.b32", {address(dimensions, offset), readable(length)});
      offset += sizeof(std::uint32_t);
    }
    return dimensions;
  }

  void store_arguments(const Operand& buffer) {
    const isa::Function& child = context_.module.functions[operand(launch_operand::kernel).index];
    std::uint64_t offset = 0;
    for (std::size_t i = 0; i < child.parameters.size(); ++i) {
      const isa::Variable& parameter = context_.module.variables[child.parameters[i].index];
      offset = start_after(offset, parameter);
      if (offset + parameter.size > max_argument_bytes) {
        refuse(emitter_.opcode(),
               fmt::format("'{}' has more than the {} bytes of parameters that a kernel can launch it with", child.name,
                           max_argument_bytes),
               "pass a pointer to the data");
      }
      const Operand& argument = operand(launch_operand::arguments).elements[i];
      if (argument.kind == Kind::variable) {
        copy(argument, parameter, buffer, offset);
      } else {
        add(fmt::format("st.b{}", 8 * parameter.size), {address(buffer, offset), readable(argument)});
      }
      offset += parameter.size;
    }
  }

  /// In the widest pieces that both sides are aligned for.
  void copy(const Operand& source, const isa::Variable& parameter, const Operand& buffer, std::uint64_t offset) {
    const isa::Variable& variable = context_.module.variables[source.index];
    std::uint64_t piece = std::min({variable.alignment, parameter.alignment, std::uint32_t{8}});
    context_.launch_pieces.spend((parameter.size + piece - 1) / piece, emitter_.opcode());
    for (std::uint64_t done = 0; done < parameter.size; done += piece) {
      while (done + piece > parameter.size) piece /= 2;
      const Operand value = compute(fmt::format("ld.{}.b{}", isa::name_of(variable.space), 8 * piece),
                                    piece == 8 ? Type::b64 : Type::b32, {address(source, done)});
      add(fmt::format("st.b{}", 8 * piece), {address(buffer, offset + done), value});
    }
  }

  ModuleContext& context_;
  Labels& labels_;
  DeviceRuntime& runtime_;
  Emitter& emitter_;
  const isa::Instruction& launch_;
};

}  // namespace

void expand_launch(ModuleContext& context, Labels& labels, DeviceRuntime& runtime, Emitter& emitter,
                   const isa::Instruction& launch) {
  Expansion expansion(context, labels, runtime, emitter, launch);
  if (launch.modifiers.has("wait")) {
    expansion.wait();
  } else {
    expansion.launch();
  }
}

}  // namespace warpemu::frontend
