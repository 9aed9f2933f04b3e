// What a checker has found, and the list that keeps one finding a site.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "emulator/observers/labels.hpp"
#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// They are public, and never change.
inline constexpr auto finding_names = std::to_array<std::string_view>(
    {"warp-race", "block-race", "grid-race", "nested-race", "stream-race", "atomic-scope", "async-copy", "overrun",
     "use-after-free", "bad-copy", "leak", "uninitialised", "inactive-lane", "skipped-barrier", "divergent-barrier",
     "member-mask", "fault"});

/// Each is a constant beside the checker that finds it.
struct FindingKind {
  /// A name that `finding_names` lacks fails the build.
  consteval FindingKind(std::string_view its_check, std::string_view its_name, std::string_view its_cure)
      : check(its_check),
        name(finding_names.at(std::ranges::find(finding_names, its_name) - finding_names.begin())),
        cure(its_cure) {}

  /// As `--sanitize` names it: `race`.
  std::string_view check;
  /// `warp-race`
  std::string_view name;
  /// One sentence.
  std::string_view cure;
};

/// Something that happened, and where.
struct Evidence {
  /// `store of 4 bytes`, `allocated`
  std::string what;
  /// Keeps `kernel` and the sites alive. Null for what no kernel did.
  std::shared_ptr<const isa::Module> module;
  const isa::Function* kernel = nullptr;
  std::optional<ThreadId> thread;
  /// Where it happened, and then the calls that led there, innermost first, as far as they are known.
  std::vector<Site> stack;
  /// The same for the host. A line of 0 leaves the `file` to say where, as `program+0x1234` does.
  std::vector<SourcePlace> host_stack;
};

struct Finding {
  const FindingKind* kind = nullptr;
  /// A phrase, as in a compiler's error.
  std::string message;
  /// As the program names it. Empty when there is none.
  std::string variable;
  /// What went wrong, and then what it goes back to.
  std::vector<Evidence> evidence;
  /// How often it has happened.
  std::uint64_t count = 1;
};

[[nodiscard]] ThreadId thread_of(const Launch& launch, const Block& block, unsigned warp, unsigned lane);
/// For what one of the lanes is doing now.
[[nodiscard]] Evidence evidence_of(const WarpEvent& where, unsigned lane, std::string what);
/// `tile` for the `_ZZ7reversePiE4tile` that a compiler makes of a variable in a function.
[[nodiscard]] std::string plain_variable_name(const std::string& name);

/// Any thread may use it.
class Findings {
 public:
  /// What makes two findings of a kind the same: as a rule their instructions, which the evidence keeps alive.
  struct Key {
    const void* site = nullptr;
    const void* other_site = nullptr;
  };
  /// Hears of each finding when it first happens, one at a time, and says whether it counts or is suppressed.
  using Listener = std::function<bool(const Finding&)>;

  explicit Findings(Listener listener) : listener_(std::move(listener)) {}

  /// `describe` returns the `Finding`, without its kind and count. It is called without a lock, if the key is new.
  template <class Describe>
  void report(const FindingKind& kind, Key key, const Describe& describe, std::uint64_t times = 1) {
    if (!count_again(kind, key, times)) add(kind, key, describe(), times);
  }
  [[nodiscard]] bool knows(const FindingKind& kind, Key key) { return count_again(kind, key, 0); }

  /// Those that count, in the order of their first happening.
  [[nodiscard]] std::vector<Finding> all() const;

 private:
  struct Entry {
    Finding finding;
    bool is_suppressed;
  };

  bool count_again(const FindingKind& kind, Key key, std::uint64_t times);
  void add(const FindingKind& kind, Key key, Finding finding, std::uint64_t times);

  Listener listener_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::map<std::tuple<const FindingKind*, const void*, const void*>, std::size_t> indices_;
  std::map<std::string, std::size_t> indices_by_source_;
};

}  // namespace warpemu::emulator
