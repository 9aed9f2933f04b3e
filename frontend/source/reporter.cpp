// Turns complaints into a bounded, ordered list of diagnostics.
#include "frontend/source/reporter.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "isa/spelling.hpp"

namespace warpemu::frontend {

void refuse(std::string_view where, std::string message, std::string suggestion) {
  throw Refusal({where, std::move(message), std::move(suggestion)});
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string_view nearest = isa::closest(word, candidates);
  return nearest.empty() ? "" : fmt::format("did you mean '{}'?", nearest);
}

void Reporter::add(const Complaint& complaint) {
  std::size_t& count = complaint.is_warning ? warnings_ : errors_;
  if (complaint.message.empty() || count >= limit) return;
  ++count;
  Diagnostic diagnostic = source_.describe(complaint);
  const auto place_of = [](const Diagnostic& d) { return std::pair(d.position.line, d.position.column); };
  const auto next = std::ranges::upper_bound(diagnostics_, place_of(diagnostic), {}, place_of);
  diagnostics_.insert(next, std::move(diagnostic));
}

void Reporter::error(std::string_view where, std::string message, std::string suggestion) {
  add({where, std::move(message), std::move(suggestion)});
}

void Reporter::warn(std::string_view where, std::string message, std::string suggestion) {
  add({where, std::move(message), std::move(suggestion), /*is_warning=*/true});
}

std::vector<Diagnostic> Reporter::take_diagnostics() {
  if (is_full()) {
    diagnostics_.push_back({.file = source_.name(),
                            .position = diagnostics_.back().position,
                            .message = fmt::format("giving up after {} errors", limit)});
  }
  return std::move(diagnostics_);
}

}  // namespace warpemu::frontend
