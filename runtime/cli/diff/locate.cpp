#include "runtime/cli/diff/locate.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/diff/places.hpp"
#include "runtime/cli/diff/probing.hpp"
#include "runtime/diff/locate/values.hpp"

namespace warpemu::cli {
namespace {

using diff::Identity;
using diff::Record;

constexpr std::size_t most_records = std::size_t{1} << 21;

/// What one side did where they part.
struct Account {
  std::string place;
  std::string instruction;
  std::string thread;
  /// Lines.
  std::string operands;
  std::string result;
  std::string hint;
  /// Whether the run for the operands gave this result again.
  bool recurs = true;
};

isa::Extent unpack_point(std::uint64_t packed) {
  return {static_cast<std::uint32_t>(packed), static_cast<std::uint16_t>(packed >> 32),
          static_cast<std::uint32_t>(packed >> 48)};
}

/// What its thread last logged before `record`, by the number of the probe.
std::map<std::uint32_t, std::uint64_t> values_before(const std::vector<Record>& log, const Record& record) {
  std::map<std::uint32_t, std::uint64_t> values;
  for (const Record& earlier : std::span(log).subspan(1)) {
    if (earlier.content() == record.content()) return values;
    if (earlier.key == record.key) values[earlier.probe] = earlier.value;
  }
  return {};
}

class Witness {
 public:
  Witness(const Probing& probing, std::size_t side, const Record& record)
      : probing_(probing),
        module_(probing.survey(side).module()),
        record_(record),
        first_extra_(static_cast<std::uint32_t>(probing.probes(side).size())),
        probe_(probing.probes(side).at(record.probe)),
        clues_(probing.survey(side).clues_at(probe_.function, probe_.instruction)) {}

  [[nodiscard]] diff::Instrumentation questions() const { return {.focus = probe_, .clues = clues_}; }

  [[nodiscard]] Account account(const std::vector<Record>& log) const {
    const emulator::Site site = site_of(probe_);
    const std::map<std::uint32_t, std::uint64_t> values = values_before(log, record_);
    Account account{.place = label_site(module_, site),
                    .instruction = instruction_at(module_, site),
                    .thread = thread_in(values),
                    .result = assignment(probe_, record_.value),
                    .hint = hint(),
                    .recurs = !values.empty()};
    std::uint32_t number = first_extra_ + static_cast<std::uint32_t>(Identity::count);
    for (const diff::Clue& clue : clues_) {
      const auto value = values.find(number++);
      if (value == values.end() || (!clue.is_factor && clue.probe.value == probe_.value)) continue;
      std::string line = "    " + assignment(clue.probe, value->second);
      if (const emulator::Site product = site_of(clue.probe); clue.is_factor) {
        line += fmt::format(", at line {}: {}", product.instruction->position.line, instruction_at(module_, product));
      }
      if (account.operands.find(line += '\n') == std::string::npos) account.operands += line;
    }
    return account;
  }

 private:
  [[nodiscard]] emulator::Site site_of(const diff::Probe& probe) const {
    const isa::Function& function = module_.functions[probe.function];
    return {&function, &function.body[probe.instruction]};
  }

  [[nodiscard]] std::string assignment(const diff::Probe& probe, std::uint64_t bits) const {
    const emulator::Site site = site_of(probe);
    const diff::Value value = diff::values_of(*site.instruction)[probe.value];
    if (value.is_address) return fmt::format("address = {:#x}", bits);
    return fmt::format("{} = {}", site.function->registers[value.reg].name, label_value(value.type, bits));
  }

  [[nodiscard]] std::string thread_in(const std::map<std::uint32_t, std::uint64_t>& values) const {
    const isa::Function& function = module_.functions[probe_.function];
    std::string text = fmt::format("in {} {}", function.is_kernel ? "kernel" : "function",
                                   quote(internal::readable_name(function.name)));
    const auto number_of = [&](Identity part) { return first_extra_ + static_cast<std::uint32_t>(part); };
    if (!values.contains(number_of(Identity::thread)) || !values.contains(number_of(Identity::launch))) {
      return text + ", in a thread that did something else when it ran once more";
    }
    text += ", " + label_thread({unpack_point(values.at(number_of(Identity::block))),
                                 unpack_point(values.at(number_of(Identity::thread)))});
    if (probing_.numbers_launches()) text += fmt::format(", launch {}", values.at(number_of(Identity::launch)) + 1);
    return text;
  }

