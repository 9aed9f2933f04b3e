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
