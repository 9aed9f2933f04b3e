// Declarations, definitions and aliases of functions.
#pragma once

#include <cstdint>
#include <vector>

#include "frontend/resolution/context.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

class Functions {
 public:
  explicit Functions(ModuleContext& context) : context_(context) {}

  /// For a definition, also makes it the context's function and opens the scope of its body.
  void declare(const syntax::Function& function);
  void alias(const syntax::Alias& alias);
  /// Reports the functions that were promised and never defined.
  void finish();

 private:
  /// What is remembered beside each of `Module::functions`.
  struct Entry {
    isa::Prototype signature;
    Text name;
  };

  std::uint32_t add(const syntax::Function& function, isa::Function head, const isa::Prototype& signature);
  void check_redeclaration(const Symbol& earlier, const syntax::Function& function, const isa::Function& head,
                           const isa::Prototype& signature);
  void open_body(std::uint32_t index, const syntax::Function& function);
  [[nodiscard]] std::uint32_t find_device_function(Text name);

  ModuleContext& context_;
  std::vector<Entry> entries_;
};

}  // namespace warpemu::frontend
