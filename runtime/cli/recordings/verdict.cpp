#include "runtime/cli/recordings/verdict.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/cli/arrays/element.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/job/expectations.hpp"
#include "runtime/diff/recording/output.hpp"
#include "runtime/diff/recording/traits.hpp"

namespace warpemu::cli {
namespace {

using Memory = std::span<const std::byte>;

constexpr std::size_t word_bytes = 4;
constexpr std::size_t listed_words = 5;
constexpr std::uint64_t schedules_tried = 16;

/// From the first word that differs to the end of the last one.
struct Range {
  std::size_t begin = ~std::size_t{0};
  std::size_t end = 0;

  [[nodiscard]] bool is_empty() const { return begin >= end; }
};

Range differing_range(Memory a, Memory b) {
  if (std::memcmp(a.data(), b.data(), a.size()) == 0) return {};
  const std::size_t begin = std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
  const std::size_t end = a.rend() - std::mismatch(a.rbegin(), a.rend(), b.rbegin()).first;
  return {begin / word_bytes * word_bytes, (end + word_bytes - 1) / word_bytes * word_bytes};
}

std::uint32_t word_at(Memory memory, std::size_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, &memory[offset], std::min(word_bytes, memory.size() - offset));
  return word;
}

struct WordPair {
  std::size_t offset;
  std::uint32_t one;
  std::uint32_t other;
};

std::vector<WordPair> differing_words(Memory a, Memory b) {
  std::vector<WordPair> words;
  const Range range = differing_range(a, b);
  for (std::size_t offset = range.begin; offset < range.end; offset += word_bytes) {
    if (word_at(a, offset) != word_at(b, offset)) words.push_back({offset, word_at(a, offset), word_at(b, offset)});
  }
  return words;
}

/// What schedules have been seen to change in one region.
class Instability {
 public:
  void include(const std::vector<WordPair>& words) {
    for (const WordPair& word : words) {
      offsets_.insert(word.offset);
      span_ = {std::min(span_.begin, word.offset), std::max(span_.end, word.offset + word_bytes)};
      values_.insert({word.one, word.other});
    }
  }

  /// A few schedules do not put a rare value into every place where a GPU may, so that counts between them too.
  [[nodiscard]] bool explains(const WordPair& word) const {
    if (offsets_.contains(word.offset)) return true;
    const bool is_among_them = span_.begin < word.offset && word.offset < span_.end;
    return is_among_them && values_.contains(word.one) && values_.contains(word.other);
  }

 private:
  Range span_;
  std::unordered_set<std::size_t> offsets_;
  std::unordered_set<std::uint32_t> values_;
};

/// A recording knows no types. Few integers look like a float of an everyday size, and few floats like a small integer.
std::string describe_word(std::uint32_t word) {
  const float size = std::abs(std::bit_cast<float>(word));
  return fmt::format("{:#010x} ({})", word,
                     format_element(size > 1e-20F && size < 1e20F ? Type::f32 : Type::s32, word));
}

std::string describe_difference(const std::string& name, Memory actual, Memory recorded, const Range& range) {
  std::uint64_t count = 0;
  std::string words;
  for (std::size_t offset = range.begin; offset < range.end; offset += word_bytes) {
    const std::uint32_t got = word_at(actual, offset);
    const std::uint32_t wanted = word_at(recorded, offset);
    if (got == wanted || ++count > listed_words) continue;
    words +=
        fmt::format("  word {} is {}, recorded {}\n", offset / word_bytes, describe_word(got), describe_word(wanted));
  }
  return fmt::format("{}: {} of {} {}\n{}", abridge(name), count,
                     counted((actual.size() + word_bytes - 1) / word_bytes, "32-bit word"),
                     count == 1 ? "differs" : "differ", words);
}

std::string join(const std::vector<std::string>& names) {
  return list_names(std::vector<std::string_view>(names.begin(), names.end()));
}

class Comparison {
 public:
  Comparison(const diff::Reader& reader, const diff::RecordedLaunch& launch, RecordedCode code, const Options& options)
      : reader_(reader), launch_(launch), code_(std::move(code)), options_(options) {}

