// Random changes to PTX that leave it legal far more often than changes to bytes do.
#include <algorithm>
#include <array>
#include <cctype>
#include <random>
#include <span>
#include <vector>

#include "tests/fuzz/targets.hpp"

namespace warpemu::fuzz {
namespace {

using Pieces = std::vector<std::string_view>;

constexpr auto numbers = std::to_array<std::string_view>({"0",
                                                          "1",
                                                          "2",
                                                          "3",
                                                          "4",
                                                          "8",
                                                          "15",
                                                          "16",
                                                          "31",
                                                          "32",
                                                          "33",
                                                          "64",
                                                          "255",
                                                          "1024",
                                                          "4096",
                                                          "65535",
                                                          "-1",
                                                          "-4",
                                                          "0x7fffffff",
                                                          "0x80000000",
                                                          "0xffffffff",
                                                          "0x100000000",
                                                          "0x7fffffffffffffff",
                                                          "0x8000000000000000"});

/// Words that can mostly take each other's place.
const std::vector<Pieces> kin = {
    {"add", "sub", "min", "max", "div", "rem", "mul.lo", "mul.hi"},
    {"and", "or", "xor", "shl", "shr"},
    {"bra", "bra.uni"},
    {"ret", "exit", "trap"},
    {".u32", ".s32", ".b32", ".f32", ".u16", ".s16", ".u8", ".s8"},
    {".u64", ".s64", ".b64", ".f64"},
    {".global", ".shared", ".local", ".const", ".param", ".shared::cluster", ""},
    {".eq", ".ne", ".lt", ".le", ".gt", ".ge"},
    {".rn", ".rz", ".rm", ".rp", ".rn.ftz", ""},
    {".up", ".down", ".bfly", ".idx"},
    {".x", ".y", ".z"},
    {".v2", ".v4"},
    {"%tid", "%ntid", "%ctaid", "%nctaid"},
};

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$'; }

/// A word has its leading `%` or `.`.
Pieces words_of(std::string_view text) {
  Pieces words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = start + 1;
    if (!is_in_word(text[start]) && text[start] != '%' && text[start] != '.') continue;
    while (end < text.size() && is_in_word(text[end])) ++end;
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

/// Those that hold a statement or a label, with their line ends.
Pieces lines_of(std::string_view text) {
  Pieces lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::min(text.find('\n', start), text.size() - 1) + 1;
    const std::string_view line = text.substr(start, end - start);
    if (line.find_first_of(";:") != std::string_view::npos) lines.push_back(line);
  }
  return lines;
}

/// `%rd` of `%rd12`: names that differ only in their number are mostly of one type.
std::string_view stem_of(std::string_view word) { return word.substr(0, word.find_last_not_of("0123456789") + 1); }

class Mutation {
 public:
  Mutation(std::string_view text, std::uint32_t seed) : text_(text), random_(seed) {}

  std::string result() {
    const Pieces words = words_of(text_);
    const Pieces lines = lines_of(text_);
    if (words.empty() || lines.empty()) return std::string(text_);
    const std::string_view line = any(lines);
    switch (random_() % 10) {
      case 0: return replacing(line, "");
      case 1: return replacing(line, std::string(any(lines)).append(line));
      case 2: return replacing(line, any(lines));
      case 3: return replacing(line, guard_in(words).append(line));
      default: return with_another_word(line, words);
    }
  }

 private:
  std::string_view any(std::span<const std::string_view> pieces) { return pieces[random_() % pieces.size()]; }

  /// `piece` lies in the text.
  [[nodiscard]] std::string replacing(std::string_view piece, std::string_view replacement) const {
    return std::string(text_).replace(piece.data() - text_.data(), piece.size(), replacement);
  }

  std::string guard_in(Pieces words) {
    std::erase_if(words,
                  [&](std::string_view word) { return word.data() == text_.data() || *(word.data() - 1) != '@'; });
    return words.empty() ? "" : (random_() % 2 == 0 ? "@" : "@!") + std::string(any(words)) + " ";
  }

  std::string with_another_word(std::string_view line, Pieces words) {
    const Pieces own = words_of(line);
    if (own.empty()) return replacing(line, "");
    const std::string_view word = any(own);
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) return replacing(word, any(numbers));
    for (const Pieces& alike : kin) {
      if (std::ranges::find(alike, word) != alike.end()) return replacing(word, any(alike));
    }
    const bool is_numbered = stem_of(word) != word && word.front() != '.';
    if (is_numbered && random_() % 8 == 0) return replacing(word, any(numbers));
    std::erase_if(words, [&](std::string_view other) {
      return is_numbered ? stem_of(other) != stem_of(word) : (other.front() == '.') != (word.front() == '.');
    });
    return replacing(word, words.empty() ? word : any(words));
  }

  std::string_view text_;
  std::mt19937 random_;
};

}  // namespace

std::string mutate_ptx(std::string_view text, std::uint32_t seed) { return Mutation(text, seed).result(); }

}  // namespace warpemu::fuzz
