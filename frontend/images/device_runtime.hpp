// What stands in for libcudadevrt. The emulator supplies its launches, streams and copies; the rest is plain PTX.
#pragma once

#include <string_view>

namespace warpemu::frontend {

/// The grid-wide barrier as Numba calls it. A cooperative launch leaves its workspace's address in two registers.
inline constexpr std::string_view device_runtime_ptx = R"(.version 3.1
.target sm_20
.address_size 64

.weak .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b32 %low, %high;
  .reg .b64 %workspace;
  mov.b32 %high, %envreg1;
  mov.b32 %low, %envreg2;
  mov.b64 %workspace, {%low, %high};
  st.param.b64 [handle], %workspace;
  ret;
}

.weak .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .pred %p;
  .reg .b32 %a, %b, %c, %blocks, %before;
  .reg .b64 %workspace;
  ld.param.b64 %workspace, [handle];
  setp.eq.u64 %p, %workspace, 0;
  @%p trap;  // The launch was not cooperative.
  bar.sync 0;
  mov.u32 %a, %tid.x; mov.u32 %b, %tid.y; mov.u32 %c, %tid.z;
  or.b32 %a, %a, %b; or.b32 %a, %a, %c;
  setp.ne.u32 %p, %a, 0;
  @%p bra done;

  // Each block adds 1, and the first adds what brings the sum to 2^31: the top bit flips when all have come.
  mov.u32 %a, %nctaid.x; mov.u32 %b, %nctaid.y; mov.u32 %c, %nctaid.z;
  mul.lo.u32 %blocks, %a, %b; mul.lo.u32 %blocks, %blocks, %c;
  mov.u32 %a, %ctaid.x; mov.u32 %b, %ctaid.y; mov.u32 %c, %ctaid.z;
  or.b32 %a, %a, %b; or.b32 %a, %a, %c;
  setp.eq.u32 %p, %a, 0;
  sub.u32 %a, 0x80000001, %blocks;
  selp.u32 %a, %a, 1, %p;
  membar.gl;
  atom.add.u32 %before, [%workspace+4], %a;
poll:
  ld.volatile.u32 %a, [%workspace+4];
  xor.b32 %a, %a, %before;
  setp.ge.s32 %p, %a, 0;
  @%p bra poll;
  membar.gl;
done:
  bar.sync 0;
  st.param.b32 [status], 0;
  ret;
}
)";

}  // namespace warpemu::frontend
