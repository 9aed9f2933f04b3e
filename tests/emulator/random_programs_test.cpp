// Random programs with nested branches, loops, early exits and barriers, against a direct evaluation of each thread.
#include <array>
#include <bit>
#include <map>
#include <random>

#include <fmt/core.h>

#include "emulator/observers/profiler/profiler.hpp"
#include "runtime/api/state.hpp"
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

constexpr unsigned variables = 6;
constexpr unsigned threads = 100;

struct Statement {
  enum class Kind : std::uint8_t { add, multiply, mix, guarded, branch, loop, leave_loop, exit, pass_on };

  Kind kind;
  unsigned target;
  unsigned source;
  std::uint32_t constant;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

using Kind = Statement::Kind;
using Program = std::vector<Statement>;
using Thread = std::array<std::uint32_t, variables>;

Program generate(std::mt19937& random, unsigned depth, bool in_loop) {
  Program program;
  for (unsigned count = depth == 0 ? 12 : 1 + random() % 3; program.size() < count;) {
    Statement s{static_cast<Kind>(random() % 9), static_cast<unsigned>(random() % variables),
                static_cast<unsigned>(random() % variables), static_cast<std::uint32_t>(random())};
    const bool nests = s.kind == Kind::branch || s.kind == Kind::loop;
    if ((nests && depth == 3) || (s.kind == Kind::leave_loop && !in_loop) || (s.kind == Kind::pass_on && depth != 0))
      continue;
    if (nests) s.body = generate(random, depth + 1, in_loop || s.kind == Kind::loop);
    if (s.kind == Kind::branch && random() % 2 == 0) s.otherwise = generate(random, depth + 1, in_loop);
    program.push_back(std::move(s));
  }
  return program;
}

class Printer {
 public:
  std::string print(const Program& program, unsigned loop = 0) {
    std::string text;
    for (const Statement& s : program) text += print(s, loop);
    return text;
  }

 private:
  std::string print(const Statement& s, unsigned loop) {
    const unsigned label = ++labels_;
    const std::string d = fmt::format("%r{}", s.target);
    const std::string a = fmt::format("%r{}", s.source);
    const auto test = [&](unsigned bits) {
      return fmt::format("bfe.u32 %r9, {}, {}, {}; setp.eq.u32 %p0, %r9, 0;\n", a, s.constant % 8, bits);
    };
    switch (s.kind) {
      case Kind::add: return fmt::format("add.u32 {0}, {0}, {1};\n", d, a);
      case Kind::multiply: return fmt::format("mad.lo.u32 {0}, {1}, {2}, {0};\n", d, a, s.constant);
      case Kind::mix:
        return fmt::format("mul.wide.u32 %rd0, {1}, {2}; mov.b64 {{%r8, %r9}}, %rd0; xor.b32 {0}, %r8, %r9;\n", d, a,
                           s.constant);
      case Kind::guarded: return test(1) + fmt::format("@!%p0 sub.u32 {0}, {1}, {0};\n", d, s.constant);
      case Kind::branch: {
        const std::string body = print(s.body, loop);
        return test(1) + fmt::format("@!%p0 bra ELSE{0};\n{1}bra END{0};\nELSE{0}:\n{2}END{0}:\n", label, body,
                                     print(s.otherwise, loop));
      }
      case Kind::loop:
        return fmt::format(
            "{{ .reg .b32 %c{0}; and.b32 %c{0}, {1}, 3;\nLOOP{0}:\n{2}setp.ne.u32 %p0, %c{0}, 0; "
            "sub.u32 %c{0}, %c{0}, 1; @%p0 bra LOOP{0}; }}\nEND{0}:\n",
            label, a, print(s.body, label));
      case Kind::leave_loop: return test(2) + fmt::format("@%p0 bra END{};\n", loop);
      case Kind::exit: return test(5) + "@%p0 exit;\n";
      case Kind::pass_on: break;
    }
    return fmt::format("st.shared.u32 [%r10], {}; bar.sync 0; ld.shared.u32 {}, [%r11]; bar.sync 0;\n", a, d);
  }

