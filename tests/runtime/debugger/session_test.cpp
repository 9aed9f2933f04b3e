// What a session shows that the terminal does not. tests/cli/test_debug.py has the rest.
#include <algorithm>

#include "tests/runtime/debugger/support.hpp"

namespace warpemu::debugger {
namespace {

using enum Direction;
using Reason = Stop::Reason;

constexpr const char* rotation = R"(.entry k(.param .u64 p) {
  .shared .u32 tile[64];
  .reg .b32 t, a, v; .reg .b64 q; .reg .pred odd;
  mov.u32 t, %tid.x;
  mov.u32 a, tile;
  mad.lo.u32 a, t, 4, a;
  st.shared.u32 [a], t;
  bar.sync 0;
  shfl.sync.bfly.b32 v, t, 5, 31, -1;
  setp.lt.u32 odd, t, 4;
  @odd add.u32 v, v, 100;
  ld.param.u64 q, [p];
  mad.wide.u32 q, t, 4, q;
  st.global.u32 [q], v;
  ret;
})";

constexpr const char* counter = R"(.entry k(.param .u64 p) {
  .reg .u32 i; .reg .u64 q; .reg .pred rare;
  ld.param.u64 q, [p];
  mov.u32 i, 0;
AGAIN:
  add.u32 i, i, 1;
  setp.eq.u32 rare, i, 1000;
  @rare st.global.u32 [q], i;
  bra AGAIN;
})";

Register register_named(const Session& session, std::string_view name) {
  const std::vector<Register> all = session.registers(*session.focus(), 0);
  return *std::ranges::find(all, name, &Register::name);
}

TEST_CASE("details give the addresses of an access and the sources of a shuffle, also before they happen") {
  Session session(job_of(rotation, 64));
  break_at(session, "9");
  break_at(session, "14");
  session.resume(forwards);
  const std::string before = describe(session);
  const auto sources = session.details(session.now()).shuffle_sources.value();
  for (unsigned lane = 0; lane < warp_size; ++lane) CHECK(sources[lane] == (lane ^ 5));
  CHECK(describe(session) == before);

  session.resume(forwards);
  const Access access = session.details(session.now()).accesses.at(0);
  const std::uint64_t first = session.symbols().at(0).range.address + 128 * session.focus()->warp;
  CHECK((access.kind == AccessKind::store && access.space == isa::Space::global && access.bytes == 4));
  for (unsigned lane = 0; lane < warp_size; ++lane) CHECK(access.addresses[lane] == first + 4 * lane);
}

TEST_CASE("a guard limits the lanes that pass, and those whose register changes") {
  Session session(job_of(rotation, 32));
  break_at(session, "11");
  const Event event = session.resume(forwards).event.value();
  CHECK(event.lanes == 0xffffffff);
  CHECK(event.passing == 0xf);
  session.step(forwards);
  CHECK(register_named(session, "v").changed == 0xf);
  CHECK(register_named(session, "v").values[0] == 105);
  CHECK(register_named(session, "t").changed == 0);
  CHECK(register_named(session, "q").written == 0);
}

TEST_CASE("a warp's history has its own instructions, and a warp at a barrier says so") {
  Session session(job_of(rotation, 64));
  session.go_to(5);
  CHECK(session.focus()->warp == 1);
  const WarpState first = session.warps().at(0);
  CHECK(first.groups.at(0).wait == Wait::barrier);
  CHECK(line_of(first.groups.at(0).site) == 8);

  session.resume(forwards);
  std::vector<unsigned> lines;
  for (const Event& event : session.history(first.id, 5, 2, 3)) lines.push_back(line_of(event.site));
  CHECK(lines == std::vector<unsigned>{7, 8, 9, 10, 11});
}

TEST_CASE("under any seed, an instruction's results show at the next moment") {
  for (std::uint64_t seed = 1; seed < 20; ++seed) {
    cli::Job job = job_of(rotation, 64, 2);
    job.options.schedule_seed = seed;
    Session session(job);
    break_at(session, "13");
    for (int warp = 0; warp < 4; ++warp) {
      if (line_of(session.event_at(session.now())->site) != 13) session.resume(forwards);
      const WarpId id = *session.focus();
      session.step(forwards, Scope::all);
      CHECK(session.evaluate("q - out == 4 * %tid.x", id, 0).values[31] == 1);
    }
  }
}

TEST_CASE("what is forgotten can still be found") {
  Session session(job_of(counter, 1), {.history_bytes = 0});
  session.go_to(20'000);
  REQUIRE(session.earliest() > 10'000);
  // Two instructions come before the loop, and the store is the third of its four.
  constexpr Moment store = 2 + 999 * 4 + 2;
  Breakpoint watch = session.watch_on("out[0]", *session.focus(), 0);
  CHECK(session.last_write(watch).value().moment == store);
  CHECK(session.now() == 20'000);
  CHECK_FALSE(session.last_write(session.watch_on("out[1]", *session.focus(), 0)));

  watch.condition = "out[0] == 1000";
  session.add_breakpoint(watch);
  CHECK(session.resume(backwards).reason == Reason::breakpoint);
  CHECK(session.now() == store);
  CHECK(session.evaluate("out[0]", *session.focus(), 0).values[0] == 0);
}

TEST_CASE("an endless loop can be stopped, and its history keeps to its limit") {
  const Session* running = nullptr;
  Session session(job_of(counter, 32),
                  {.history_bytes = 1 << 20, .should_stop = [&] { return running->now() > 100'000; }});
  running = &session;
  CHECK(session.resume(forwards).reason == Reason::interrupted);
  CHECK(session.now() < 102'000);
  CHECK(session.now() - session.earliest() < 20'000);
  CHECK(session.evaluate("i", *session.focus(), 0).values[7] == (session.now() + 1) / 4);
}

TEST_CASE("a job without instructions has ended from the start") {
  Session session(job_of(".entry k(.param .u64 p) {}", 1));
  CHECK(session.has_ended());
  CHECK_FALSE(session.focus());
  CHECK(session.step(forwards).reason == Reason::end_of_run);
  CHECK(session.next(backwards).reason == Reason::end_of_run);
  CHECK(session.go_to(5).reason == Reason::end_of_run);
  CHECK(session.warps().empty());
}

}  // namespace
}  // namespace warpemu::debugger
