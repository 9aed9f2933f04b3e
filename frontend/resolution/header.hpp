// Reads `.version`, `.target` and `.address_size`.
#pragma once

#include <cstdint>

#include "frontend/resolution/context.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

class HeaderReader {
 public:
  /// Starts the module off with the device's header, which stands wherever the module's own is absent or faulty.
  explicit HeaderReader(ModuleContext& context);

  /// Sees every statement, in order. Returns whether it was one of the header's.
  bool read(const syntax::Statement& statement);
  /// `has_sections` says whether the module had debugging sections.
  void finish(bool has_sections);

 private:
  enum class Stage : std::uint8_t { start, after_version, after_target, closed };

  void read_version(Text statement, Text number);
  void read_target(Text statement, const syntax::Target& target);
  void read_architecture(Text name);
  void read_option(Text name);
  void read_address_size(Text statement, const syntax::Integer& bits);
  void close();

  ModuleContext& context_;
  Stage stage_ = Stage::start;
  // Where these were seen.
  Text version_;
  Text texture_mode_;
  Text debug_;
};

}  // namespace warpemu::frontend
