#include "runtime/cudart/registry.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <pthread.h>

#include "runtime/cuda/api/modules.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {

struct Binary;

struct Symbol {
  enum class Kind { kernel, variable, managed };

  Kind kind;
  Binary* binary;
  const char* name;
  FunctionHandle kernel = FunctionHandle::none;
};

/// Every unit that uses a template's instance registers it at the same address. The first one still loaded counts.
using Symbols = std::multimap<const void*, Symbol>;

struct Binary {
  LibraryHandle load() {
    if (library == LibraryHandle::none) {
      const LibraryOption option = LibraryOption::binary_is_preserved;
      void* yes = reinterpret_cast<void*>(1);
      check(cuLibraryLoadData(&library, image, nullptr, nullptr, 0, &option, &yes, 1));
    }
    return library;
  }

  const void* image;
  LibraryHandle library = LibraryHandle::none;
  std::vector<Symbols::iterator> symbols;
  /// The pointers through which host code reaches managed variables, until they are filled in.
  std::vector<std::pair<void**, const char*>> managed;
};

namespace {

struct Registry {
  void add(const void* address, const Symbol& symbol) {
    symbol.binary->symbols.push_back(symbols.emplace(address, symbol));
  }

  Symbol* find(const void* address) {
    const auto first = symbols.lower_bound(address);
    return first != symbols.end() && first->first == address ? &first->second : nullptr;
  }

  std::mutex mutex;
  Symbols symbols;
  std::map<FunctionHandle, const void*> kernel_addresses;
};

/// Never destroyed: programs unregister, and call CUDA, while they exit.
Registry& registry() {
  static auto* const instance = [] {
    // A forked child unregisters too, so it must not inherit the lock from a thread that stays behind.
    const auto unlock = [] { registry().mutex.unlock(); };
    pthread_atfork([] { registry().mutex.lock(); }, unlock, unlock);
    return new Registry;
  }();
  return *instance;
}

/// Host code knows a managed variable by its real address, so that becomes its symbol.
void place_managed_variables(Binary& binary) {
  require_context();
  const std::scoped_lock lock(registry().mutex);
  for (; !binary.managed.empty(); binary.managed.pop_back()) {
    const auto [pointer, name] = binary.managed.back();
    DeviceAddress address = 0;
    std::size_t bytes = 0;
    check(cuLibraryGetManaged(&address, &bytes, binary.load(), name));
    *pointer = reinterpret_cast<void*>(address);
    registry().add(*pointer, {Symbol::Kind::managed, &binary, name});
  }
}

}  // namespace

FunctionHandle find_kernel(const void* address) {
  require(address != nullptr, error::invalid_device_function);
  const std::scoped_lock lock(registry().mutex);
  Symbol* const symbol = registry().find(address);
  if (!symbol) return FunctionHandle{reinterpret_cast<std::uintptr_t>(address)};
  if (symbol->kernel == FunctionHandle::none) {
    require(symbol->kind == Symbol::Kind::kernel, error::invalid_device_function);
    const Status status = cuLibraryGetKernel(&symbol->kernel, symbol->binary->load(), symbol->name);
    check(status == Status::not_found ? error::invalid_device_function : status);
    registry().kernel_addresses[symbol->kernel] = address;
  }
  return symbol->kernel;
}

const void* address_of(FunctionHandle kernel) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernel_addresses.find(kernel);
  return found != registry().kernel_addresses.end() ? found->second : reinterpret_cast<const void*>(kernel);
}

Variable find_variable(const void* symbol) {
  const std::scoped_lock lock(registry().mutex);
  const Symbol* const found = registry().find(symbol);
  require(found && found->kind != Symbol::Kind::kernel, error::invalid_symbol);
  const auto locate = found->kind == Symbol::Kind::managed ? cuLibraryGetManaged : cuLibraryGetGlobal;
  Variable variable{};
  const Status status = locate(&variable.address, &variable.bytes, found->binary->load(), found->name);
  check(status == Status::not_found ? error::invalid_symbol : status);
  return variable;
}

// What the compiler's code calls. It passes more arguments than these, all of which the PTX states too.

EXPORTED void* __cudaRegisterFatBinary(const void* image) noexcept { return new Binary{image}; }

EXPORTED void __cudaRegisterFatBinaryEnd(Binary* /*binary*/) noexcept {}

EXPORTED void __cudaRegisterFunction(Binary* binary, const void* address, const char* name) noexcept {
  const std::scoped_lock lock(registry().mutex);
  registry().add(address, {Symbol::Kind::kernel, binary, name});
}

EXPORTED void __cudaRegisterVar(Binary* binary, const void* address, const char* /*alias*/, const char* name) noexcept {
  const std::scoped_lock lock(registry().mutex);
  registry().add(address, {Symbol::Kind::variable, binary, name});
}

EXPORTED void __cudaRegisterManagedVar(Binary* binary, void** pointer, const char* /*alias*/,
                                       const char* name) noexcept {
  const std::scoped_lock lock(registry().mutex);
  binary->managed.emplace_back(pointer, name);
}

/// Comes before the host's first use of a managed variable, and again until it returns true.
EXPORTED bool __cudaInitModule(Binary* binary) noexcept {
  try {
    place_managed_variables(*binary);
    return true;
  } catch (...) {
    remember(status_of_current_exception());
    return false;
  }
}

EXPORTED void __cudaUnregisterFatBinary(Binary* handle) noexcept {
  const std::unique_ptr<Binary> binary(handle);
  {
    const std::scoped_lock lock(registry().mutex);
    for (const auto symbol : binary->symbols) {
      registry().kernel_addresses.erase(symbol->second.kernel);
      registry().symbols.erase(symbol);
    }
  }
  if (binary->library != LibraryHandle::none) cuLibraryUnload(binary->library);
}

}  // namespace warpemu::cudart
