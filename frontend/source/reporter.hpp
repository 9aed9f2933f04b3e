// Collects what is wrong with a module.
#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/source/complaint.hpp"
#include "frontend/source/source.hpp"

namespace warpemu::frontend {

/// Abandons the statement at hand. Loading goes on with the next.
struct Refusal : std::exception {
  explicit Refusal(Complaint reason) : complaint(std::move(reason)) {}
  [[nodiscard]] const char* what() const noexcept override { return complaint.message.c_str(); }

  /// Without a message when the fault only follows from an earlier one.
  Complaint complaint;
};

[[noreturn]] void refuse(std::string_view where, std::string message, std::string suggestion = {});

/// "did you mean 'x'?", or nothing when no candidate is close to `word`.
[[nodiscard]] std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

class Reporter {
 public:
  /// Of errors, and of warnings.
  static constexpr std::size_t limit = 50;

  explicit Reporter(const Source& source) : source_(source) {}

  void add(const Complaint& complaint);
  void error(std::string_view where, std::string message, std::string suggestion = {});
  void warn(std::string_view where, std::string message, std::string suggestion = {});

  [[nodiscard]] bool has_errors() const { return errors_ > 0; }
  /// Whether further errors are dropped, so that looking for them is pointless.
  [[nodiscard]] bool is_full() const { return errors_ >= limit; }
  /// All that was reported, in the order of the text.
  [[nodiscard]] std::vector<Diagnostic> take_diagnostics();

 private:
  const Source& source_;
  std::vector<Diagnostic> diagnostics_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

}  // namespace warpemu::frontend
