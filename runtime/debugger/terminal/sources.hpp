// The texts that the debugger lists: PTX, and what it was compiled from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/debugger/session.hpp"

namespace warpemu::debugger {

struct Place {
  std::string file;
  std::uint32_t line = 0;

  friend bool operator==(const Place&, const Place&) = default;
};

/// `FILE:LINE`, without the file's folder.
[[nodiscard]] std::string label_place(const Place& place);
[[nodiscard]] Place ptx_place(const Site& site);
/// What `.loc` says, from the outermost of the inlined calls inwards. The lines of a compiler's headers are left out.
[[nodiscard]] std::vector<Place> own_places(const isa::Module& module, const Site& site);

class Sources {
 public:
  explicit Sources(const Session& session) : session_(session) {}

  /// With control characters made visible. Empty for a file that cannot be read.
  [[nodiscard]] const std::vector<std::string>& lines_of(const std::string& file);
  [[nodiscard]] std::optional<std::string> text_at(const Place& place);

 private:
  [[nodiscard]] std::string read(const std::string& file) const;

  const Session& session_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace warpemu::debugger
