// An error or a warning, before it has a line and a column.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::frontend {

struct Complaint {
  /// The part of the module's text that is at fault.
  std::string_view where;
  std::string message;
  std::string suggestion;
  bool is_warning = false;
};

}  // namespace warpemu::frontend
