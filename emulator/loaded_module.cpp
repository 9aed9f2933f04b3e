#include "emulator/loaded_module.hpp"

#include <utility>

#include "emulator/float_mode.hpp"
#include "emulator/jit/variants.hpp"

namespace warpemu::emulator {

struct LoadedModule::Kernel {
  Kernel(const LoadedModule& module, std::uint32_t index)
      : executable{module.image_, index, module.environment_.settings(), module.environment_.warp_observer()} {}

  Executable executable;
  jit::Variants variants{executable};
};

LoadedModule::LoadedModule(std::shared_ptr<const isa::Module> module, Environment& environment,
                           const LoadedModule* sibling)
    : LoadedModule(std::make_shared<ModuleImage>(std::move(module), environment.memory(),
                                                 sibling != nullptr ? sibling->image_ : nullptr),
                   environment) {}

LoadedModule::LoadedModule(std::shared_ptr<const ModuleImage> image, Environment& environment)
    : environment_(environment), image_(std::move(image)), kernels_(image_->module().functions.size()) {}

LoadedModule::~LoadedModule() = default;

const Executable& LoadedModule::executable(std::uint32_t kernel) { return lowered(kernel).executable; }
jit::Variants& LoadedModule::variants(std::uint32_t kernel) { return lowered(kernel).variants; }

LoadedModule::Kernel& LoadedModule::lowered(std::uint32_t kernel) {
  if (Kernel* known = kernels_[kernel]) return *known;
  const std::scoped_lock lock(mutex_);
  if (kernels_[kernel] == nullptr) {
    const DefaultFloatMode mode;
    owned_.push_back(std::make_unique<Kernel>(*this, kernel));
    kernels_[kernel] = owned_.back().get();
  }
  return *kernels_[kernel];
}

}  // namespace warpemu::emulator
