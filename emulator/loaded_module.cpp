#include "emulator/loaded_module.hpp"

#include <utility>

namespace warpemu::emulator {

LoadedModule::LoadedModule(std::shared_ptr<const isa::Module> module, Environment& environment,
                           const LoadedModule* sibling)
    : environment_(environment),
      image_(std::make_shared<ModuleImage>(std::move(module), environment.memory(),
                                           sibling != nullptr ? sibling->image_ : nullptr)),
      executables_(image_->module().functions.size()) {}

const Executable& LoadedModule::executable(std::uint32_t kernel) {
  if (const Executable* known = executables_[kernel]) return *known;
  const std::scoped_lock lock(mutex_);
  if (executables_[kernel] == nullptr) {
    const bool observed = environment_.warp_observer() != nullptr;
    owned_.push_back(std::make_unique<Executable>(image_, kernel, environment_.settings(), observed));
    executables_[kernel] = owned_.back().get();
  }
  return *executables_[kernel];
}

}  // namespace warpemu::emulator
