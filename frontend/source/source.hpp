// A module's text, and the positions in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/source/complaint.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

/// Syntax trees and complaints refer to a place by a view into `code()`.
class Source {
 public:
  Source(std::string name, std::string_view bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The decoded text with spaces in place of all that is not PTX: comments, line markers and cuobjdump's banners.
  /// A comment that is never closed leaves its `/*`.
  [[nodiscard]] std::string_view code() const { return code_; }

  /// Its column counts bytes, which takes no time however long the line.
  [[nodiscard]] isa::Position position_of(std::string_view where) const;
  /// The way back from `position_of`.
  [[nodiscard]] std::string_view token_at(isa::Position position) const;
  /// Its column counts characters.
  [[nodiscard]] Diagnostic describe(const Complaint& complaint) const;

 private:
  std::string name_;
  std::string text_;
  std::string code_;
  std::vector<std::size_t> line_starts_;
};

}  // namespace warpemu::frontend
