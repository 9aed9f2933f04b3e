#include "runtime/diff/locate/instrument.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/diff/locate/trace.hpp"
#include "runtime/diff/locate/values.hpp"

namespace warpemu::diff {
namespace {

/// With these, a block of any size fits a multiprocessor, however many registers the probes would like.
constexpr unsigned safe_registers = 64;

static_assert(sizeof(Digest) == 16 && sizeof(Cursor) == 16 && offsetof(Cursor, next) == 8 && sizeof(Record) == 32);

/// Mixes the bits of a register.
std::string scramble(std::string_view name) {
  return fmt::format("mul.lo.u64 {0}, {0}, {1:#x};\nshr.u64 %$spare, {0}, 32;\nxor.b64 {0}, {0}, %$spare;\n", name,
                     key_multiplier);
}

std::string pack_point(std::string_view name, std::string_view special) {
  return fmt::format(
      "mov.u32 %$word, {1}.z;\nmov.u32 %$other, {1}.y;\nmad.lo.u32 %$other, %$word, 65536, %$other;\n"
      "mov.u32 %$word, {1}.x;\nmov.b64 {0}, {{%$word, %$other}};\n",
      name, special);
}

std::string prologue() {
  std::string text =
      ".reg .b64 %$launch, %$block, %$thread, %$key, %$value, %$cell, %$wide, %$spare;\n"
      ".reg .b32 %$step, %$word, %$other;\n.reg .b16 %$half;\n.reg .pred %$runs, %$fits;\nmov.u32 %$step, 0;\n";
  text += fmt::format("ld.global.u64 %$launch, [{}];\nmov.u64 %$key, 1;\n", launch_variable);
  text += pack_point("%$block", "%ctaid") + pack_point("%$thread", "%tid");
  for (const std::string_view part : {"%$launch", "%$block", "%$thread"}) {
    text += fmt::format("add.u64 %$key, %$key, {};\n", part) + scramble("%$key");
  }
  return text;
}

/// What a register holds before its first write is anybody's guess, and must not pass for a difference.
std::string clear(const isa::Register& reg) {
  const unsigned bits = isa::bits_of(reg.type);
  if (bits == 1) return fmt::format("mov.pred {}, 0;\n", reg.name);
  if (bits == 8) return fmt::format("cvt.u8.u32 {}, 0;\n", reg.name);
  return bits <= 64 ? fmt::format("mov.b{} {}, 0;\n", bits, reg.name) : "";
}

/// Leaves it in `%$value`.
std::string widen(const isa::Register& reg, const Value& value) {
  std::string text;
  switch (isa::bits_of(reg.type)) {
    case 1: return fmt::format("selp.u64 %$value, 1, 0, {};\n", reg.name);
    case 8: text = fmt::format("cvt.u64.u8 %$value, {};\n", reg.name); break;
    case 16: text = fmt::format("mov.b16 %$half, {};\ncvt.u64.u16 %$value, %$half;\n", reg.name); break;
    case 32: text = fmt::format("mov.b32 %$word, {};\ncvt.u64.u32 %$value, %$word;\n", reg.name); break;
    default: text = fmt::format("mov.b64 %$value, {};\n", reg.name);
  }
  if (value.is_address) return text + fmt::format("add.u64 %$value, %$value, {:#x};\n", value.offset);
  const unsigned bits = isa::bits_of(value.type);
  if (bits == 0 || bits >= isa::bits_of(reg.type)) return text;
  return text + fmt::format("and.b64 %$value, %$value, {:#x};\n", (std::uint64_t{1} << bits) - 1);
}

class Instrumenter {
 public:
  Instrumenter(const Survey& survey, const isa::DeviceProfile& device, const Instrumentation& how)
      : survey_(survey), how_(how) {
    isa::Module module = survey.module();
    for (isa::Function& function : module.functions) limit_registers(function);
    // Printed and read again, it has an instruction a line, and no two registers of one name.
    text_ = frontend::print_module(module);
    printed_ = frontend::load_module(text_, module.name, device).module.value();
    for (const isa::Function& function : printed_.functions) functions_[function.name] = &function;
  }

  std::string write() && {
    auto number = static_cast<std::uint32_t>(how_.probes.size());
    if (how_.focus) {
      for (const std::string_view name : {"%$launch", "%$block", "%$thread"}) {
        before_[line_of(*how_.focus)] += fmt::format("mov.b64 %$value, {};\n", name) + report(number++);
      }
    }
    for (const Clue& clue : how_.clues) add(clue.probe, number++, false);
    for (std::uint32_t i = 0; i < how_.probes.size(); ++i) add(how_.probes[i], i, true);
    return splice();
  }

 private:
  static void limit_registers(isa::Function& function) {
    const isa::Tuning& tuning = function.tuning;
    const bool needs_many =
        std::ranges::any_of(function.body, [](const auto& one) { return is_any_of(one, {"wgmma"}); });
    if (function.is_kernel && !tuning.max_registers && !tuning.max_threads && !tuning.required_threads && !needs_many) {
      function.tuning.max_registers = safe_registers;
    }
  }

  [[nodiscard]] const isa::Function& function_of(const Probe& probe) const {
    return *functions_.at(survey_.module().functions[probe.function].name);
  }

  [[nodiscard]] std::uint32_t line_of(const Probe& probe) const {
    return function_of(probe).body[probe.instruction].position.line;
  }

