// Random structured kernels give the same bits in compiled code as in the interpreter, which the recordings hold to a
// GPU's.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <random>

#include <fmt/core.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

constexpr unsigned registers = 10;
constexpr unsigned table_words = 1 << 14;
constexpr unsigned blocks = 2;
/// Of a thread: what it stores on its way, and then its registers.
constexpr unsigned results = 2 * registers;

/// A statement's `D` is a result and its `A`, `B` and `C` are sources; `K` is a small number and `W` any word.
/// No atomic ever repeats itself: that would count as a wait, after which lanes may reconverge at another place.
// clang-format off
constexpr auto statements = std::to_array<std::string_view>({
    "add.u32 D, A, B;", "sub.u32 D, A, B;", "add.u32 D, A, W;", "mad.lo.u32 D, A, K, B;", "mul.lo.u32 D, A, B;",
    "shl.b32 D, A, K;", "shr.u32 D, A, K;", "shr.s32 D, A, K;", "shr.s32 D, A, B;", "shl.b32 D, A, B;", "neg.s32 D, A;",
    "and.b32 D, A, K;", "and.b32 D, A, W;", "and.b32 D, A, B;", "or.b32 D, A, B;", "or.b32 D, A, K;", "xor.b32 D, A, B;",
    "min.s32 D, A, B;", "div.s32 D, A, B;", "rem.u32 D, A, K;", "mul.hi.s32 D, A, B;", "shf.l.wrap.b32 D, A, B, C;",
    "popc.b32 D, A;", "bfe.s32 D, A, K, K;", "prmt.b32 D, A, B, W;", "lop3.b32 D, A, B, C, K;", "clz.b32 D, A;",
    "mov.u32 D, %tid.x;", "mov.u32 D, %tid.y;", "mov.u32 D, %laneid;", "mov.u32 D, %ctaid.x;", "mov.u32 D, %flat;", "mov.u32 D, W;",
    "mul.wide.s32 %rd0, A, K; mov.b64 {%lo, %hi}, %rd0; add.u32 D, %lo, %hi;",
    "{ .reg .b32 x; .reg .b64 y; add.u32 x, %flat, W; cvt.u64.u32 y, x; shr.u64 y, y, 7; cvt.u32.u64 D, y; }",
    "{ .reg .b32 x; .reg .b64 y; sub.u32 x, W, %t; mul.wide.s32 y, x, -3; mov.b64 {%lo, D}, y; }",
    "setp.lt.u32 %p1, A, B; selp.b32 D, C, A, %p1;", "setp.gt.s32 %p1, A, K; @%p1 add.u32 D, B, 1;",
    "add.f32 D, A, B;", "fma.rn.f32 D, A, B, C;", "mul.ftz.f32 D, A, B;", "div.rn.f32 D, A, B;", "min.f32 D, A, B;", "neg.f32 D, A;",
    "fma.rm.f32 D, A, B, C;",
    "sqrt.rn.f32 D, A;", "cvt.rzi.s32.f32 D, A;", "cvt.rn.f32.u32 D, A;", "setp.ltu.f32 %p1, A, B; selp.b32 D, A, C, %p1;",
    "{ .reg .f32 x; mov.f32 x, 1.0; setp.lt.u32 %p1, A, B; @%p1 sub.f32 x, A, B; mov.b32 D, x; }",
    "{ .reg .f64 x, y; cvt.f64.f32 x, A; mov.b64 y, {B, C}; sub.rn.f64 x, x, y; mov.b64 {%lo, D}, x; }",
    "{ .reg .f64 x; mov.b64 x, {A, B}; fma.rn.f64 x, x, x, x; cvt.rn.f32.f64 D, x; }",
    "activemask.b32 D;", "activemask.b32 %lo; setp.lt.u32 %p1, A, B; vote.sync.ballot.b32 D, %p1, %lo;",
    "call (D), step, (A, B);", "setp.lt.u32 %p1, A, B; @%p1 call (D), step, (C, K);",
    "{ .reg .b32 x; .reg .b64 y; and.b32 x, A, 1023; mad.wide.u32 y, x, 4, %table; ld.global.u32 D, [y + 8]; }",
    "{ .reg .b32 x; .reg .b64 y; mad.lo.u32 x, %flat, S, K; mad.wide.u32 y, x, 4, %table; ld.global.u32 %lo, [y]; ld.s16 %hi, [y + 6]; add.u32 D, %lo, %hi; }",
    "{ .reg .b32 x, z; .reg .b64 y; and.b32 z, %t, K; mad.lo.u32 x, %flat, 2, 64; sub.u32 x, x, z; mad.wide.s32 y, x, 4, %table; ld.global.u32 D, [y]; }",
    "{ .reg .b32 x; .reg .b64 y; mov.u32 x, %laneid; mul.lo.u32 x, x, 40; cvt.u64.u32 y, x; add.u64 y, y, %table; ld.global.v2.u32 {D, %hi}, [y + 8]; }",
    "{ .reg .b64 y; mov.u32 %lo, %tid.x; mad.wide.u32 y, %lo, 20, %table; setp.lt.u32 %p1, A, B; @%p1 ld.global.u32 D, [y]; }",
    "{ .reg .b64 y; mad.wide.u32 y, %flat, 8, %table; ld.global.v2.u32 {%lo, D}, [y + 16]; }",
    "{ .reg .b64 y; mov.u32 %lo, %tid.y; mad.wide.u32 y, %lo, 4, %table; setp.lt.u32 %p1, A, B; @%p1 ld.global.u32 D, [y]; }",
    "st.global.u32 [%slot], A;", "setp.lt.u32 %p1, A, B; @%p1 st.global.u16 [%slot + 2], C;", "red.global.add.u32 [%slot], A;",
    "add.u32 %r15, %r15, 1; atom.global.exch.b32 D, [%slot], %r15;", "st.global.v2.u32 [%pair], {A, B};",
    "{ .reg .b32 x; .reg .b64 y, z; .reg .pred p; and.b32 x, A, 7; and.b32 %lo, B, 255; mad.wide.u32 y, %lo, 4, %table; mov.u32 %hi, 0;"
    " CHASE: ld.global.u32 %lo, [y]; and.b32 %lo, %lo, 255; mad.wide.u32 z, %lo, 4, %table; ld.global.u32 %lo, [z]; add.f32 %hi, %hi, %lo;"
    " add.u64 y, y, 4; setp.ne.u32 p, x, 0; sub.u32 x, x, 1; @p bra CHASE; mov.u32 D, %hi; }",
});

