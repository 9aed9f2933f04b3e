#include <algorithm>
#include <utility>

#include "runtime/api/cpp_names.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/state.hpp"

namespace warpemu {
namespace {

using internal::Access;

bool is_entry(const isa::Function& function) { return function.is_kernel && function.is_defined; }

std::vector<Parameter> parameters_of(const isa::Module& module, const isa::Function& kernel) {
  const emulator::ParameterLayout layout = emulator::lay_out_parameters(module, kernel);
  std::vector<Parameter> parameters;
  for (const isa::Operand& formal : kernel.parameters) {
    const isa::Variable& variable = module.variables[formal.index];
    parameters.push_back({variable.name, std::string(isa::name_of(variable.type)),
                          !variable.dimensions.empty() || variable.vector > 1, layout.offsets[parameters.size()],
                          variable.size});
  }
  return parameters;
}

Kernel make_kernel(const Module& module, std::uint32_t index) {
  const auto& state = Access::state(module);
  const isa::Module& code = state.ptx.module->module();
  return Access::make<Kernel>(state.core, state.ptx.module, index, parameters_of(code, code.functions[index]));
}

[[noreturn]] void refuse_name(const isa::Module& module, std::string_view noun, std::string_view name,
                              const std::vector<std::string_view>& known) {
  if (known.empty())
    internal::refuse("unknown {} {}: {} has none", noun, internal::quote(name), internal::quote(module.name));
  internal::refuse_unknown(noun, name, known);
}

std::uint32_t kernel_by_cpp_name(const isa::Module& module, std::string_view name) {
  std::vector<std::string> known;
  std::vector<std::string> matches;
  std::uint32_t match = 0;
  for (std::uint32_t index = 0; index < module.functions.size(); ++index) {
    if (!is_entry(module.functions[index])) continue;
    known.push_back(internal::readable_name(module.functions[index].name));
    const std::string signature = internal::cpp_signature(module.functions[index].name);
    if (!internal::answers_to(signature, name)) continue;
    matches.push_back("'" + signature + "'");
    match = index;
  }
  if (matches.empty()) refuse_name(module, "kernel", name, {known.begin(), known.end()});
  if (matches.size() > 1) {
    const std::vector<std::string_view> choices(matches.begin(), matches.end());
    internal::refuse("{} fits {} kernels; choose from {}", internal::quote(name), matches.size(),
                     internal::list_names(choices));
  }
  return match;
}

}  // namespace

const emulator::Executable& Kernel::State::executable() const {
  try {
    return module->executable(index);
  } catch (const emulator::Fault& fault) {
    throw internal::publish(fault);
  }
}

Kernel::Kernel(std::shared_ptr<const State> state) : state_(std::move(state)) {}

const std::string& Kernel::name() const noexcept { return state_->module->module().functions[state_->index].name; }
const std::vector<Parameter>& Kernel::parameters() const noexcept { return state_->parameters; }

Resources Kernel::resources() const {
  const emulator::Executable& executable = state_->executable();
  Resources needs{.local_bytes = executable.program.functions.front().local_bytes,
                  .shared_bytes = emulator::static_shared_bytes(executable)};
  for (const emulator::Routine& routine : executable.routines) {
    needs.registers = std::max(needs.registers, routine.layout.registers);
    needs.spill_bytes = std::max(needs.spill_bytes, routine.layout.spill_slots * sizeof(std::uint32_t));
  }
  return needs;
}

Module::Module(std::shared_ptr<State> state) : state_(std::move(state)) {}

std::vector<Kernel> Module::kernels() const {
  const std::vector<isa::Function>& functions = state_->ptx.module->module().functions;
  std::vector<Kernel> kernels;
  for (std::uint32_t index = 0; index < functions.size(); ++index) {
    if (is_entry(functions[index])) kernels.push_back(make_kernel(*this, index));
  }
  return kernels;
}

Kernel Module::kernel(std::string_view name) const {
  const isa::Module& module = state_->ptx.module->module();
  for (std::uint32_t index = 0; index < module.functions.size(); ++index) {
    if (is_entry(module.functions[index]) && module.functions[index].name == name) return make_kernel(*this, index);
  }
  return make_kernel(*this, kernel_by_cpp_name(module, name));
}

Buffer Module::variable(std::string_view name) const {
  const emulator::ModuleImage& image = state_->ptx.module->image();
  const std::vector<isa::Variable>& variables = image.module().variables;
  std::vector<std::string_view> known;
  for (std::uint32_t index = 0; index < variables.size(); ++index) {
    if (!image.holds(index) || variables[index].owner || known.emplace_back(variables[index].name) != name) continue;
    return Access::make<Buffer>(state_->core, state_->ptx.module, image.generic_address(index), variables[index].size);
  }
  refuse_name(image.module(), "variable", name, known);
}

const std::string& Module::warnings() const noexcept { return state_->ptx.warnings; }

}  // namespace warpemu
