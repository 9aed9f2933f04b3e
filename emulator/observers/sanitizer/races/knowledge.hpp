// A vector clock that is cheap to copy, and to join with one that it has much in common with.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

namespace warpemu::emulator::races {

/// A point in the life of one block or copy. Each has numbers of its own, which rise. 0 is before everything.
using Moment = std::uint64_t;

/// For each of some subjects, the moment before which all that it did is known to have happened.
///
/// It is an immutable binary trie whose copies share their nodes. A lock that n threads pass on therefore costs
/// O(log n) each, where a flat clock would cost O(n).
class Knowledge {
 public:
  using Subject = std::uint64_t;

  Knowledge() = default;

  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }
  [[nodiscard]] Moment until(Subject subject) const;
  /// Equal knowledge that was gained separately may not be the same.
  [[nodiscard]] bool is_same_as(const Knowledge& other) const { return root_ == other.root_; }

  void learn(Subject subject, Moment until);
  void learn(const Knowledge& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = join(root_, other.root_);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree join(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace warpemu::emulator::races
