// Asynchronous copies as an observer sees them, and a pipeline across a cluster under every schedule.
#include <cstring>
#include <memory>
#include <span>
#include <string>

#include <fmt/core.h>

#include "emulator/interpreter/state.hpp"
#include "emulator/machine.hpp"
#include "frontend/frontend.hpp"
#include "tests/emulator/support.hpp"

namespace warpemu::emulator {
namespace {

const std::string header = ".version 8.6 .target sm_90a .address_size 64 ";

/// Writes "2 " when line 2 is reached, and "2:load-global-16 " for its access, in brackets if it has only started.
class Diary : public Observer {
 public:
  void on_instruction(const WarpEvent& where) override {
    if (line_of(where) > 1) text += fmt::format("{} ", line_of(where));
  }
  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    const char* kind = access.kind == AccessKind::load ? "load" : access.kind == AccessKind::store ? "store" : "atomic";
    if (line_of(where) <= 1) return;
    const std::string entry = fmt::format("{}:{}-{}-{}", line_of(where), kind, name_of(access.space), access.bytes);
    text += access.timing == Timing::started ? "(" + entry + ") " : entry + " ";
  }

  std::string text;

 private:
  static unsigned line_of(const WarpEvent& where) { return where.site.instruction->position.line; }
};

std::string diary_of(const std::string& lines) {
  const std::string setup = ".shared .align 16 .b8 tile[32]; .shared .b64 gate; mbarrier.init.shared.b64 [gate], 1; ";
  const std::string ptx = header + test::entry("k", setup + lines);
  Diary diary;
  Machine machine({}, &diary);
  const auto module = machine.load(
      std::make_shared<isa::Module>(frontend::load_module(ptx, "k", isa::default_device()).module.value()));
  const std::uint64_t out = machine.memory().allocate(32, Allocation::Kind::buffer, "out").address;
  std::vector<std::byte> arguments(12);
  std::memcpy(arguments.data(), &out, sizeof out);
  Scheduler& scheduler = machine.scheduler();
  scheduler.wait(
      scheduler.submit(no_stream, LaunchRequest{module, 0, {.grid = {1, 1, 1}, .block = {1, 1, 1}}, arguments}));
  return diary.text;
}

TEST_CASE("an observer hears of a copy's accesses when they start and happen, under the copy's own line") {
  CHECK(diary_of("\ncp.async.ca.shared.global [tile], [%out], 16, 5;\ncp.async.wait_all;") ==
        "2 2:load-global-5 (2:store-shared-16) 3 2:store-shared-16 ");
  CHECK(diary_of("mbarrier.arrive.expect_tx.shared.b64 _, [gate], 32;"
                 "\ncp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [tile], [%out], 32, [gate];"
                 "\nmbarrier.test_wait.parity.shared.b64 %p0, [gate], 0;") ==
        "2 2:load-global-32 (2:store-shared-32) 3 3:load-shared-8 2:store-shared-32 2:atomic-shared-8 ");
  CHECK(diary_of("\ncp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%out], [tile], 32;"
                 "\ncp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;") ==
        "2 (2:load-shared-32) 3 4 2:load-shared-32 2:atomic-global-32 ");
}

// Thread 32 of block 0 multicasts rows of 32 words into one stage. The first warp of each block adds them up, and
// hands the stage back through a generic pointer to block 0's mbarrier. The sums replace the first two rows.
constexpr const char* pipeline = R"(
    .shared .align 16 .b32 stage[32]; .shared .b64 full, empty;
    setp.eq.u32 %p0, %t, 0;
    @%p0 mbarrier.init.shared.b64 [full], 1; @%p0 mbarrier.init.shared.b64 [empty], 64;
    barrier.cluster.arrive; barrier.cluster.wait;
    mov.u32 %r0, 0; mov.u32 %r2, 0; mov.u64 %rd0, %out;
    setp.lt.u32 %p1, %t, 32; @%p1 bra CONSUME;
    setp.ne.u32 %p1, %i, 32; @%p1 bra END;
PRODUCE:
    cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [stage], [%rd0], 128, [full], 3;
    and.b32 %r1, %r0, 1;
EMPTY: mbarrier.try_wait.parity.shared.b64 %p2, [empty], %r1; @!%p2 bra EMPTY;
    add.u64 %rd0, %rd0, 128; add.u32 %r0, %r0, 1; setp.lt.u32 %p2, %r0, %n; @%p2 bra PRODUCE;
    bra END;
CONSUME:
    @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
    and.b32 %r1, %r0, 1;
FULL: mbarrier.try_wait.parity.shared.b64 %p2, [full], %r1; @!%p2 bra FULL;
    mov.u32 %r3, stage; mad.lo.u32 %r3, %t, 4, %r3; ld.shared.u32 %r3, [%r3]; add.u32 %r2, %r2, %r3;
    bar.warp.sync -1;
    cvta.shared.u64 %rd1, empty; mapa.u64 %rd1, %rd1, 0; mbarrier.arrive.release.cluster.b64 _, [%rd1];
    add.u32 %r0, %r0, 1; setp.lt.u32 %p2, %r0, %n; @%p2 bra CONSUME;
    mad.lo.u32 %r3, %b, 32, %t; mad.wide.u32 %rd1, %r3, 4, %out; st.global.u32 [%rd1], %r2;
END:
    barrier.cluster.arrive; barrier.cluster.wait;)";

TEST_CASE("a producer feeds the consumers of a cluster under every schedule") {
  constexpr std::uint32_t rows = 50;
  std::string ptx = header + test::entry("k", pipeline);
  ptx.insert(ptx.find('{'), ".reqnctapercluster 2 ");
  test::Words input(std::size_t{32} * rows);
  for (std::uint32_t i = 0; i < input.size(); ++i) input[i] = i * i;
  test::Words sums(64);
  for (std::size_t i = 0; i < input.size(); ++i) sums[32 + i % 32] = sums[i % 32] += input[i];

  for (const Options& options : test::schedules()) {
    INFO(test::describe(options));
    test::Rig rig(ptx, input.size(), options);
    rig.out.write(std::as_bytes(std::span(input)));
    test::Words output = rig.run({.grid = {2}, .block = {64}}, rows);
    output.resize(sums.size());
    CHECK(output == sums);
  }
}

}  // namespace
}  // namespace warpemu::emulator