  void compare(bool exact) {
    Stage stage(reader_, launch_, code_, options_);
    stage.run();
    for (std::size_t i = 0; i < launch_.regions.size(); ++i) {
      const diff::Region& region = launch_.regions[i];
      if (!region.after || reader_.size_of(*region.after) != stage.memory(i).size()) {
        refuse("what it left in {} is missing", quote(region.name));
      }
      const diff::Bytes recorded = reader_.read(*region.after);
      const Range range = differing_range(stage.memory(i), recorded);
      if (range.is_empty()) continue;
      if (region.bystander && std::ranges::equal(stage.memory(i), reader_.read(region.before))) continue;
      if (region.varies && !exact) {
        varying_.push_back(abridge(region.name));
      } else {
        differences_.push_back({i, describe_difference(region.name, stage.memory(i), recorded, range),
                                differing_words(stage.memory(i), recorded)});
      }
    }
    if (launch_.output) output_ = judge_output({reader_.read_text(*launch_.output), true}, stage.output());
  }

  /// Only seeded runs are held against each other: they share one engine, so a fault of another cannot pass for this.
  void overlook_what_schedules_change() {
    if (!differs() || !diff::traits_of(*code_.module, code_.kernel).may_vary()) return;
    try {
      const std::unique_ptr<Stage> first = run_with_seed(0);
      for (std::uint64_t seed = 1; seed < schedules_tried && differs(); ++seed) overlook(*first, *run_with_seed(seed));
    } catch (const KernelFault&) {
      // That explains nothing, so the difference stands.
    }
  }

  [[nodiscard]] Verdict verdict() const {
    using enum Verdict::Kind;
    if (!this->differs()) {
      return varying_.empty() ? Verdict{}
                              : Verdict{varies, fmt::format("scheduling decides some of {}", join(varying_))};
    }
    std::vector<std::string> names;
    std::string details;
    for (const Difference& difference : differences_) {
      names.push_back(abridge(launch_.regions[difference.region].name));
      details += difference.text;
    }
    if (output_) {
      names.emplace_back("its output");
      details += *output_ + '\n';
    }
    return {differs, fmt::format("it differs from the recording in {}", join(names)), details};
  }

 private:
  struct Difference {
    std::size_t region;
    std::string text;
    /// Those that no schedule has explained so far.
    std::vector<WordPair> words;
    Instability unstable;
  };

  [[nodiscard]] bool differs() const { return !differences_.empty() || output_; }

  [[nodiscard]] std::unique_ptr<Stage> run_with_seed(std::uint64_t seed) const {
    Options options = options_;
    options.schedule_seed = seed;
    auto stage = std::make_unique<Stage>(reader_, launch_, code_, options);
    stage->run();
    return stage;
  }

  void overlook(const Stage& one, const Stage& another) {
    for (Difference& difference : differences_) {
      difference.unstable.include(differing_words(one.memory(difference.region), another.memory(difference.region)));
      std::erase_if(difference.words, [&](const WordPair& word) { return difference.unstable.explains(word); });
    }
    std::erase_if(differences_, [&](const Difference& difference) {
      if (!difference.words.empty()) return false;
      varying_.push_back(abridge(launch_.regions[difference.region].name));
      return true;
    });
    if (output_ && !diff::have_same_lines(one.output(), another.output())) {
      varying_.emplace_back("its output");
      output_.reset();
    }
  }

  const diff::Reader& reader_;
  const diff::RecordedLaunch& launch_;
  RecordedCode code_;
  const Options& options_;
  std::vector<Difference> differences_;
  std::optional<std::string> output_;
  std::vector<std::string> varying_;
};

}  // namespace

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    shown += c == '\n' ? "\n" : internal::printable({&c, 1});
  }
  return shown;
}

Verdict replay(const diff::Reader& reader, const diff::RecordedLaunch& launch, RecordedModules& modules,
               const Options& options, bool exact) {
  using enum Verdict::Kind;
  if (!launch.reason.empty()) return {skipped, launch.reason};
  try {
    Comparison comparison(reader, launch, modules.code_of(launch), options);
    comparison.compare(exact);
    if (!exact) comparison.overlook_what_schedules_change();
    return comparison.verdict();
  } catch (const KernelFault& fault) {
    return {differs, "it faults on the emulator", fmt::format("{}\n", fault.what())};
  } catch (const Error& error) {
    return {differs, "the emulator cannot run it", fmt::format("{}\n", error.what())};
  } catch (const std::bad_alloc&) {
    return {differs, "there is no room for its memory"};
  }
}

}  // namespace warpemu::cli