  void add(const Probe& probe, std::uint32_t number, bool counts) {
    const isa::Function& function = function_of(probe);
    const isa::Instruction& instruction = function.body[probe.instruction];
    const Value value = values_of(instruction)[probe.value];
    std::string& before = before_[line_of(probe)];
    std::string text = widen(function.registers[value.reg], value);
    if (const auto& guard = instruction.guard) {
      // The instruction may write its own guard.
      before += fmt::format("{}.pred %$runs, {};\n", guard->negated ? "not" : "mov",
                            function.registers[guard->predicate].name);
      text += "selp.b64 %$value, %$value, 0, %$runs;\n";
    }
    if (counts) text += "add.u32 %$step, %$step, 1;\n";
    (value.is_result ? after_[line_of(probe)] : before) += text + report(number);
    if (entered_.insert(probe.function).second) add_prologue(function);
  }

  void add_prologue(const isa::Function& function) {
    std::string& text = prologues_[function.body.front().position.line];
    text = prologue();
    for (const std::uint32_t reg : find_uses(function).unset) text += clear(function.registers[reg]);
  }

  /// Adds `%$value` to its cell's digest, or logs it.
  [[nodiscard]] std::string report(std::uint32_t number) const {
    std::string text = fmt::format(
        "shr.u32 %$word, %$step, {};\nmad.wide.u32 %$wide, %$word, {:#x}, %$key;\nmul.lo.u64 %$wide, %$wide, {:#x};\n"
        "shr.u64 %$wide, %$wide, {};\nmov.u64 %$cell, {};\nmad.lo.u64 %$cell, %$wide, 16, %$cell;\n",
        steps_per_cell_bits, step_multiplier, key_multiplier, 64 - cell_index_bits, cells_variable);
    if (how_.keeps_time) text += "atom.global.add.u64 %$wide, [warpemu$clock], 1;\n";
    return text + (how_.log_records == 0 ? digest(number) : log(number));
  }

  [[nodiscard]] std::string digest(std::uint32_t number) const {
    std::string text = "red.global.add.u32 [%$cell+8], 1;\n";
    if (how_.keeps_time) {
      text +=
          "shr.u64 %$wide, %$wide, 5;\ncvt.u32.u64 %$word, %$wide;\nnot.b32 %$word, %$word;\n"
          "red.global.max.u32 [%$cell+12], %$word;\n";
    }
    return text + fmt::format("mov.b64 %$wide, {{%$step, {}}};\nadd.u64 %$wide, %$wide, %$key;\n", number) +
           scramble("%$wide") + "add.u64 %$wide, %$wide, %$value;\n" + scramble("%$wide") + scramble("%$wide") +
           "red.global.add.u64 [%$cell], %$wide;\n";
  }

  [[nodiscard]] std::string log(std::uint32_t number) const {
    return fmt::format(
        "ld.global.u32 %$other, [%$cell+12];\natom.global.add.u32 %$word, [%$cell+8], 1;\n"
        "setp.lt.u32 %$fits, %$word, %$other;\nselp.u32 %$word, %$word, 0, %$fits;\n"
        "mov.u64 %$cell, {};\nmad.wide.u32 %$cell, %$word, 32, %$cell;\n"
        "st.global.v2.u64 [%$cell], {{%$key, %$value}};\nst.global.v2.u32 [%$cell+16], {{%$step, {}}};\n{}",
        log_variable, number, how_.keeps_time ? "st.global.u64 [%$cell+24], %$wide;\n" : "");
  }

  [[nodiscard]] std::string variables() const {
    return fmt::format(
        ".visible .global .align 16 .b8 {}[{}];\n.visible .global .align 16 .b8 {}[{}];\n"
        ".visible .global .u64 {};\n.visible .global .u64 warpemu$clock;\n",
        cells_variable, cell_count * sizeof(Digest), log_variable, std::max(how_.log_records, 1U) * sizeof(Record),
        launch_variable);
  }

  std::string splice() {
    std::vector<std::string_view> lines = {""};
    for (std::string_view rest = text_; !rest.empty(); rest.remove_prefix(lines.back().size())) {
      lines.push_back(rest.substr(0, rest.find('\n') + 1));
    }
    for (const auto& [line, text] : prologues_) {
      // A loop may start at the first instruction.
      std::uint32_t start = line;
      while (lines[start - 1].ends_with(":\n") || lines[start - 1].starts_with("    .loc ")) --start;
      before_[start].insert(0, text);
    }
    before_[static_cast<std::uint32_t>(std::ranges::find(lines, "\n") - lines.begin())] = variables();
    std::string whole;
    for (std::uint32_t line = 1; line < lines.size(); ++line)
      whole.append(before_[line]).append(lines[line]) += after_[line];
    return whole;
  }

  const Survey& survey_;
  const Instrumentation& how_;
  std::string text_;
  isa::Module printed_;
  std::map<std::string_view, const isa::Function*> functions_;
  std::set<std::uint32_t> entered_;
  /// By the lines of `text_`.
  std::map<std::uint32_t, std::string> prologues_;
  std::map<std::uint32_t, std::string> before_;
  std::map<std::uint32_t, std::string> after_;
};

}  // namespace

std::string instrument(const Survey& survey, const isa::DeviceProfile& device, const Instrumentation& how) {
  const isa::Header& header = survey.module().header;
  if (header.architecture < 20 || header.address_size != 64) {
    internal::refuse("--locate needs PTX for sm_20 or later, with 64-bit addresses");
  }
  return Instrumenter(survey, device, how).write();
}

}  // namespace warpemu::diff
