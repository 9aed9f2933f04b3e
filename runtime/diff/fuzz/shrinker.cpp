#include "runtime/diff/fuzz/shrinker.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpemu::diff {
namespace {

class Shrinker {
 public:
  Shrinker(Statements& whole, const std::function<bool(const Statements&)>& fails) : whole_(whole), fails_(fails) {}

  /// `list` is a part of the whole. Says whether it has become shorter.
  bool shorten(Statements& list) {
    bool is_shorter = false;
    // Long runs go first, and from the end, since what comes later cannot be a cause.
    for (std::size_t run = std::bit_floor(list.size()); run > 0; run /= 2) {
      for (std::size_t end = list.size(); end > 0; end -= std::min(end, run)) {
        is_shorter |= try_replacing(list, end - std::min(end, run), end, {});
      }
    }
    for (std::size_t at = list.size(); at-- > 0;) is_shorter |= shorten_arms(list, at);
    return is_shorter;
  }

 private:
  bool shorten_arms(Statements& list, std::size_t at) {
    bool is_shorter = false;
    for (std::size_t arm = 0; arm < list[at].arms.size(); ++arm) {
      if (try_replacing(list, at, at + 1, list[at].arms[arm].body)) return true;
      is_shorter |= shorten(list[at].arms[arm].body);
    }
    return is_shorter;
  }

  bool try_replacing(Statements& list, std::size_t first, std::size_t end, const Statements& by) {
    Statements other(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(first));
    other.insert(other.end(), by.begin(), by.end());
    other.insert(other.end(), list.begin() + static_cast<std::ptrdiff_t>(end), list.end());
    list.swap(other);
    if (fails_(whole_)) return true;
    list.swap(other);
    return false;
  }

  Statements& whole_;
  const std::function<bool(const Statements&)>& fails_;
};

Statements with_observations(const Statements& statements) {
  Statements observed;
  for (const Statement& statement : statements) {
    observed.push_back({statement.text, statement.arms});
    for (Arm& arm : observed.back().arms) arm.body = with_observations(arm.body);
    if (!statement.observation.empty()) observed.push_back({statement.observation});
  }
  return observed;
}

}  // namespace

Statements shrink(Statements body, const std::function<bool(const Statements&)>& fails) {
  // With every result stored, the statements that only carry a wrong value to a store can go.
  if (Statements observed = with_observations(body); fails(observed)) body = std::move(observed);
  for (Shrinker shrinker(body, fails); shrinker.shorten(body);) continue;
  return body;
}

}  // namespace warpemu::diff
