#include "runtime/diff/fuzz/program.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <string_view>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "isa/table/pattern.hpp"

namespace warpemu::diff {
namespace {

/// It has all that the generator uses, and drivers from CUDA 12.2 on load it.
constexpr unsigned preferred_version = 82;
constexpr unsigned pool_size = 5;
constexpr unsigned temporaries = 4;

std::string_view prefix_of(unsigned bits) { return bits == 1 ? "p" : bits <= 16 ? "h" : bits == 32 ? "r" : "d"; }
std::string type_of(unsigned bits) { return bits == 1 ? "pred" : fmt::format("b{}", bits); }

/// A name that statements may use.
struct Fixture {
  std::string name;
  /// A register's width; zero where `setup` declares it.
  unsigned bits = 0;
  /// It may use only the fixtures before it.
  std::string setup;
};

std::string first_value(const std::string& name, unsigned bits, unsigned number) {
  const unsigned offset = section_offset(bits) + (8 * (number * 13 % Program::reach_words));
  if (bits > 1) return fmt::format("ld.global.b{} {}, [%in+{}];", bits, name, offset);
  return fmt::format("ld.global.b32 %t0, [%in+{}];\nsetp.lt.s32 {}, %t0, 9;", offset, name);
}

std::vector<Fixture> make_fixtures() {
  std::vector<Fixture> all = {{"%tp", 1}};
  for (unsigned i = 0; i < temporaries; ++i) {
    for (const auto& [stem, bits] : {std::pair("th", 16U), {"t", 32}, {"td", 64}, {"n", 32}, {"outer", 32}}) {
      all.push_back({fmt::format("%{}{}", stem, i), bits});
    }
  }
  const std::string threads = std::to_string(Program::threads_per_block);
  all.insert(
      all.end(),
      {{"tile", 0, fmt::format(".shared .align 16 .b8 tile[{}];", 16 * Program::threads_per_block)},
       {"stack", 0,
        ".local .align 16 .b8 stack[32];\nst.local.v2.b64 [stack], {0, 0};\nst.local.v2.b64 [stack+16], {0, 0};"},
       {"%members", 32, "mov.b32 %members, -1;"},
       {"%zeroh", 16, "ld.param.b16 %zeroh, [zero];"},
       {"%zero", 32, "ld.param.b32 %zero, [zero];"},
       {"%zerod", 64, "ld.param.b64 %zerod, [zero];"},
       {"%thread", 32, "mov.u32 %thread, %tid.x;"},
       {"%index", 32, "mov.u32 %index, %ctaid.x;\nmad.lo.u32 %index, %index, " + threads + ", %thread;"},
       {"%own", 32, "mov.u32 %own, tile;\nmad.lo.u32 %own, %thread, 16, %own;"},
       {"%in", 64, "ld.param.u64 %in, [input];\nmad.wide.u32 %in, %index, 8, %in;"},
       {"%rows", 64, "ld.param.u64 %rows, [output];"},
       {"%out", 64, "mad.wide.u32 %out, %index, 8, %rows;"}});
  for (unsigned number = 0; const auto& [name, bits] : pool_registers()) {
    all.push_back({name, bits, first_value(name, bits, number++)});
  }
  return all;
}

void add_lines(std::string& text, std::string_view lines, unsigned depth) {
  for (const std::string_view line : isa::split(lines, "\n")) {
    text.append(std::size_t{4} * (line.ends_with(':') ? depth - 1 : depth), ' ').append(line) += '\n';
  }
}

void add_statements(std::string& text, const Statements& statements, unsigned depth) {
  for (const Statement& statement : statements) {
    add_lines(text, statement.text, depth);
    for (const Arm& arm : statement.arms) {
      add_statements(text, arm.body, depth + 1);
      add_lines(text, arm.closing, depth);
    }
  }
}

/// Those that `body` uses, or that such a one uses, in their order.
std::vector<const Fixture*> fixtures_of(std::string_view body) {
  static const std::vector<Fixture> fixtures = make_fixtures();
  std::set<std::string_view> words;
  const auto note = [&](std::string_view text) {
    for (const std::string_view word : isa::split(text, " \n,;[]{}|@!+-.")) words.insert(word);
  };
  note(body);
  std::vector<const Fixture*> used;
  for (const Fixture& fixture : std::views::reverse(fixtures)) {
    if (!words.contains(fixture.name)) continue;
    note(fixture.setup);
    used.insert(used.begin(), &fixture);
  }
  return used;
}

}  // namespace

std::string pool_register(Dice& dice, unsigned bits) {
  return fmt::format("%{}{}", prefix_of(bits), dice.below(pool_size));
}

const std::vector<std::pair<std::string, unsigned>>& pool_registers() {
  static const auto registers = [] {
    std::vector<std::pair<std::string, unsigned>> all;
    for (const unsigned bits : {1U, 16U, 32U, 64U}) {
      for (unsigned i = 0; i < pool_size; ++i) all.emplace_back(fmt::format("%{}{}", prefix_of(bits), i), bits);
    }
    return all;
  }();
  return registers;
}

unsigned section_offset(unsigned bits) { return 8 * Program::section_words * (bits == 16 ? 0 : bits == 64 ? 2 : 1); }

std::string to_ptx(const Statements& body, const isa::DeviceProfile& device) {
  std::string statements;
  add_statements(statements, body, 1);
  const std::vector<const Fixture*> fixtures = fixtures_of(statements);
  const unsigned version = std::min(device.ptx_version, preferred_version);
  std::string text = fmt::format(
      ".version {}.{}\n.target sm_{}\n.address_size 64\n\n"
      ".visible .entry fuzz(.param .u64 input, .param .u64 output, .param .u64 zero)\n{{\n",
      version / 10, version % 10, device.architecture);
  for (const unsigned bits : {1U, 16U, 32U, 64U}) {
    std::string names;
    for (const Fixture* fixture : fixtures) {
      if (fixture->bits == bits) names += (names.empty() ? "" : ", ") + fixture->name;
    }
    if (!names.empty()) add_lines(text, fmt::format(".reg .{} {};", type_of(bits), names), 1);
  }
  for (const Fixture* fixture : fixtures) add_lines(text, fixture->setup, 1);
  return text + '\n' + statements + "    ret;\n}\n";
}

bool is_valid(const Statements& body, const isa::DeviceProfile& device) {
  return frontend::load_module(to_ptx(body, device), "", device).module.has_value();
}

}  // namespace warpemu::diff
