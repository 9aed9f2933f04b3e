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

}  // namespace
}  // namespace warpemu::emulator
