#include "emulator/observers/sanitizer/finding.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/inspection.hpp"

namespace warpemu::emulator {
namespace {

/// Unrolling makes several instructions of what the user wrote once, and their findings have this text in common.
/// Empty unless all the evidence has source lines.
std::string source_key_of(const Finding& finding) {
  std::string key;
  for (const Evidence& evidence : finding.evidence) {
    if (evidence.stack.empty()) return {};
    const std::vector<SourcePlace> places = source_places(*evidence.module, evidence.stack.front());
    if (places.empty()) return {};
    key += fmt::format("\n{}", static_cast<const void*>(evidence.module.get()));
    for (const SourcePlace& place : places) key += fmt::format(" {}:{}", place.file, place.line);
  }
  return key.empty() ? key : fmt::format("{} {}{}", finding.kind->name, finding.variable, key);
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
  const auto [found, is_new] = indices_.try_emplace({&kind, key.site, key.other_site}, entries_.size());
  if (std::string source_key = source_key_of(finding); is_new && !source_key.empty()) {
    found->second = indices_by_source_.try_emplace(std::move(source_key), entries_.size()).first->second;
  }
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
