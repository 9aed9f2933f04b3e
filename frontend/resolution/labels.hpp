// Matches branches with labels, which alone may be used before they are defined.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/resolution/context.hpp"

namespace warpemu::frontend {

/// A name means the label of the innermost enclosing block that has one, before or after the branch. That is known
/// only when the block closes, so until `finish` a label operand's index counts references, not labels.
class Labels {
 public:
  explicit Labels(ModuleContext& context) : context_(context) {}

  void define(Text name);
  [[nodiscard]] isa::Operand refer(std::string name, Text where);
  /// A label that no statement can name. `place` puts it before the next instruction.
  [[nodiscard]] isa::Operand reserve();
  void place(const isa::Operand& reserved, std::string name);

  /// Call this while the block's scope is still open.
  void close_block();
  /// Call this after closing the function's outermost block.
  void finish();

 private:
  struct Reference {
    std::string name;
    Text where;
    /// Of the innermost open block that it stands in.
    std::size_t depth = 0;
    std::uint32_t label = 0;
  };

  void report_missing(const Reference& reference);

  ModuleContext& context_;
  std::vector<Reference> references_;
  /// Indexes of the references that have no label yet. Their depths never decrease.
  std::vector<std::uint32_t> pending_;
};

}  // namespace warpemu::frontend
