// Checks of version and target, and the bookkeeping that keeps one mistake from being reported many times.
#include "frontend/resolution/context.hpp"

#include <limits>
#include <utility>

#include <fmt/core.h>

#include "frontend/syntax/tokens.hpp"
#include "isa/reference.hpp"

namespace warpemu::frontend {

void Allowance::spend(std::uint64_t amount, Text where) {
  if (amount > left_) refuse(where, fmt::format("a module may have at most {} {}", limit_, what_));
  left_ -= amount;
}

void ModuleContext::require(Text where, Text feature, Since since) {
  const isa::Header& header = module.header;
  if (header.version < since.version) {
    reporter.error(where, fmt::format("{} needs .version {}", feature, isa::version_name(since.version)),
                   fmt::format("the module says .version {}", isa::version_name(header.version)));
  } else if (header.architecture < since.architecture) {
    reporter.error(where, fmt::format("{} needs sm_{}", feature, since.architecture),
                   fmt::format("the module says .target sm_{}", header.architecture));
  }
}

void ModuleContext::require_before(Text where, Text feature, unsigned version) {
  if (module.header.version < version) return;
  reporter.error(where, fmt::format("{} was removed in PTX {}", feature, isa::version_name(version)));
}

void ModuleContext::refuse_undeclared(Text name, std::string advice) {
  if (is_excused(name)) refuse(name, "");
  excused_.insert(name);
  std::string suggestion = scopes.suggest(name);
  refuse(name, fmt::format("'{}' is not declared", name), suggestion.empty() ? std::move(advice) : suggestion);
}

void ModuleContext::excuse_names_in(Text statement) {
  while (!statement.empty()) {
    const Text token = syntax::first_token(statement);
    // With its `<`, a range's prefix stands for all its members.
    const bool is_range = statement.substr(token.size()).starts_with('<');
    excused_.insert(statement.substr(0, token.size() + (is_range ? 1 : 0)));
    statement.remove_prefix(token.size());
  }
}

bool ModuleContext::is_excused(Text name) const {
  const auto split = split_number(name);
  return excused_.contains(name) || (split && excused_.contains(std::string(split->prefix) + '<'));
}

std::uint32_t narrow(const syntax::Integer& integer) {
  if (integer.value > std::numeric_limits<std::uint32_t>::max()) {
    refuse(integer.text, fmt::format("'{}' does not fit in 32 bits", integer.text));
  }
  return static_cast<std::uint32_t>(integer.value);
}

}  // namespace warpemu::frontend
