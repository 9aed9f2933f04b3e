// From what a program hands over as device code to a checked module.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/images/image.hpp"
#include "runtime/cuda/api/modules.hpp"

namespace warpemu::isa {
struct Module;
}

namespace warpemu::cuda {

using Units = std::vector<frontend::PtxUnit>;

[[nodiscard]] Units units_at(const void* image);
[[nodiscard]] Units units_in(std::string bytes, std::string_view name);
[[nodiscard]] Units units_in_file(const char* path);

/// What `cuLinkComplete` gives in place of a cubin, and the three above read again.
[[nodiscard]] std::string linked_image(const Units& units);

/// The logs that a caller may have asked for among its options.
class JitLogs {
 public:
  JitLogs(unsigned count, const JitOption* options, void** values);

  void inform(std::string_view text) const { info_.write(text); }
  /// Says whether the caller wants errors.
  [[nodiscard]] bool complain(std::string_view text) const;

 private:
  struct Log {
    char* buffer = nullptr;
    /// Holds the capacity at first, and then the length.
    void** size = nullptr;
    std::size_t capacity = 0;

    void write(std::string_view text) const;
  };

  Log info_;
  Log errors_;
};

/// A checked module, with its names.
struct Code {
  Code(const Units& units, const JitLogs& logs);

  /// These refuse with `not_found`.
  [[nodiscard]] std::uint32_t kernel_named(const char* name) const;
  [[nodiscard]] std::uint32_t variable_named(const char* name) const;
  [[nodiscard]] bool is_managed(std::uint32_t variable) const;
  [[nodiscard]] const std::string& name_of(std::uint32_t kernel) const;
  void describe_parameter(std::uint32_t kernel, std::size_t index, std::size_t* offset, std::size_t* bytes) const;

  std::shared_ptr<const isa::Module> module;
  std::map<std::string_view, std::uint32_t> kernels;
  std::unordered_map<std::string_view, std::uint32_t> variables;
};

}  // namespace warpemu::cuda
