// Code in a context, which is a module with functions, and in none, which is a library with kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/cuda/api/launches.hpp"
#include "runtime/cuda/code/images.hpp"
#include "runtime/cuda/context.hpp"

namespace warpemu::emulator {
struct Executable;
class LoadedModule;
}  // namespace warpemu::emulator

namespace warpemu::cuda {

struct Module;
struct Reference;
struct Library;

/// The attributes that a program has set.
using FunctionSettings = std::map<FunctionAttribute, int>;

struct Function {
  /// Lowers the kernel if that has not been done.
  [[nodiscard]] const emulator::Executable& executable() const;
  [[nodiscard]] int attribute(FunctionAttribute which) const;
  void set_attribute(FunctionAttribute which, int value);
  /// What the program has set: on the function or else, whenever that was, on its kernel.
  [[nodiscard]] std::optional<int> setting(FunctionAttribute which) const;

  FunctionHandle handle{};
  Module* module = nullptr;
  std::uint32_t index = 0;
  FunctionSettings settings;
  /// Null outside a library.
  const FunctionSettings* kernel_settings = nullptr;
  /// For the launches of CUDA 3.
  Dimensions block{};
  unsigned shared_bytes = 0;
  std::vector<std::byte> arguments;
};

struct Module {
  [[nodiscard]] Function& function(std::uint32_t index);
  void find_variable(const char* name, DeviceAddress* address, std::size_t* bytes) const;

  ModuleHandle handle{};
  Context* context = nullptr;
  /// Null for a module of its own.
  Library* library = nullptr;
  std::shared_ptr<const Code> code;
  std::shared_ptr<emulator::LoadedModule> loaded;
  std::unordered_map<std::uint32_t, Function*> functions;
  /// The texture and surface references that the program has asked for, by their variables.
  std::unordered_map<std::uint32_t, Reference*> references;
};

struct Kernel {
  [[nodiscard]] Function& function_in(Context& context) const;

  FunctionHandle handle{};
  Library* library = nullptr;
  std::uint32_t index = 0;
  /// By device.
  std::map<int, FunctionSettings> settings;
};

struct Library {
  /// Reads the image if that has not been done.
  const Code& read(const JitLogs& logs = {0, nullptr, nullptr});
  [[nodiscard]] Kernel& kernel(std::uint32_t index);
  [[nodiscard]] Module& module_in(Context& context);

  LibraryHandle handle{};
  const void* unread_image = nullptr;
  Status failure = Status::success;
  std::shared_ptr<const Code> code;
  std::unordered_map<std::uint32_t, Kernel*> kernels;
  /// A handle is stale once its context has been destroyed.
  std::map<ContextHandle, ModuleHandle> modules;
  /// The first load, whose managed variables all others use.
  std::shared_ptr<emulator::LoadedModule> first_load;
};

Module& load_module(std::shared_ptr<const Code> code, Context& context, Library* library = nullptr);
void unload(Module& module);
void unload(Library& library);

/// A kernel stands for its function in the given context, or else in the current one.
[[nodiscard]] Function& function_of(FunctionHandle handle, Context* context = nullptr);

}  // namespace warpemu::cuda
