// What reports call kernels, shapes and streams.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/fault.hpp"
#include "isa/module.hpp"

namespace warpemu::emulator {

/// What a mangled name stands for in C++. Any other is returned as it is.
[[nodiscard]] std::string demangle(const std::string& name);

/// `256`, `16,16` or `4,1,2`.
[[nodiscard]] std::string label_extent(const isa::Extent& extent);
/// `(3,0,0)`
[[nodiscard]] std::string label_point(const isa::Extent& point);
/// `stream 5`, `tail launch` or `no stream`.
[[nodiscard]] std::string label_stream(std::uint64_t stream);

struct SourcePlace {
  std::string file;
  std::uint32_t line = 0;
};

/// What `.loc` says of an instruction, and then of the calls that were inlined around it, innermost first.
[[nodiscard]] std::vector<SourcePlace> source_places(const isa::Module& module, const Site& site);

/// Whether it is known, and in no header of a compiler or of the system.
[[nodiscard]] bool is_users(const SourcePlace& place);

/// Keeps one demangled copy of each name, since an event's own may be unloaded with its module.
class Names {
 public:
  /// The result lives as long as this does.
  [[nodiscard]] const std::string& readable(std::string_view name);

 private:
  std::map<std::string, std::string, std::less<>> known_;
};

}  // namespace warpemu::emulator
