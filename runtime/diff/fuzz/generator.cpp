#include "runtime/diff/fuzz/generator.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "runtime/diff/fuzz/accesses.hpp"
#include "runtime/diff/fuzz/instructions.hpp"
#include "runtime/diff/fuzz/values.hpp"

namespace warpemu::diff {
namespace {

constexpr unsigned deepest = 3;
constexpr unsigned longest_arm = 12;

/// Who is known to run a statement together.
enum class Company : std::uint8_t { block, members, unknown };

struct Place {
  unsigned depth = 0;
  Company company = Company::block;
  /// The label after the loop whose body this is; empty elsewhere, and in a loop that all go round together.
  std::string exit;
};

class Generator {
 public:
  Generator(std::uint64_t seed, const isa::DeviceProfile& device) : dice_(seed), device_(device) {}

  Program program(unsigned size) && {
    Program program{.body = statements(size, {})};
    for (const auto& [name, bits] : pool_registers()) program.body.push_back({accesses_.observe(name, bits)});
    program.rows = accesses_.rows();
    for (const unsigned bits : {16U, 32U, 64U}) {
      for (unsigned i = 0; i < Program::section_words; ++i) program.input.push_back(random_word(dice_, bits));
    }
    return program;
  }

 private:
  Statements statements(unsigned size, const Place& place) {
    Statements body;
    while (size > 0) {
      if (place.depth < deepest && size > 2 && dice_.one_in(12)) {
        const unsigned inner = 2 + dice_.below(std::min(size - 2, longest_arm));
        body.push_back(dice_.one_in(3) ? loop(inner, place) : branch(inner, place));
        size -= inner;
      } else if (!place.exit.empty() && dice_.one_in(8)) {
        body.push_back({leave(place)});
      } else if (add_simple(body, place)) {
        --size;
      }
    }
    return body;
  }

  /// Adds nothing where the device lacks what was chosen.
  bool add_simple(Statements& body, const Place& place) {
    const Computation made = simple(place);
    if (!is_valid({{made.text}}, device_)) return false;
    body.push_back({made.text});
    if (made.bits == 0) return true;
    // A result that is not stored leaves the compiler free to merge it into its uses.
    (dice_.one_in(2) ? body.emplace_back().text : body.back().observation) = accesses_.observe(made.result, made.bits);
    return true;
  }

  Computation simple(const Place& place) {
    const unsigned roll = dice_.below(100);
    if (roll < 10) return {accesses_.reload()};
    if (roll < 14) return {accesses_.use_stack()};
    if (roll < 18) return {accesses_.use_atomics()};
    if (roll < 22) return {repack()};
    if (roll < 25 && place.company == Company::block) return {accesses_.share()};
    if (roll < 26 && place.company == Company::block) return count_at_barrier();
    if (roll < 33 && place.company != Company::unknown) {
      return random_exchange(dice_, place.company == Company::block ? "-1" : "%members");
    }
    return random_arithmetic(dice_);
  }

  std::string repack() {
    const unsigned bits = dice_.one_of({32U, 64U});
    const std::string whole = pool_register(dice_, bits);
    const std::string low = pool_register(dice_, bits / 2);
    const std::string high = pool_register(dice_, bits / 2);
    if (low == high || dice_.one_in(2)) return fmt::format("mov.b{} {}, {{{}, {}}};", bits, whole, low, high);
    return fmt::format("mov.b{} {{{}, {}}}, {};", bits, low, high, whole);
  }

  Computation count_at_barrier() {
    const std::string result = pool_register(dice_, 32);
    return {fmt::format("bar.red.popc.u32 {}, 0, {};", result, pool_register(dice_, 1)), result, 32};
  }

  /// Half of all branches and loops keep count of their members. The others are left for a compiler to flatten.
  Place inside(const Place& place) {
    const bool counts = has_votes_ && place.company != Company::unknown && dice_.one_in(2);
    return {place.depth + 1, counts ? Company::members : Company::unknown};
  }

  static std::string keep_only(const Place& place, std::string_view predicate) {
    if (place.company != Company::members) return {};
    return fmt::format("vote.sync.ballot.b32 %members, {}, %members;\n", predicate);
  }

  /// Around a statement whose arms change the members.
  static Statement restoring(Statement statement, const Place& inner) {
    if (inner.company != Company::members) return statement;
    statement.text.insert(0, fmt::format("mov.b32 %outer{}, %members;\n", inner.depth));
    statement.arms.back().closing += fmt::format("mov.b32 %members, %outer{};", inner.depth);
    return statement;
  }

  Statement branch(unsigned size, const Place& place) {
    const Place inner = inside(place);
    const unsigned label = labels_++;
    const std::string condition = pool_register(dice_, 1);
    const unsigned otherwise = dice_.one_in(2) ? dice_.below(size) : 0;
    Statement statement{fmt::format("{}@!{} bra ELSE{};", keep_only(inner, condition), condition, label)};
    if (otherwise == 0) {
      statement.arms.push_back({statements(size, inner), fmt::format("ELSE{}:\n", label)});
      return restoring(std::move(statement), inner);
    }
    std::string between = fmt::format("bra END{0};\nELSE{0}:\n", label);
    if (inner.company == Company::members) between += fmt::format("xor.b32 %members, %members, %outer{};", inner.depth);
    statement.arms.push_back({statements(size - otherwise, inner), between});
    statement.arms.push_back({statements(otherwise, inner), fmt::format("END{}:\n", label)});
    return restoring(std::move(statement), inner);
  }

  Statement loop(unsigned size, const Place& place) {
    const unsigned label = labels_++;
    const bool is_uniform = dice_.one_in(3);
    Place inner = is_uniform ? Place{place.depth + 1, place.company} : inside(place);
    if (!is_uniform) inner.exit = fmt::format("END{}", label);
    const std::string start = is_uniform
                                  ? fmt::format("add.s32 %n{}, {}, 2;", inner.depth, dice_.one_of({"0", "%zero"}))
                                  : fmt::format("and.b32 %n{}, {}, 3;", inner.depth, pool_register(dice_, 32));
    const std::string latch =
        fmt::format("sub.s32 %n{0}, %n{0}, 1;\nsetp.ge.s32 %tp, %n{0}, 0;\n{1}@%tp bra LOOP{2};\n", inner.depth,
                    is_uniform ? "" : keep_only(inner, "%tp"), label);
    Statement statement{fmt::format("{}\nLOOP{}:", start, label), {{statements(size, inner), latch}}};
    if (is_uniform) return statement;
    statement.arms.back().closing += inner.exit + ":\n";
    return restoring(std::move(statement), inner);
  }

  std::string leave(const Place& place) {
    const std::string condition = pool_register(dice_, 1);
    return fmt::format("{}@{} bra {};", keep_only(place, '!' + condition), condition, place.exit);
  }

  Dice dice_;
  const isa::DeviceProfile& device_;
  Accesses accesses_{dice_};
  /// Before Volta, lanes that have parted need not wait for each other.
  bool has_votes_ = device_.architecture >= 70;
  unsigned labels_ = 0;
};

}  // namespace

Program generate(std::uint64_t seed, unsigned size, const isa::DeviceProfile& device) {
  return Generator(seed, device).program(size);
}

}  // namespace warpemu::diff
