#include "frontend/validation/opcode.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <fmt/core.h>

#include "frontend/validation/quoting.hpp"
#include "isa/spelling.hpp"
#include "isa/table/table.hpp"

namespace warpemu::frontend {
namespace {

using isa::Fit;
using isa::Pattern;
using isa::Slot;
using isa::Words;

bool contains(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

void merge(Words& words, const Words& more) {
  for (const std::string_view word : more) {
    if (!contains(words, word)) words.push_back(word);
  }
}

/// What sort of modifier a word is, in the words of a message. Empty for most.
std::string_view sort_of(std::string_view word) {
  if (isa::type_named(word)) return "type";
  if (isa::space_named(word)) return "state space";
  if (contains({"rn", "rz", "rm", "rp", "rna", "rni", "rzi", "rmi", "rpi"}, word)) return "rounding modifier";
  if (contains({"eq", "ne", "lt", "le", "gt", "ge"}, word)) return "comparison";
  return {};
}

std::string dotted(std::string_view word) { return quoted("." + std::string(word)); }

/// The opcode's words, and the forms that they come nearest to.
class Diagnosis {
 public:
  explicit Diagnosis(std::string_view opcode) : opcode_(opcode), words_(isa::split(opcode, ".")) {
    if (words_.empty()) return;
    mnemonic_ = words_.front();
    words_.erase(words_.begin());
    for (const Pattern& pattern : isa::patterns_of(mnemonic_)) {
      if (!pattern.is_open) patterns_.push_back(&pattern);
    }
  }

  Complaint complaint() {
    if (patterns_.empty()) return unknown_mnemonic();
    Words known;
    for (const Pattern* pattern : patterns_) {
      for (const Slot& slot : pattern->slots) merge(known, slot.words);
    }
    for (const std::string_view word : words_) {
      if (!contains(known, word)) return unknown_word(word, known);
    }
    find_nearest();
    return nearest_.front().fit.extra.empty() ? missing_word() : misplaced_word();
  }

 private:
  struct Attempt {
    const Pattern* pattern;
    Fit fit;
  };

  [[nodiscard]] std::string see_forms() const { return fmt::format("'warpemu isa {}' shows its forms", mnemonic_); }

  [[nodiscard]] Complaint unknown_mnemonic() const {
    const std::string_view guess = isa::closest(mnemonic_, isa::mnemonics());
    return {opcode_, "unknown instruction " + quoted(mnemonic_),
            guess.empty() ? "'warpemu isa' lists them all" : fmt::format("did you mean '{}'?", guess)};
  }

  [[nodiscard]] Complaint unknown_word(std::string_view word, const Words& known) const {
    const std::string_view sort = sort_of(word);
    Complaint complaint{
        word, fmt::format("'{}' has no {} {}", mnemonic_, sort.empty() ? "modifier" : sort, dotted(word)), see_forms()};
    Words kin = known;
    std::erase_if(kin, [&](std::string_view other) { return sort_of(other) != sort; });
    if (!sort.empty()) {
      if (!kin.empty()) complaint.suggestion = "it takes " + one_of(kin);
    } else if (const std::string_view guess = isa::closest(word, known); !guess.empty()) {
      complaint.suggestion = fmt::format("did you mean '.{}'?", guess);
    }
    return complaint;
  }

  /// People get types right more often than the rest, so a form that drops a type is the least likely.
  static std::size_t distance(const Fit& fit) {
    std::size_t total = 2 * fit.missing.size();
    for (const std::string_view word : fit.extra) total += isa::type_named(word) ? 5 : 3;
    return total;
  }

  void find_nearest() {
    for (const Pattern* pattern : patterns_) {
      Fit fit = isa::fit(*pattern, words_);
      if (!nearest_.empty() && distance(fit) < distance(nearest_.front().fit)) nearest_.clear();
      if (nearest_.empty() || distance(fit) == distance(nearest_.front().fit)) {
        nearest_.push_back({pattern, std::move(fit)});
      }
    }
  }

  /// The words that could fill the first gap of any nearest form.
  [[nodiscard]] Words wanted() const {
    Words words;
    for (const Attempt& attempt : nearest_) {
      if (attempt.fit.extra == nearest_.front().fit.extra && !attempt.fit.missing.empty()) {
        merge(words, attempt.fit.missing.front()->words);
      }
    }
    return words;
  }

  [[nodiscard]] Complaint missing_word() const {
    const Words words = wanted();
    const std::string_view sort = sort_of(words.front());
    const std::string what = sort.empty() ? one_of(words) : fmt::format("a {}", sort);
    return {opcode_, fmt::format("{} needs {}", quoted(opcode_), what),
            sort.empty() ? see_forms() : "add " + one_of(words)};
  }

  [[nodiscard]] Complaint misplaced_word() const {
    const auto& [pattern, fit] = nearest_.front();
    const std::string_view word = fit.extra.front();
    for (std::size_t i = 0; i < fit.filled.size() && fit.missing.empty(); ++i) {
      if (fit.filled[i] == word) return {word, dotted(word) + " is written twice", "remove one"};
      if (!fit.filled[i].empty() && contains(pattern->slots[i].words, word)) {
        return {word, fmt::format("{} and {} exclude each other", dotted(fit.filled[i]), dotted(word)), "keep one"};
      }
    }
    std::string rest(mnemonic_);
    for (const std::string_view other : words_) {
      if (other.data() != word.data()) rest += "." + std::string(other);
    }
    const Words instead = wanted();
    std::string suggestion = instead.empty() ? "remove it; " + see_forms() : "use " + one_of(instead);
    return {word, fmt::format("{} does not go with {}", dotted(word), quoted(rest)), std::move(suggestion)};
  }

  std::string_view opcode_;
  std::string_view mnemonic_;
  Words words_;
  std::vector<const Pattern*> patterns_;
  std::vector<Attempt> nearest_;
};

}  // namespace

Complaint explain_opcode(std::string_view opcode) { return Diagnosis(opcode).complaint(); }

}  // namespace warpemu::frontend
