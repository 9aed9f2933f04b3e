// Going back shows just what going forwards did.
#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "tests/runtime/debugger/support.hpp"

namespace warpemu::debugger {
namespace {

using enum Direction;

constexpr std::array samples = {
    "async_pipeline", "atomics64",           "divergence", "hello",    "histogram", "library_call",
    "loop_nest",      "prefix_sum",          "quicksort",  "shuffles", "spill",     "spin_lock",
    "streams",        "tensor_core_product", "textures"};

/// Says how many of the steps it could take.
std::uint64_t take_steps(Session& session, Direction direction, Scope scope, std::uint64_t count) {
  for (std::uint64_t taken = 0; taken < count; ++taken) {
    const Moment before = session.now();
    session.step(direction, scope);
    if (session.now() == before) return taken;
  }
  return count;
}

TEST_CASE("N steps forwards and K back equal N - K forwards") {
  std::mt19937_64 random(1);
  for (const std::string name : samples) {
    for (const std::uint64_t seed : {0, 1, 2}) {
      const Scope scope = std::array{Scope::all, Scope::block, Scope::warp}[random() % 3];
      // Without room for a history, all but the last two thousand steps need a new run.
      const std::size_t history_bytes = random() % 2 == 0 ? 0 : Setup{}.history_bytes;
      Session there_and_back(sample(name, seed), {history_bytes});
      const std::uint64_t n = take_steps(there_and_back, forwards, scope, 1 + random() % 5000);
      const std::uint64_t k = random() % (n + 1);
      INFO(name, ", seed ", seed, ", N = ", n, ", K = ", k);
      REQUIRE(take_steps(there_and_back, backwards, scope, k) == k);

      Session straight(sample(name, seed));
      take_steps(straight, forwards, scope, n - k);
      CHECK(describe(there_and_back) == describe(straight));
    }
  }
}

TEST_CASE("a moment shows the same however it is reached") {
  std::mt19937_64 random(2);
  for (const std::string name : {"quicksort", "streams", "histogram"}) {
    std::array<Moment, 6> moments{};
    std::ranges::generate(moments, [&] { return random() % 20'000; });
    std::ranges::sort(moments);
    Session straight(sample(name, 3));
    std::map<Moment, std::string> shown;
    for (const Moment moment : moments) {
      straight.go_to(moment);
      shown[moment] = describe(straight);
    }
    Session jumping(sample(name, 3), {.history_bytes = 100'000});
    std::ranges::shuffle(moments, random);
    for (const Moment moment : moments) {
      INFO(name, ", moment ", moment);
      jumping.go_to(moment);
      CHECK(describe(jumping) == shown[moment]);
    }
  }
}

TEST_CASE("skipping equals so many steps") {
  std::mt19937_64 random(3);
  for (const std::string name : samples) {
    const auto scope = static_cast<Scope>(random() % 4);
    const std::uint64_t count = 1 + random() % 300;
    Session stepping(sample(name, 1));
    Session skipping(sample(name, 1));
    for (std::uint64_t i = 0; i < count && stepping.step(forwards, scope).reason == Stop::Reason::arrived;) ++i;
    skipping.skip(scope, count);
    INFO(name, ", ", count, " steps");
    CHECK(describe(skipping) == describe(stepping));
  }
}

/// Any move, perhaps with a watchpoint, or a breakpoint where the session happens to be.
Stop move_at_random(Session& session, std::mt19937_64 random) {
  const Direction direction = random() % 2 == 0 ? forwards : backwards;
  const auto scope = static_cast<Scope>(random() % 4);
  switch (random() % 7) {
    case 0: return session.go_to(random() % 20'000);
    case 1: return session.step(direction, scope);
    case 2: return session.next(direction);
    case 3: return session.finish(direction, scope);
    default: break;
  }
  const Range range = session.symbols().front().range;
  const Breakpoint watch{OnMemory{{range.space, range.address + random() % range.bytes, 1}, true}};
  const Site site = session.backtrace(*session.focus(), 0).back();
  const unsigned number = session.add_breakpoint(random() % 2 == 0 ? watch : Breakpoint{AtSites{{site}}});
  const Stop stop = session.resume(direction);
  session.remove_breakpoint(number);
  return stop;
}

TEST_CASE("moves end at the same places however little is remembered") {
  std::mt19937_64 random(4);
  for (const std::string name : {"library_call", "streams", "reduction", "grid_refinement"}) {
    Session mindful(sample(name, 2));
    Session forgetful(sample(name, 2), {.history_bytes = 0});
    for (int move = 0; move < 40; ++move) {
      INFO(name, ", move ", move);
      const std::mt19937_64 choices(random());
      CHECK(move_at_random(forgetful, choices).reason == move_at_random(mindful, choices).reason);
      REQUIRE(forgetful.now() == mindful.now());
      // A block that ended long ago cannot have the focus.
      mindful.set_focus(*forgetful.focus());
      CHECK(describe(forgetful) == describe(mindful));
    }
  }
}

/// The machine's own registers are few and used again, and what it stores comes from those.
TEST_CASE("a register shows what a store then writes") {
  for (const std::string name : {"spill", "batched_lu", "prefix_sum", "matrix_product"}) {
    cli::Job job = sample(name, 1);
    job.options.max_registers = 16;
    Session session(job);
    unsigned stores = 0;
    for (std::optional<Event> event; (event = session.event_at(session.now())); session.step(forwards, Scope::all)) {
      const isa::Instruction& store = *event->site.instruction;
      if (store.form->mnemonic != "st") continue;
      const isa::Operand& data = store.modifiers.vector > 1 ? store.operands[1].elements[0] : store.operands[1];
      if (data.kind != isa::Operand::Kind::reg) continue;
      const auto lane = static_cast<unsigned>(std::bit_width(event->passing) - 1);
      for (const Access& access : session.details(event->moment).accesses) {
        const std::uint64_t shown = session.registers(event->warp, lane).at(data.index).values[lane];
        session.go_to(event->moment + 1);
        const auto stored = session.read({access.space, access.addresses[lane], access.bytes, event->warp, lane});
        session.go_to(event->moment);
        CHECK_MESSAGE(std::memcmp(stored.data(), &shown, isa::bytes_of(data.type)) == 0, name, ", moment ",
                      event->moment);
        ++stores;
      }
    }
    CHECK_MESSAGE(stores != 0, name);
  }
}

cli::Array array_of(const Session& session, std::string_view name) {
  const std::vector<Symbol> symbols = session.symbols();
  const Symbol& symbol = *std::ranges::find(symbols, name, &Symbol::name);
  return {symbol.type, symbol.shape, [bytes = session.read(symbol.range), type = symbol.type](auto first, auto out) {
            std::memcpy(out.bytes().data(), &bytes[first * isa::bytes_of(type)], out.bytes().size());
          }};
}

TEST_CASE("the end shows what each sample expects, and the start is then as it was") {
  for (const std::string name : samples) {
    INFO(name);
    const cli::Job job = sample(name);
    Session session(job);
    const std::string start = describe(session);
    REQUIRE(session.resume(forwards).reason == Stop::Reason::end_of_run);
    CHECK_FALSE(session.fault());
    for (const auto& [selection, values, tolerance] : job.expectations) {
      cli::Array actual = array_of(session, selection.name);
      const std::uint64_t first = selection.first.value_or(0);
      actual = slice(actual, first, selection.end.value_or(actual.count()) - first);
      const cli::Array expected = make_array(values, {selection.name, job.seed, actual.type, actual.shape});
      CHECK(describe_mismatch(actual, convert(expected, actual.type), tolerance, {selection.name, actual.shape})
                .value_or("") == "");
    }
    REQUIRE(session.resume(backwards).reason == Stop::Reason::end_of_run);
    CHECK(describe(session) == start);
  }
}

}  // namespace
}  // namespace warpemu::debugger
