#include "emulator/lowering/local_variables.hpp"

#include "emulator/lowering/translate/translate.hpp"

namespace warpemu::emulator {

/// Lowered code does not keep them, so this translates the function's entry again.
LocalVariables find_local_variables(const ModuleImage& image, const isa::Function& kernel,
                                    const isa::Function& function, const isa::DeviceProfile& device) {
  const isa::Module& module = image.module();
  const LoweringOptions options{.device = &device};
  ProgramBuilder program(image, static_cast<std::uint32_t>(&kernel - module.functions.data()), options);
  Builder builder(program, function);
  translate_entry(builder);
  LocalVariables locals;
  for (const auto& [index, offset] : builder.frame().offsets) {
    if (module.variables[index].space == isa::Space::local) locals.emplace_back(&module.variables[index], offset);
  }
  return locals;
}

}  // namespace warpemu::emulator
