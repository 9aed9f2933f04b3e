// nvcc: -lcuda
// Where the driver's compiler flushes subnormals that the text keeps, and keeps a NaN that the text would replace.
#include <string>

#include "rules.cuh"

// Each thread has one of these as `a`, and the next as `b`.
constexpr unsigned operands[] = {0x00000001, 0x807fffff, 0x00800000, 0x3f000000, 0x7f000000, 0xc3020000, 0xffc00001};
constexpr unsigned threads = sizeof operands / sizeof *operands;

// Each leaves its result in `r`, `half` or `wide`.
const char* const statements[] = {
    "add.f32 r, a, b",
    "sub.rz.f32 r, a, b",
    "mul.f32 r, a, b",
    "mul.f32 r, a, b; add.f32 r, r, a",
    "min.f32 r, a, b",
    "max.f32 r, a, b",
    "abs.f32 r, a",
    "neg.f32 r, a",
    "mov.f32 r, a",
    "setp.gt.f32 p, a, 0f00000000; selp.f32 r, a, b, p",
    "set.gt.u32.f32 r, a, 0f00000000",
    "slct.f32.f32 r, a, b, a",
    "slct.ftz.f32.f32 r, a, b, a",
    "set.gt.f32.s32 r, a, 0",
    "slct.f32.s32 r, a, b, a",
    "cvt.rpi.s32.f32 r, a",
    "cvt.rpi.s64.f32 wide, a",
    "cvt.rpi.f32.f32 r, a",
    "cvt.sat.f32.f32 r, a",
    "cvt.f32.f32 r, a",
    "cvt.rp.f16.f32 half, a",
    "cvt.f64.f32 wide, a",
    "mov.b64 wide, {a, a}; cvt.rp.f32.f64 r, wide; mov.b64 wide, 0",
    "mov.b64 wide, {a, a}; add.f64 wide, wide, wide",
    "rcp.approx.f32 r, a",
    "sqrt.approx.f32 r, a",
    "rsqrt.approx.f32 r, a",
    "lg2.approx.f32 r, a",
    "ex2.approx.f32 r, a",
    "div.approx.f32 r, a, b",
    "div.full.f32 r, a, b",
    "div.approx.f32 r, a, 0f3f800000",
    "mov.f32 one, 0f3f800000; div.full.f32 r, a, one",
    "mul.f32 r, a, 0f3f800001; div.full.f32 r, r, 0f3f800000; sub.f32 r, r, a",
    "div.full.ftz.f32 r, a, 0f3f800000",
    "div.full.f32 r, a, 0fbf800000",
};

void show(const std::string& header, const std::string& statement) {
  const std::string text = header + R"(
.entry run(.param .u64 memory) {
  .reg .b32 a, b, r, one;
  .reg .b16 half;
  .reg .b64 wide, at, other;
  .reg .pred p;
  ld.param.u64 at, [memory];
  cvt.u32.u16 r, %tid.x;
  mul.wide.u32 wide, r, 16;
  add.u64 at, at, wide;
  ld.global.v2.b32 {a, b}, [at];
  mov.b32 r, 0; mov.b16 half, 0; mov.b64 wide, 0;
  )" + statement + R"(;
  cvt.u64.u32 other, r;
  or.b64 wide, wide, other;
  cvt.u64.u16 other, half;
  or.b64 wide, wide, other;
  st.global.b64 [at+8], wide;
})";
  struct {
    unsigned a, b;
    unsigned long long result;
  } rows[threads];
  for (unsigned i = 0; i < threads; ++i) rows[i] = {operands[i], operands[(i + 1) % threads]};
  CUfunction kernel;
  void* arguments[] = {&memory};
  MUST(cuModuleLoadData(&module, text.c_str()));
  MUST(cuModuleGetFunction(&kernel, module, "run"));
  MUST(cuMemcpyHtoD(memory, rows, sizeof rows));
  MUST(cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
  MUST(cuMemcpyDtoH(rows, memory, sizeof rows));
  printf("%s:", statement.c_str());
  for (const auto& row : rows) printf(" %llx", row.result);
  printf("\n");
}

void show_all(const std::string& header) {
  set_up();
  for (const char* statement : statements) show(header, statement);
}

void ptx_1_4_for_sm_13() { show_all(".version 1.4\n.target sm_13"); }
void ptx_8_for_sm_13() { show_all(".version 8.0\n.target sm_13\n.address_size 64"); }
void ptx_8_for_sm_20() { show_all(".version 8.0\n.target sm_20\n.address_size 64"); }

int main() { return run_parts({PART(ptx_1_4_for_sm_13), PART(ptx_8_for_sm_13), PART(ptx_8_for_sm_20)}); }