  unsigned labels_ = 0;
};

std::string kernel_of(const Program& program) {
  std::string text = fmt::format(
      ".shared .u32 slots[{0}]; mov.u32 %r10, slots; add.u32 %r11, %t, 41; rem.u32 %r11, %r11, {0}; "
      "mad.lo.u32 %r11, %r11, 4, %r10; mad.lo.u32 %r10, %t, 4, %r10;\n",
      threads);
  for (unsigned v = 0; v < variables; ++v) text += fmt::format("mad.lo.u32 %r{}, %t, {}, {};\n", v, 2 * v + 1, v);
  text += Printer().print(program);
  for (unsigned v = 1; v < variables; ++v) text += fmt::format("mad.lo.u32 %r0, %r0, 31, %r{};\n", v);
  return entry("k", text + "st.global.u32 [%mine], %r0;");
}

enum class Flow : std::uint8_t { next, leave_loop, exit };

Flow evaluate(const Program& program, Thread& thread);

Flow evaluate(const Statement& s, Thread& thread) {
  std::uint32_t& d = thread[s.target];
  const std::uint32_t a = thread[s.source];
  const auto test = [&](unsigned bits) { return (a >> s.constant % 8) % (1U << bits) == 0; };
  const std::uint64_t product = std::uint64_t{a} * s.constant;
  switch (s.kind) {
    case Kind::add: d += a; break;
    case Kind::multiply: d += a * s.constant; break;
    case Kind::mix: d = static_cast<std::uint32_t>(product ^ product >> 32); break;
    case Kind::guarded: d = test(1) ? d : s.constant - d; break;
    case Kind::branch: return evaluate(test(1) ? s.body : s.otherwise, thread);
    case Kind::loop:
      for (unsigned trip = 0; trip <= a % 4; ++trip) {
        if (const Flow flow = evaluate(s.body, thread); flow != Flow::next)
          return flow == Flow::exit ? flow : Flow::next;
      }
      break;
    case Kind::leave_loop: return test(2) ? Flow::leave_loop : Flow::next;
    case Kind::exit: return test(5) ? Flow::exit : Flow::next;
    case Kind::pass_on: break;
  }
  return Flow::next;
}

Flow evaluate(const Program& program, Thread& thread) {
  for (const Statement& s : program) {
    if (const Flow flow = evaluate(s, thread); flow != Flow::next) return flow;
  }
  return Flow::next;
}

Words expected_of(const Program& program) {
  std::vector<std::optional<Thread>> block(threads, Thread{});
  for (unsigned t = 0; t < threads; ++t) {
    for (unsigned v = 0; v < variables; ++v) (*block[t])[v] = t * (2 * v + 1) + v;
  }
  Words slots(threads);
  for (const Statement& s : program) {
    for (unsigned t = 0; t < threads; ++t) {
      if (block[t] && s.kind == Kind::pass_on) slots[t] = (*block[t])[s.source];
      if (block[t] && evaluate(s, *block[t]) == Flow::exit) block[t].reset();
    }
    for (unsigned t = 0; t < threads && s.kind == Kind::pass_on; ++t) {
      if (block[t]) (*block[t])[s.target] = slots[(t + 41) % threads];
    }
  }
  Words results(threads);
  for (unsigned t = 0; t < threads; ++t) {
    for (const std::uint32_t value : block[t].value_or(Thread{})) results[t] = results[t] * 31 + value;
  }
  return results;
}

TEST_CASE("random divergent programs give each thread's own result, however they are scheduled") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Program program = generate(random, 0, false);
    const std::string ptx = kernel_of(program);
    const Words expected = expected_of(program);
    CAPTURE(ptx);
    for (const Options& options : {Options{.engine = Engine::interpreter}, Options{.engine = Engine::jit},
                                   Options{.cpu = Cpu::baseline, .max_registers = 4}, Options{.schedule_seed = seed}}) {
      REQUIRE(Rig(ptx, threads, options).run({{1}, {threads}}) == expected);
    }
  }
}

/// The warps and the threads at each instruction, by its index.
using Visits = std::map<std::size_t, std::pair<std::uint64_t, std::uint64_t>>;

struct Stepper : emulator::Observer {
  void on_instruction(const emulator::WarpEvent& where) override {
    auto& [warps, lanes] = visits[static_cast<std::size_t>(where.site.instruction - where.site.function->body.data())];
    ++warps;
    lanes += static_cast<unsigned>(std::popcount(where.lanes));
  }

  Visits visits;
};

void run_watched(const std::string& ptx, emulator::Observer& observer) {
  Device device = internal::Access::watched_device({}, &observer);
  const Buffer out = device.allocate(4 * threads, "out");
  device.launch(device.load(ptx, "test.ptx").kernel("k"), {{1}, {threads}}, {out, 0U});
  device.synchronize();
}

TEST_CASE("the profiler's counts of optimised code in lockstep are those of stepping through each instruction") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const std::string ptx = kernel_of(generate(random, 0, false));
    CAPTURE(ptx);
    Stepper stepper;
    run_watched(ptx, stepper);
    std::uint64_t heard = 0;
    const auto profiler = emulator::Profiler::make([&](const auto& /*grid*/, std::uint64_t warps) { heard = warps; });
    run_watched(ptx, *profiler);

    const emulator::KernelCounts kernel = profiler->snapshot().at(0);
    Visits counted;
    for (std::size_t index = 0; const emulator::Counts& counts : kernel.functions.at(0).instructions) {
      using enum emulator::Counter;
      if (counts[warp_instructions] != 0) counted[index] = {counts[warp_instructions], counts[thread_instructions]};
      ++index;
    }
    REQUIRE(counted == stepper.visits);
    REQUIRE(heard == kernel.total[emulator::Counter::warp_instructions]);
  }
}

}  // namespace
}  // namespace warpemu::test
