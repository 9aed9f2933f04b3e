// What an observer is told.
#include <bit>
#include <cstring>
#include <map>

#include "emulator/interpreter/state.hpp"
#include "emulator/machine.hpp"
#include "frontend/frontend.hpp"
#include "tests/emulator/support.hpp"

namespace warpemu::emulator {
namespace {

class Tally : public Observer {
 public:
  void on_instruction(const WarpEvent& where) override {
    ++warps_at_line[where.site.instruction->position.line];
    threads_at_line[where.site.instruction->position.line] += std::popcount(where.lanes);
  }
  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    if (access.kind != AccessKind::store) return;
    for (const unsigned lane : EachLane(where.lanes)) {
      std::uint32_t old = 0;
      std::memcpy(&old, where.launch.environment->memory().host_address(access.addresses[lane], access.bytes),
                  sizeof old);
      overwritten.push_back(old);
    }
  }
  void on_barrier(const Launch& /*launch*/, const Block& /*block*/, unsigned number, std::uint32_t warps) override {
    barriers.emplace_back(number, warps);
  }
  void on_block_start(const Launch& /*launch*/, const Block& /*block*/) override { story += "("; }
  void on_block_end(const Launch& /*launch*/, const Block& /*block*/) override { story += ")"; }
  void on_work_start(const WorkEvent& work) override { story += work.name; }
  void on_work_end(const WorkEvent& /*work*/) override { story += "."; }
  void on_allocate(const Allocation& allocation) override { story += "+" + allocation.name + " "; }
  void on_release(const Allocation& allocation) override { story += " -" + allocation.name; }

  std::map<unsigned, int> warps_at_line;
  std::map<unsigned, int> threads_at_line;
  test::Words overwritten;
  std::vector<std::pair<unsigned, std::uint32_t>> barriers;
  std::string story;
};

TEST_CASE("an observer sees every instruction a warp at a time, and each store before it happens") {
  const std::string ptx =
      test::entry("k", "setp.ge.u32 %p0, %t, 5; @%p0 bra JOIN;\nst.global.u32 [%out], 9;\nJOIN: bar.sync 3;");
  Tally tally;
  Machine machine({.threads = 4}, &tally);
  const auto module =
      machine.load(std::make_shared<isa::Module>(*frontend::load_module(ptx, "k", isa::default_device()).module));
  const std::uint64_t out = machine.memory().allocate(4, Allocation::Kind::buffer, "out").address;
  std::vector<std::byte> arguments(12);
  std::memcpy(arguments.data(), &out, sizeof out);
  Scheduler& scheduler = machine.scheduler();
  scheduler.wait(
      scheduler.submit(no_stream, LaunchRequest{module, 0, {.grid = {2, 1, 1}, .block = {40, 1, 1}}, arguments}));
  machine.memory().release(out);

  CHECK(tally.story == "+out k()(). -out");
  CHECK(tally.warps_at_line[2] == 2);
  CHECK(tally.threads_at_line[2] == 10);
  CHECK(tally.warps_at_line[3] == 4);
  CHECK(tally.threads_at_line[3] == 80);
  CHECK(tally.overwritten == test::Words{0, 0, 0, 0, 0, 9, 9, 9, 9, 9});
  CHECK(tally.barriers == std::vector<std::pair<unsigned, std::uint32_t>>(2, {3, 0b11}));
}

TEST_CASE("of a chain of tasks in no stream, only the last is kept for an observer of order") {
  struct OrderWatcher : Observer {
    [[nodiscard]] bool watches_order() const override { return true; }
  } watcher;
  Machine machine({}, &watcher);
  Scheduler& scheduler = machine.scheduler();
  Ticket last;
  for (int i = 0; i < 100; ++i) {
    // A marker is done at once, and a transfer as a rule after its successor has been queued.
    last = scheduler.submit(no_stream, i % 2 == 0 ? Work{Marker{}} : Work{Transfer{"nothing", [] {}}}, {&last, 1});
  }
  scheduler.wait(last);
  CHECK(scheduler.last_in_all_streams().empty());
}

TEST_CASE("a large callee does not leave its memory at every level of a recursion") {
  struct Scales : Observer {
    [[nodiscard]] bool watches_instructions() const override { return false; }
    void on_exit(const WarpEvent& where) override {
      for (const Frame& frame : where.warp.frames) bytes += frame.registers.size();
    }
    std::size_t bytes = 0;
  } scales;
  // `large` has 200 words alive at once, which for a warp are 25 KB.
  const std::string ptx = ".global .u32 g; .func large() { .reg .b32 v<200>;" +
                          test::repeated(200, "ld.global.u32 v{0}, [g];") +
                          test::repeated(200, "st.global.u32 [g], v{0};") +
                          "} .func down(.reg .b32 d) { .reg .pred p; setp.eq.u32 p, d, 0; @p ret; sub.u32 d, d, 1; "
                          "call large; call down, (d); call large; }"
                          ".entry k() { call down, (2000); }";
  Machine machine({}, &scales);
  const auto module =
      machine.load(std::make_shared<isa::Module>(*frontend::load_module(ptx, "k", isa::default_device()).module));
  machine.scheduler().wait(machine.scheduler().submit(no_stream, LaunchRequest{module, 2}));
  CHECK(scales.bytes > 0);
  CHECK(scales.bytes < 4 << 20);
}

}  // namespace
}  // namespace warpemu::emulator
