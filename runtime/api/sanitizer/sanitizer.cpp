#include "runtime/api/sanitizer/sanitizer.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ranges>
#include <utility>

#include "emulator/observers/group.hpp"
#include "emulator/observers/sanitizer/checker.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/sanitizer/journal.hpp"
#include "runtime/api/sanitizer/record.hpp"
#include "runtime/api/sanitizer/suppressions.hpp"

namespace warpemu::internal {
namespace {

using emulator::FaultKind;
using emulator::Finding;

constexpr emulator::FindingKind fault_kind{"fault", "fault",
                                           "Mend the kernel, which a GPU may stop at the same place."};

/// What the user or the emulator did is no bug of the kernel's.
bool is_bug(FaultKind kind) { return kind <= FaultKind::deadlock; }

class RunningSanitizer : public Sanitizer, emulator::Observer {
 public:
  explicit RunningSanitizer(const Options& options)
      : suppressions_(options.suppressions),
        journal_(options, Journal::inherited()),
        findings_([this](const Finding& finding) { return admit(finding); }) {
    const std::vector<std::string_view> names = parse_checks(options.sanitize);
    for (const emulator::Check& check : emulator::all_checks()) {
      if (std::ranges::count(names, check.name) != 0) checkers_.push_back(check.make(findings_));
    }
  }

  void join(emulator::ObserverGroup& group) override {
    for (const auto& checker : checkers_) group.add(*checker);
    group.add(*this);
  }
  void redirect(std::function<void(std::string_view)> print) override { print_ = std::move(print); }
  void expect_fault() override { expects_fault_ = true; }
  [[nodiscard]] bool has_findings() const override { return admitted_ != 0; }
  [[nodiscard]] std::vector<Record> records() const override {
    std::vector<Record> all;
    for (const Finding& finding : findings_.all()) all.push_back(record_of(finding));
    return all;
  }

  void note_program_allocation(const emulator::Allocation& allocation) override {
    for (const auto& checker : checkers_) checker->on_program_allocation(allocation);
  }
  void note_refused_copy(std::uint64_t address, const std::string& why) override {
    for (const auto& checker : checkers_) checker->on_refused_copy(address, why);
  }

  void finish() override {
    for (const auto& checker : checkers_) checker->finish();
    const std::vector<Record> records = this->records();
    if (!records.empty()) print_(summarise(records));
    for (std::size_t index = 0; index < records.size(); ++index) journal_.enter(index, records[index]);
    journal_.finish();
  }

 private:
  [[nodiscard]] bool watches_warps() const override { return false; }

  void on_fault(const emulator::Fault& fault) override {
    if (expects_fault_ || !is_bug(fault.kind)) return;
    findings_.report(fault_kind, {fault.stack.empty() ? nullptr : fault.stack.front().instruction}, [&] {
      return Finding{.message = fault.message,
                     .evidence = {{"fault", fault.module, fault.kernel, fault.thread, fault.stack}}};
    });
  }

  bool admit(const Finding& finding) {
    const Record record = record_of(finding);
    if (suppressions_.cover(record)) return false;
    if (finding.kind != &fault_kind) print_(render(record));
    journal_.enter(admitted_++, record);
    return true;
  }

  Suppressions suppressions_;
  Journal journal_;
  std::function<void(std::string_view)> print_ = [](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
  };
  bool expects_fault_ = false;
  std::atomic<std::size_t> admitted_ = 0;
  emulator::Findings findings_;
  std::vector<std::unique_ptr<emulator::Checker>> checkers_;
};

}  // namespace

std::vector<std::string_view> parse_checks(std::string_view text) {
  if (text.empty() || text == "false" || text == "0") return {};
  std::vector<std::string_view> known{"all"};
  for (const emulator::Check& check : emulator::all_checks()) known.push_back(check.name);
  if (text == "true" || text == "1") return known;
  std::vector<std::string_view> names;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view name(part.begin(), part.end());
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) refuse_unknown("check", name, known);
    names.push_back(*found);
  }
  return std::ranges::count(names, "all") != 0 ? known : names;
}

bool Sanitizer::is_asked_for(const Options& options) {
  if (!parse_checks(options.sanitize).empty()) return true;
  // A file that said "no findings" would be believed.
  if (!options.sanitize_json.empty() || !options.sanitize_sarif.empty()) {
    refuse("a file of findings needs --sanitize too");
  }
  return false;
}

std::unique_ptr<Sanitizer> Sanitizer::make(const Options& options) {
  return is_asked_for(options) ? std::make_unique<RunningSanitizer>(options) : nullptr;
}

}  // namespace warpemu::internal
