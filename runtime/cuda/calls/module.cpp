// The calls that load PTX and look into it.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

/// A log that the caller may have asked for, with one option for its buffer and one for that buffer's size.
class JitLog {
 public:
  JitLog(std::span<const JitOption> options, void** values, JitOption buffer_option, JitOption size_option) {
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (options[i] == buffer_option) buffer_ = static_cast<char*>(values[i]);
      if (options[i] == size_option) size_ = &values[i];
    }
    // The slot holds an unsigned in place of a pointer; callers may leave its upper half unset.
    if (buffer_ != nullptr && size_ != nullptr) {
      capacity_ = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(*size_));
    }
    write("");
  }

  [[nodiscard]] bool is_wanted() const { return capacity_ > 0; }

  /// Keeps what fits, and tells the caller how much that is.
  void write(std::string_view text) {
    if (!is_wanted()) return;
    const std::uintptr_t length = text.copy(buffer_, capacity_ - 1);
    buffer_[length] = '\0';
    *size_ = std::bit_cast<void*>(length);
  }

 private:
  char* buffer_ = nullptr;
  void** size_ = nullptr;
  std::size_t capacity_ = 0;
};

/// An image has no size, so only text, which ends at a NUL, can be read safely.
std::string_view text_of(const void* image) {
  // An ELF file, a fat binary, and a fat binary's wrapper.
  constexpr std::array<std::string_view, 3> binary_magics{"\177ELF", "\x50\xED\x55\xBA", "\xB1\x43\x62\x46"};
  const std::string_view text = static_cast<const char*>(image);
  if (std::ranges::any_of(binary_magics, [&](std::string_view magic) { return text.starts_with(magic); })) {
    refuse_loudly(Status::no_binary_for_gpu, "the module is a cubin or a fat binary; load its PTX (nvcc -ptx) instead");
  }
  return text;
}

}  // namespace

Status cuModuleLoad(ModuleHandle* module, const char* path) noexcept {
  return with_context([&](Context& context) {
    require(module != nullptr && path != nullptr);
    try {
      *module = context.add(context.device().load_file(path));
    } catch (const PtxError&) {
      throw;
    } catch (const InputError& error) {
      refuse_loudly(Status::file_not_found, error.what());
    }
  });
}

Status cuModuleLoadData(ModuleHandle* module, const void* image) noexcept {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned option_count, const JitOption* options,
                          void** values) noexcept {
  return with_context([&](Context& context) {
    require(module != nullptr && image != nullptr);
    require(option_count == 0 || (options != nullptr && values != nullptr));
    JitLog info({options, option_count}, values, JitOption::info_log, JitOption::info_log_bytes);
    JitLog errors({options, option_count}, values, JitOption::error_log, JitOption::error_log_bytes);
    try {
      const Module loaded = context.device().load(text_of(image));
      info.write(loaded.warnings());
      *module = context.add(loaded);
    } catch (const PtxError& error) {
      if (!errors.is_wanted()) throw;
      errors.write(error.what());
      throw Refusal(Status::invalid_ptx);
    }
  });
}

Status cuModuleUnload(ModuleHandle module) noexcept {
  return with_context([&](Context& context) { context.unload(module); });
}

Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) noexcept {
  return with_context([&](Context& context) {
    require(function != nullptr && name != nullptr);
    *function = context.find_function(module, name);
  });
}

Status cuModuleGetGlobal_v2(DeviceAddress* address, std::size_t* bytes, ModuleHandle module,
                            const char* name) noexcept {
  return with_context([&](Context& context) {
    require(name != nullptr && (address != nullptr || bytes != nullptr));
    const Buffer variable = context.find_variable(module, name);
    if (address != nullptr) *address = variable.address();
    if (bytes != nullptr) *bytes = variable.size();
  });
}

}  // namespace warpemu::cuda