  [[nodiscard]] std::string hint() const {
    const isa::Instruction& instruction = *site_of(probe_).instruction;
    if (std::ranges::any_of(clues_, &diff::Clue::is_factor)) {
      return "PTX lets a compiler fuse that product into this sum; .rn on either rules it out";
    }
    if (diff::is_any_of(instruction, {"atom", "activemask"}))
      return "its result depends on the order in which threads run";
    if (diff::is_any_of(instruction, {"ld", "ldu", "shfl"})) {
      return "it may have met a race or an undefined value, which 'warpemu run --sanitize' looks for";
    }
    return {};
  }

  const Probing& probing_;
  const isa::Module& module_;
  Record record_;
  std::uint32_t first_extra_;
  diff::Probe probe_;
  std::vector<diff::Clue> clues_;
};

std::string describe(const Both<std::optional<Account>>& accounts, const Both<std::string>& names) {
  const Account& first = accounts[0] ? *accounts[0] : *accounts[1];
  const bool has_both = accounts[0] && accounts[1];
  const bool is_alike = has_both && accounts[0]->instruction == accounts[1]->instruction &&
                        accounts[0]->operands == accounts[1]->operands;
  std::string text = fmt::format("{}: note: the first instruction that differs\n    {}\n  {}\n", first.place,
                                 first.instruction, first.thread);
  if (is_alike && !first.operands.empty()) text += "  both have\n" + first.operands;
  for (const std::size_t side : {1, 0}) {
    const std::optional<Account>& account = accounts[side];
    if (!account) {
      text += fmt::format("  {} does not get there\n", names[side]);
      continue;
    }
    text += "  " + names[side];
    if (account->place != first.place) text += fmt::format(", at {}: {}\n ", account->place, account->instruction);
    if (!is_alike && !account->operands.empty()) text += " has\n" + account->operands + "  and";
    text += fmt::format(" gives\n    {}\n", account->result);
  }
  if (std::ranges::any_of(accounts, [](const auto& account) { return account && !account->recurs; })) {
    return text + "note: one side did otherwise when it ran once more, so it depends on timing\n";
  }
  return is_alike && !first.hint.empty() ? fmt::format("{}note: {}\n", text, first.hint) : text;
}

std::string explain(const Probing& probing, const Probing::Digests& digests, const diff::Parting& parting,
                    const Both<std::string>& names) {
  Both<std::optional<Witness>> witnesses;
  Both<diff::Instrumentation> questions;
  for (std::size_t side = 0; const std::optional<Record>& record : {parting.ours, parting.theirs}) {
    if (record) questions[side] = witnesses[side].emplace(probing, side, *record).questions();
    ++side;
  }
  // The operands may have been logged in the cell before.
  const Record& record = parting.ours ? *parting.ours : *parting.theirs;
  const std::uint32_t earlier = record.step - std::min(record.step, 1U << diff::steps_per_cell_bits);
  const std::array cells = {diff::cell_of(record.key, earlier), diff::cell_of(record.key, record.step)};
  const Both<std::vector<Record>> logs = probing.take_logs(digests, cells, questions);
  Both<std::optional<Account>> accounts;
  for (std::size_t side = 0; side < accounts.size(); ++side) {
    if (witnesses[side]) accounts[side] = witnesses[side]->account(logs[side]);
  }
  return describe(accounts, names);
}

}  // namespace

std::string locate(const Sides& sides, const Trials& plain, bool results_agree) {
  const Both<std::string> names = {sides.ours.name, sides.theirs.name};
  const Probing probing(sides, plain);
  const Probing::Digests digests = probing.take_digests();
  std::string notes;
  for (std::size_t side = 0; side < names.size(); ++side) {
    if (!digests.is_disturbed[side]) continue;
    notes += fmt::format(
        "note: with probes in the code, {} gives other results than without, so they may depend on "
        "timing or on an optimiser\n",
        names[side]);
  }
  const diff::CellChoice choice = diff::choose_cells(digests.cells[0], digests.cells[1], most_records);
  if (choice.cells.empty() && choice.is_whole) {
    return fmt::format(
        "note: all values agree, at the {} that --locate can watch{}\n{}", counted(probing.probes(0).size(), "place"),
        results_agree ? "" : "; so the cause is the instruction that writes, or one that is not watched", notes);
  }
  auto [ours, theirs] = probing.take_logs(digests, choice.cells);
  const diff::Parting parting = diff::find_parting(std::move(ours), std::move(theirs));
  if (!parting.ours && !parting.theirs) {
    return choice.is_whole ? "note: the difference did not show again, so it depends on timing\n" + notes
                           : "note: the job is too large for --locate to follow; try a smaller one\n" + notes;
  }
  return explain(probing, digests, parting, names) + notes;
}

}  // namespace warpemu::cli
