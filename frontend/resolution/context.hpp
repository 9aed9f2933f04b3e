// The state that the parts of name resolution share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "frontend/resolution/scopes.hpp"
#include "frontend/source/reporter.hpp"
#include "frontend/source/source.hpp"
#include "frontend/syntax/tree.hpp"
#include "isa/device.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

/// The least `.version` (78 for 7.8) and `.target` that have a feature.
struct Since {
  unsigned version = 0;
  unsigned architecture = 0;
};

struct ModuleContext {
  ModuleContext(const Source& text, const isa::DeviceProfile& profile, Reporter& errors)
      : source(text), device(profile), reporter(errors), scopes(module, text) {}

  /// The function whose body is open.
  [[nodiscard]] isa::Function& function() { return module.functions[function_index.value()]; }

  /// Reports a feature that the module's header is too old for.
  void require(Text where, Text feature, Since since);
  /// Reports a feature that PTX has dropped by the module's version.
  void require_before(Text where, Text feature, unsigned version);

  /// Refuses a name that is not in scope. Each name is reported once.
  [[noreturn]] void refuse_undeclared(Text name, std::string advice = {});
  /// Keeps quiet about later uses of the names in a statement that was given up.
  void excuse_names_in(Text statement);
  [[nodiscard]] bool is_excused(Text name) const;

  const Source& source;
  const isa::DeviceProfile& device;
  Reporter& reporter;
  isa::Module module;
  Scopes scopes;
  std::optional<std::uint32_t> function_index;

 private:
  std::unordered_set<Text> excused_;
};

/// "7.8" for 78.
[[nodiscard]] std::string version_text(unsigned version);

/// Refuses an integer that needs more than 32 bits.
[[nodiscard]] std::uint32_t narrow(const syntax::Integer& integer);

}  // namespace warpemu::frontend
