#include "emulator/observers/sanitizer/races/knowledge.hpp"

#include <array>
#include <bit>

namespace warpemu::emulator::races {

struct Knowledge::Node {
  /// A leaf's subject, or the bits above `bit` that all below this node have in common.
  Subject prefix;
  /// The one that tells the children apart. 0 in a leaf.
  Subject bit;
  Moment until;
  std::array<Tree, 2> children;

  [[nodiscard]] std::size_t side_of(Subject subject) const { return (subject & bit) != 0 ? 1 : 0; }
};

namespace {

constexpr std::uint64_t bits_above(std::uint64_t bit) { return ~(bit | (bit - 1)); }

}  // namespace

Moment Knowledge::until(Subject subject) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->children[node->side_of(subject)].get();
  return node->prefix == subject ? node->until : 0;
}

void Knowledge::learn(Subject subject, Moment until) {
  if (until > this->until(subject)) root_ = join(root_, std::make_shared<const Node>(Node{subject, 0, until, {}}));
}

Knowledge::Tree Knowledge::join(const Tree& a, const Tree& b) {
  if (a == b || b == nullptr) return a;
  if (a == nullptr) return b;
  // Of two equal trees, all choose the same one, so that sharing spreads.
  if (a->bit < b->bit || (a->bit == b->bit && b < a)) return join(b, a);

  std::array<Tree, 2> children = a->children;
  if (a->bit == b->bit && a->prefix == b->prefix) {
    if (a->bit == 0) return a->until >= b->until ? a : b;
    children = {join(children[0], b->children[0]), join(children[1], b->children[1])};
    if (children != a->children && children == b->children) return b;
  } else if (a->bit > b->bit && (b->prefix & bits_above(a->bit)) == a->prefix) {
    Tree& child = children[a->side_of(b->prefix)];
    child = join(child, b);
  } else {
    const Subject bit = std::bit_floor(a->prefix ^ b->prefix);
    children = (a->prefix & bit) == 0 ? std::array{a, b} : std::array{b, a};
    return std::make_shared<const Node>(Node{a->prefix & bits_above(bit), bit, 0, std::move(children)});
  }
  return children == a->children ? a : std::make_shared<const Node>(Node{a->prefix, a->bit, 0, std::move(children)});
}

}  // namespace warpemu::emulator::races
