// The checkers that options ask for, and where their findings go.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <warpemu/options.hpp>

namespace warpemu::emulator {
class ObserverGroup;
struct Allocation;
}  // namespace warpemu::emulator

namespace warpemu::internal {

struct Record;

/// The names that a value of `--sanitize` stands for. Throws `InputError`.
[[nodiscard]] std::vector<std::string_view> parse_checks(std::string_view text);

/// Prints each finding when it first happens, so that a crash loses none. A fault is a finding too, but its report is
/// left to whoever notices it.
class Sanitizer {
 public:
  /// Throws `InputError` for an option that has no meaning without `sanitize`.
  [[nodiscard]] static bool is_asked_for(const Options& options);
  /// Null unless it is asked for. Throws `InputError` for a file that cannot be read or written.
  [[nodiscard]] static std::unique_ptr<Sanitizer> make(const Options& options);
  virtual ~Sanitizer() = default;

  virtual void join(emulator::ObserverGroup& group) = 0;
  /// These two only before there is work. Text goes to standard error otherwise.
  virtual void redirect(std::function<void(std::string_view)> print) = 0;
  virtual void expect_fault() = 0;

  /// What only the driver knows. See `Checker`.
  virtual void note_program_allocation(const emulator::Allocation& allocation) = 0;
  virtual void note_refused_copy(std::uint64_t address, const std::string& why) = 0;

  /// Prints the summary, if there are findings, and writes the files. Throws `InputError` if one was lost.
  virtual void finish() = 0;
  [[nodiscard]] virtual bool has_findings() const = 0;
  [[nodiscard]] virtual std::vector<Record> records() const = 0;
};

}  // namespace warpemu::internal