/// These need the whole warp, or the whole block.
constexpr auto joint_statements = std::to_array<std::string_view>({
    "st.shared.u32 [%own], A; bar.sync 0; ld.shared.u32 D, [%other]; bar.sync 0;",
    "st.shared.u32 [%own], A; bar.sync 0; { .reg .b32 x; xor.b32 x, %flat, K; mov.u32 %lo, slots; mad.lo.u32 x, x, 4, %lo; ld.shared.u32 D, [x]; } bar.sync 0;",
    "st.shared.u32 [%own], A; bar.sync 0; { .reg .b32 x; mov.u32 %lo, slots; mov.u32 x, %laneid; mad.lo.u32 x, x, 24, %lo;"
    " setp.lt.u32 %p1, %flat, K; @%p1 st.shared.u32 [x], B; } bar.sync 0; ld.shared.u32 D, [%own]; bar.sync 0;",
    "setp.lt.u32 %p1, A, B; bar.red.popc.u32 D, 0, %p1;",
    "shfl.sync.up.b32 D, A, K, 0, -1;",
});
// clang-format on

constexpr std::string_view callee = R"(
.func (.reg .b32 r) twice(.reg .b32 a) { add.u32 r, a, a; ret; }
// Calls through a pointer, which hands the block to the interpreter from inside a call.
.func (.reg .b32 r) kept(.reg .b32 a) {
  .reg .b64 f; .reg .b32 x; kind: .callprototype (.reg .b32 _) _ (.reg .b32 _);
  mov.u32 x, %warpid; mov.u64 f, twice; mad.wide.u32 f, x, 0, f; call (r), f, (a), kind; ret;
}
.func (.reg .b32 r) step(.reg .b32 a, .reg .b32 b) {
  .reg .pred p; .reg .b32 x;
  and.b32 x, a, 3; setp.eq.u32 p, x, 0; mov.u32 r, b; @p ret;
  setp.eq.u32 p, b, 5; @p call (x), kept, (a); @p add.u32 b, b, x;
  shr.u32 x, a, 1; call (r), step, (x, b); mad.lo.u32 r, r, 3, a; ret;
})";

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string kernel(std::uint32_t threads) {
    std::string body = fmt::format(R"(
      .reg .b32 %new<1000>, %flat, %lo, %hi, %own, %other; .reg .b64 %table, %slot, %pair; .shared .u32 slots[256];
      mov.u32 %flat, %tid.y; mov.u32 %lo, %ntid.x; mad.lo.u32 %flat, %flat, %lo, %t;
      mov.u32 %own, slots; sub.u32 %other, {0} - 1, %flat; mad.lo.u32 %other, %other, 4, %own; mad.lo.u32 %own, %flat, 4, %own;
      mov.u64 %table, %out; mad.lo.u32 %lo, %b, {0}, %flat; add.u64 %slot, %out, {1};
      mad.wide.u32 %pair, %lo, 8, %slot; add.u64 %pair, %pair, {2}; mad.wide.u32 %slot, %lo, 4, %slot;
      mov.u32 %r0, %flat; mov.u32 %r1, %t; mov.u32 %r2, %n; mov.u32 %r3, %b;
    )",
                                   threads, 4 * table_words, 4 * 2 * blocks * threads);
    body += sequence(0, true);
    for (unsigned r = 0; r < registers; ++r)
      body += fmt::format("st.global.u32 [%slot + {}], %r{};\n", 4 * (registers + r) * blocks * threads, r);
    return std::string(callee) + entry("k", body);
  }

 private:
  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }

  std::string any_word() {
    constexpr auto edges = std::to_array<std::uint32_t>(
        {0xffffffff, 0xffffffe9, 0x7ffffff0, 0x80000005, 0x7fc00001, 0x00400000, 0xffffffe0});
    return fmt::format("{:#x}", below(2) == 0 ? edges[below(edges.size())] : static_cast<std::uint32_t>(random_()));
  }

  /// Registers that are written once keep their shape, so most results get a new one, and most sources are recent.
  std::string any_source() {
    const std::size_t among = below(3) != 0 ? std::min<std::size_t>(scope_.size(), 4) : scope_.size();
    return scope_[scope_.size() - 1 - below(among)];
  }

  std::string fill(std::string_view statement) {
    const bool is_new = below(4) != 0;
    const std::string result = is_new ? fmt::format("%new{}", ++labels_) : fmt::format("%r{}", below(registers));
    std::string text;
    for (std::size_t i = 0; i < statement.size(); ++i) {
      const auto is_capital = [&](std::size_t at) { return at < statement.size() && std::isupper(statement[at]) != 0; };
      const char c = statement[i];
      if (!is_capital(i) || is_capital(i - 1) || is_capital(i + 1)) {
        text += c;
      } else if (c == 'K' || c == 'S') {
        text += std::to_string(below(c == 'K' ? 32 : 6));
      } else {
        text += c == 'D' ? result : c == 'W' ? any_word() : any_source();
      }
    }
    if (text.find(result) != std::string::npos) {
      scope_.push_back(result);
      if (below(3) != 0) text += fmt::format(" mad.lo.u32 %r9, %r9, 31, {};", result);
    }
    return text + '\n';
  }

  /// `is_whole` says that every thread of the block comes this way.
  std::string sequence(unsigned depth, bool is_whole) {
    const std::size_t outer = scope_.size();
    std::string text;
    for (unsigned count = depth == 0 ? 20 : 1 + below(4); count > 0; --count) {
      const unsigned label = ++labels_;
      const unsigned kind = depth < 3 ? below(16) : 15;
      if (kind < 2) {
        text += fill(kind == 0 ? "setp.lt.u32 %p0, A, B;" : "and.b32 %lo, A, K; setp.eq.u32 %p0, %lo, 0;");
        text += fmt::format("@%p0 bra else{0};\n{1}bra end{0};\nelse{0}:\n", label, sequence(depth + 1, false));
        text += fmt::format("{}end{}:\n", below(2) == 0 ? sequence(depth + 1, false) : "", label);
      } else if (kind < 4) {
        text +=
            fmt::format("{{ .reg .b32 c{0}; and.b32 c{0}, {1}, 3;\nloop{0}:\n", label, kind == 2 ? "%n" : any_source());
        text += fmt::format("{1}setp.ne.u32 %p0, c{0}, 0; sub.u32 c{0}, c{0}, 1; @%p0 bra loop{0}; }}\n", label,
                            sequence(depth + 1, is_whole && kind == 2));
      } else {
        text += fill(kind == 4 && is_whole ? joint_statements[below(joint_statements.size())]
                                           : statements[below(statements.size())]);
      }
    }
    // Now and then a register is read where some threads have not written it.
    if (below(4) != 0) scope_.resize(outer);
    return text;
  }

  std::mt19937 random_;
  std::vector<std::string> scope_{"%r4", "%r5", "%r6", "%r0", "%r1", "%n", "%b", "%t", "%flat"};
  unsigned labels_ = 0;
};

