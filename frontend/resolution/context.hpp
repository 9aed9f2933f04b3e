// The state that the parts of name resolution share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>

#include "frontend/limits.hpp"
#include "frontend/resolution/scopes.hpp"
#include "frontend/source/reporter.hpp"
#include "frontend/source/source.hpp"
#include "frontend/syntax/tree.hpp"
#include "frontend/validation/instruction.hpp"
#include "isa/device.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

/// The least `.version` (78 for 7.8) and `.target` that have a feature.
struct Since {
  unsigned version = 0;
  unsigned architecture = 0;
};

/// What is left of a limit that holds for a whole module.
class Allowance {
 public:
  Allowance(std::uint64_t limit, Text what) : limit_(limit), left_(limit), what_(what) {}

  /// Refuses the statement if less than `amount` is left.
  void spend(std::uint64_t amount, Text where);

 private:
  std::uint64_t limit_;
  std::uint64_t left_;
  Text what_;
};

struct ModuleContext {
  ModuleContext(const Source& text, const isa::DeviceProfile& profile, Reporter& errors)
      : source(text), device(profile), reporter(errors), scopes(module, text) {}

  /// The function whose body is open.
  [[nodiscard]] isa::Function& function() { return module.functions[function_index.value()]; }
  [[nodiscard]] Surroundings surroundings() { return {module, function(), end_of_parameters}; }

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
  /// As in `Surroundings`, for that function.
  std::uint32_t end_of_parameters = 0;
  Allowance range_labels{limits::range_labels, "labels in ranges"};
  Allowance call_checks{limits::call_checks, "pairs of a call's operand and a function that it may reach"};
  Allowance launch_pieces{limits::launch_pieces, "pieces of variables for 'launch' to copy"};

 private:
  std::unordered_set<Text> excused_;
};

/// Refuses an integer that needs more than 32 bits.
[[nodiscard]] std::uint32_t narrow(const syntax::Integer& integer);

}  // namespace warpemu::frontend
