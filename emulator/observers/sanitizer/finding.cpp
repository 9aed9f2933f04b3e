#include "emulator/observers/sanitizer/finding.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/inspection.hpp"

namespace warpemu::emulator {
namespace {

bool have_same_lines(const Evidence& a, const Evidence& b) {
  if (a.module != b.module || a.stack.empty() || b.stack.empty()) return false;
  const auto same = [](const SourcePlace& x, const SourcePlace& y) { return x.line == y.line && x.file == y.file; };
  const std::vector<SourcePlace> places = source_places(*a.module, a.stack.front());
  return !places.empty() && std::ranges::equal(places, source_places(*b.module, b.stack.front()), same);
}

/// Unrolling makes several instructions of what the user wrote once.
bool are_twins(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.variable == b.variable && !a.evidence.empty() &&
         std::ranges::equal(a.evidence, b.evidence, have_same_lines);
}

}  // namespace

ThreadId thread_of(const Launch& launch, const Block& block, unsigned warp, unsigned lane) {
  return {block.facts.index, point_at(warp * warp_size + lane, launch.facts.block)};
}

Evidence evidence_of(const WarpEvent& where, unsigned lane, std::string what) {
  const Executable& executable = *where.launch.executable;
  Evidence evidence{std::move(what), executable.image->shared_module(), &executable.kernel(),
                    thread_of(where.launch, where.block, where.warp.index, lane), calls_of(where.warp, lane)};
  evidence.stack.insert(evidence.stack.begin(), where.site);
  return evidence;
}

std::string describe_access(AccessKind kind, std::uint64_t bytes) {
  const char* what = kind == AccessKind::load ? "load" : kind == AccessKind::store ? "store" : "atomic";
  return fmt::format("{} of {} byte{}", what, bytes, bytes == 1 ? "" : "s");
}

std::string plain_variable_name(const std::string& name) {
  const std::string plain = demangle(name);
  const std::size_t scope = plain.rfind("::");
  return name.starts_with("_ZZ") && scope != std::string::npos ? plain.substr(scope + 2) : plain;
}

bool Findings::count_again(const FindingKind& kind, Key key, std::uint64_t times) {
  const std::scoped_lock lock(mutex_);
  const auto found = indices_.find({&kind, key.site, key.other_site});
  if (found != indices_.end()) entries_[found->second].finding.count += times;
  return found != indices_.end();
}

void Findings::add(const FindingKind& kind, Key key, Finding finding, std::uint64_t times) {
  const std::scoped_lock lock(mutex_);
  finding.kind = &kind;
  const auto twin =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return are_twins(entry.finding, finding); });
  const auto found = indices_.try_emplace({&kind, key.site, key.other_site}, twin - entries_.begin()).first;
  if (found->second < entries_.size()) {
    entries_[found->second].finding.count += times;
    return;
  }
  finding.count = times;
  Entry& entry = entries_.emplace_back(Entry{std::move(finding), false});
  entry.is_suppressed = !listener_(entry.finding);
}

std::vector<Finding> Findings::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Finding> findings;
  for (const Entry& entry : entries_) {
    if (!entry.is_suppressed) findings.push_back(entry.finding);
  }
  return findings;
}

}  // namespace warpemu::emulator
