#include "runtime/diff/locate/alignment.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>

#include "frontend/frontend.hpp"

namespace warpemu::diff {
namespace {

using Pair = std::pair<std::uint32_t, std::uint32_t>;
using Positions = std::vector<std::uint32_t>;

/// In the order of the first variant.
std::vector<Pair> find_twins(const Variant& one, const Variant& other) {
  std::map<std::string, std::array<Positions, 2>> by_text;
  for (std::size_t side = 0; const Variant& variant : {one, other}) {
    for (std::uint32_t at = 0; const isa::Instruction& instruction : variant.function.body) {
      by_text[frontend::print_instruction(variant.module, variant.function, instruction)][side].push_back(at++);
    }
    ++side;
  }
  std::vector<Pair> twins;
  for (const auto& [text, places] : by_text) {
    if (places[0].size() == 1 && places[1].size() == 1) twins.emplace_back(places[0][0], places[1][0]);
  }
  std::ranges::sort(twins);
  return twins;
}

/// The most pairs that rise in their second positions too.
std::vector<Pair> longest_rising(const std::vector<Pair>& pairs) {
  // For each length, the last pair of the chain that ends lowest.
  std::vector<std::size_t> ends;
  std::vector<std::optional<std::size_t>> previous(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto place = std::ranges::lower_bound(ends, pairs[i].second, {}, [&](auto end) { return pairs[end].second; });
    if (place != ends.begin()) previous[i] = *std::prev(place);
    (place != ends.end() ? *place : ends.emplace_back()) = i;
  }
  std::vector<Pair> chain;
  for (auto at = ends.empty() ? std::nullopt : std::optional(ends.back()); at; at = previous[*at]) {
    chain.push_back(pairs[*at]);
  }
  std::ranges::reverse(chain);
  return chain;
}

Positions singles_between(std::uint32_t begin, std::uint32_t end, const std::vector<bool>& has_twin) {
  Positions singles;
  for (std::uint32_t at = begin; at < end; ++at) {
    if (!has_twin[at]) singles.push_back(at);
  }
  return singles;
}

}  // namespace

std::vector<Pair> align(const Variant& one, const Variant& other) {
  std::array has_twin = {std::vector<bool>(one.function.body.size()), std::vector<bool>(other.function.body.size())};
  const std::vector<Pair> twins = find_twins(one, other);
  for (const auto& [here, there] : twins) has_twin[0][here] = has_twin[1][there] = true;
  const auto is_alike = [&](std::uint32_t here, std::uint32_t there) {
    const isa::Instruction& first = one.function.body[here];
    const isa::Instruction& second = other.function.body[there];
    return first.form == second.form && first.modifiers.words == second.modifiers.words;
  };

  std::vector<Pair> anchors = longest_rising(twins);
  anchors.emplace_back(has_twin[0].size(), has_twin[1].size());
  std::vector<Pair> pairs;
  for (Pair start; const Pair& anchor : anchors) {
    const Positions a = singles_between(start.first, anchor.first, has_twin[0]);
    const Positions b = singles_between(start.second, anchor.second, has_twin[1]);
    const std::size_t shorter = std::min(a.size(), b.size());
    std::size_t head = 0;
    while (head < shorter && (a.size() == b.size() || is_alike(a[head], b[head]))) ++head;
    std::size_t tail = 0;
    while (head + tail < shorter && is_alike(a[a.size() - 1 - tail], b[b.size() - 1 - tail])) ++tail;
    for (std::size_t i = 0; i < head; ++i) pairs.emplace_back(a[i], b[i]);
    for (std::size_t i = tail; i > 0; --i) pairs.emplace_back(a[a.size() - i], b[b.size() - i]);
    pairs.push_back(anchor);
    start = {anchor.first + 1, anchor.second + 1};
  }
  pairs.pop_back();
  return pairs;
}

}  // namespace warpemu::diff
