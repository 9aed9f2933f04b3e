// The code that a program has loaded, by the driver's handles.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/images/image.hpp"
#include "runtime/cuda/api/modules.hpp"
#include "runtime/diff/recording/traits.hpp"
#include "runtime/diff/recording/writer.hpp"

namespace warpemu::cuda::recorder {

using Units = std::vector<frontend::PtxUnit>;

/// The profile that comes nearest to a device of the real driver.
[[nodiscard]] const isa::DeviceProfile& profile_of(int device);

/// A module or a library.
class Code {
 public:
  /// Gives the PTX for a device. It throws when there is none.
  using Source = std::function<Units(const isa::DeviceProfile&)>;

  struct Variable {
    DeviceAddress address = 0;
    std::size_t bytes = 0;
  };

  Code(Source source, ModuleHandle module, LibraryHandle library);

  /// Parses it at the first call. Throws `InputError` with the reason that it cannot be replayed.
  const isa::Module& module(const isa::DeviceProfile& device);
  /// These need `module` first.
  [[nodiscard]] const std::vector<diff::Unit>& write_to(diff::Writer& writer);
  [[nodiscard]] const diff::Traits& traits(std::uint32_t kernel);
  /// In the current context. None where the driver does not show it.
  [[nodiscard]] std::optional<Variable> locate(const isa::Variable& variable) const;

 private:
  void parse(const isa::DeviceProfile& device);

  Source source_;
  ModuleHandle module_handle_;
  LibraryHandle library_handle_;
  Units units_;
  /// A process has one writer.
  std::vector<diff::Unit> written_;
  std::shared_ptr<const isa::Module> module_;
  std::string failure_;
  std::map<std::uint32_t, diff::Traits> traits_;
};

struct Entry {
  std::string name;
  /// Null if the recorder did not see it loaded.
  std::shared_ptr<Code> code;
  /// Whether its handle is a `CUkernel`.
  bool is_kernel = false;
};

class Catalogue {
 public:
  /// A `CUfunction` or a `CUkernel`.
  [[nodiscard]] Entry identify(FunctionHandle handle);
  void add(FunctionHandle handle, ModuleHandle module, const char* name);
  void add(FunctionHandle handle, LibraryHandle library, const char* name);
  void add_function_of(FunctionHandle handle, FunctionHandle kernel);
  /// `owner` is a module or a library.
  void unload(std::uintptr_t owner);

  /// What the image at an address holds, which may be the result of a link.
  [[nodiscard]] Code::Source source_at(const void* image) const;
  [[nodiscard]] static Code::Source source_in(std::string bytes, std::string name);
  [[nodiscard]] static Code::Source source_in_file(const char* path);
  void complete_link(LinkHandle link, std::string_view image);

  /// By the handle of a module or a library.
  std::map<std::uintptr_t, std::shared_ptr<Code>> loaded;
  std::map<LinkHandle, std::vector<Code::Source>> links;

 private:
  std::map<FunctionHandle, Entry> entries_;
  /// Those of `entries_` that are a `CUkernel`.
  std::set<std::pair<std::string, FunctionHandle>> kernels_;
  /// Programs copy a linked image before they load it, so it is known by its bytes.
  std::map<std::string, Code::Source, std::less<>> linked_;
};

}  // namespace warpemu::cuda::recorder