Words run(const std::string& ptx, const Dim3& block, const Options& options) {
  Rig rig(ptx, table_words + results * blocks * block.x * block.y, options);
  Words table(table_words);
  std::ranges::generate(table, std::mt19937());
  rig.out.write(std::as_bytes(std::span(table)));
  return rig.run({{blocks}, block}, 6);
}

TEST_CASE("random structured kernels give the same bits in both engines") {
  constexpr auto shapes = std::to_array<Dim3>({{64}, {128}, {100}, {16, 6}, {8, 5}, {32, 3}, {5, 9}});
  const char* wanted = std::getenv("WARPEMU_RANDOM_KERNELS");
  const unsigned count = wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 140;
  for (unsigned seed = 0; seed < count; ++seed) {
    const Dim3 block = shapes[seed % shapes.size()];
    const std::string ptx = Generator(seed).kernel(block.x * block.y);
    const Cpu cpu = seed % 10 == 9 ? Cpu::baseline : Cpu::best;
    CAPTURE(seed);
    const bool agree =
        run(ptx, block, {.engine = Engine::jit, .cpu = cpu}) == run(ptx, block, {.engine = Engine::interpreter});
    REQUIRE_MESSAGE(agree, ptx);
  }
}

}  // namespace
}  // namespace warpemu::test
