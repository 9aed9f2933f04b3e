// A module on a machine: its variables in memory, and its kernels, lowered when they are first needed.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/environment.hpp"
#include "emulator/interpreter/executable.hpp"

namespace warpemu::emulator {

namespace jit {
class Variants;
}

/// Any thread may use it. It must not outlive the environment.
class LoadedModule {
 public:
  /// Throws `std::bad_alloc`. It has its managed variables in common with `sibling`, a load of the same module.
  LoadedModule(std::shared_ptr<const isa::Module> module, Environment& environment,
               const LoadedModule* sibling = nullptr);
  LoadedModule(std::shared_ptr<const ModuleImage> image, Environment& environment);
  ~LoadedModule();

  [[nodiscard]] Environment& environment() const { return environment_; }
  [[nodiscard]] const ModuleImage& image() const { return *image_; }
  [[nodiscard]] const isa::Module& module() const { return image_->module(); }

  /// `kernel` is the index of a defined entry among the module's functions. Throws a `Fault` when it needs something
  /// unsupported.
  [[nodiscard]] const Executable& executable(std::uint32_t kernel);

  [[nodiscard]] jit::Variants& variants(std::uint32_t kernel);

 private:
  struct Kernel;
  [[nodiscard]] Kernel& lowered(std::uint32_t kernel);

  Environment& environment_;
  std::shared_ptr<const ModuleImage> image_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Kernel>> owned_;
  /// By function.
  std::vector<std::atomic<Kernel*>> kernels_;
};

}  // namespace warpemu::emulator
