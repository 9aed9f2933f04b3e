#include "runtime/cli/outputs.hpp"

#include <cstdlib>
#include <string>
#include <variant>

#include "runtime/api/ranks.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

OutputClaims claims_beside(const Invocation& invocation) {
  OutputClaims claims;
  for (const std::string& operand : invocation.operands()) claims.protect(operand);
  return claims;
}

OutputClaims claims_of_program(const Invocation& invocation) {
  OutputClaims claims = claims_beside(invocation);
  claims.claim(invocation.apply_settings(Options::from_environment()));
  const char* const inherited = std::getenv("WARPEMU_REPORTS");
  const std::string reports = invocation.value("reports").value_or(inherited != nullptr ? inherited : "");
  claims.claim(invocation.has("reports") ? "--reports" : "WARPEMU_REPORTS", internal::file_of_this_rank(reports));
  return claims;
}

OutputClaims claims_of(const Job& job) {
  OutputClaims claims;
  for (const Text& file : job.ptx) claims.protect(file.text);
  claims.protect(job.options.suppressions);
  for (const Save& save : job.saves) {
    save.selection.origin.blame([&] { claims.claim(fmt::format("saving {}", save.selection.text), save.file.path); });
  }
  const auto protect = [&](const ArraySpec& spec) {
    if (const auto* file = spec.fill ? std::get_if<DataFile>(&*spec.fill) : nullptr) claims.protect(file->path);
  };
  for (const Declaration& buffer : job.buffers) protect(buffer.spec);
  for (const Declaration& variable : job.variables) protect(variable.spec);
  for (const Expectation& expectation : job.expectations) protect(expectation.values);
  claims.claim(job.options);
  return claims;
}

}  // namespace warpemu::cli
