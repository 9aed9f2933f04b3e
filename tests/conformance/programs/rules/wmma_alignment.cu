// nvcc: -lcuda
// `wmma.load` and `wmma.store` with less alignment than PTX asks for: what faults, and what the rest moves.
#include <string>

#include "rules.cuh"

struct Form {
  std::string matrix, layout, shape, type;
  int registers;
  int stride;
};

const Form forms[] = {
    {"a", "row", "m16n16k16", "f16", 8, 16}, {"a", "col", "m16n16k16", "f16", 8, 16},
    {"a", "row", "m32n8k16", "bf16", 8, 16}, {"b", "row", "m8n32k16", "bf16", 8, 32},
    {"a", "row", "m16n16k16", "u8", 2, 16},  {"b", "row", "m16n16k16", "u8", 2, 16},
    {"a", "row", "m16n16k8", "tf32", 4, 8},  {"a", "row", "m8n8k32", "u4", 1, 32},
    {"b", "col", "m8n8k128", "b1", 1, 128},  {"c", "row", "m16n16k16", "f32", 8, 16},
    {"c", "col", "m16n16k16", "f32", 8, 16}, {"c", "col", "m16n16k16", "f16", 4, 16},
    {"c", "row", "m8n8k4", "f64", 2, 8},     {"d", "row", "m16n16k16", "f32", 8, 16},
    {"d", "col", "m8n32k16", "s32", 8, 8},   {"d", "row", "m16n16k16", "f16", 4, 16},
    {"d", "row", "m8n32k16", "f16", 4, 32},  {"d", "col", "m16n16k16", "f32", 8, 16},
};

// The first half of the memory holds the matrix, and the second 64 bytes of registers for each lane.
constexpr int half_words = 512;

std::string opcode_of(const Form& form, const std::string& space) {
  return (form.matrix == "d" ? "wmma.store." : "wmma.load.") + form.matrix + ".sync.aligned." + form.layout + "." +
         form.shape + "." + space + "." + form.type;
}

std::string kernel_of(const Form& form, const std::string& space) {
  const std::string bits = form.type == "f64" ? "b64" : "b32";
  std::string fragment, read, write, copy_in, copy_out;
  for (int i = 0; i < form.registers; ++i) {
    const std::string name = "r" + std::to_string(i), place = "[own+" + std::to_string(4 * half_words + 8 * i) + "]";
    fragment += (i == 0 ? "{" : ", ") + name;
    read += "ld.global." + bits + " " + name + ", " + place + ";\n";
    write += "st.global." + bits + " " + place + ", " + name + ";\n";
  }
  for (int i = 0; space == "shared" && i < 64; i += 4) {
    const std::string at = "+" + std::to_string(i) + "]";
    copy_in += "ld.global.b32 word, [own" + at + "; st.shared.b32 [own_shared" + at + ", word;\n";
    copy_out += "ld.shared.b32 word, [own_shared" + at + "; st.global.b32 [own" + at + ", word;\n";
  }
  const std::string operands = form.matrix == "d" ? " [matrix], " + fragment + "}" : " " + fragment + "}, [matrix]";
  return R"(.version 8.0
.target sm_90
.address_size 64
.entry move(.param .u64 memory, .param .u32 offset, .param .u32 line_stride) {
  .shared .align 128 .b8 area[2048];
  .reg .b64 global, shared, own, own_shared, matrix;
  .reg .b32 word, stride;
  ld.param.u64 global, [memory];
  mov.u64 shared, area;
  mov.u32 word, %laneid;
  mad.wide.u32 own, word, 64, global;
  mad.wide.u32 own_shared, word, 64, shared;
  ld.param.u32 stride, [line_stride];
  ld.param.u32 word, [offset];
  mad.wide.u32 matrix, word, 1, )" +
         space + ";\n.reg ." + bits + " r<8>;\n" + read + copy_in + "bar.sync 0;\n" + opcode_of(form, space) +
         operands + ", stride;\nbar.sync 0;\n" + copy_out + write + "}";
}

// Prints a digest of the memory after the launch, or the fault.
bool try_move(CUfunction kernel, int offset, int stride) {
  unsigned words[2 * half_words];
  for (unsigned i = 0; i < 2 * half_words; ++i) words[i] = (i + 1) * 2654435761u;
  MUST(cuMemcpyHtoD(memory, words, sizeof words));
  void* arguments[] = {&memory, &offset, &stride};
  MUST(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  printf("  offset %d, stride %d: ", offset, stride);
  if (const CUresult fault = cuMemcpyDtoH(words, memory, sizeof words)) return puts(name_of(fault)), false;
  unsigned digest = 0;
  for (const unsigned word : words) digest = (digest ^ digest >> 15 ^ word) * 16777619;
  return printf("%08x\n", digest), true;
}

// Halves the alignment of the address or of the stride until the launch faults, in a process of its own.
void sweep(const Form& form, const std::string& space, bool of_stride) {
  if (fork() != 0) return (void)wait(nullptr);
  set_up();
  CUfunction kernel;
  MUST(cuModuleLoadData(&module, kernel_of(form, space).c_str()));
  MUST(cuModuleGetFunction(&kernel, module, "move"));
  for (int step = of_stride ? form.stride / 2 : 16; step > 0; step /= 2) {
    if (!try_move(kernel, of_stride ? 0 : step, form.stride + (of_stride ? step : 0))) break;
  }
  exit(0);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Form& form : forms) {
    for (const std::string space : {"shared", "global"}) {
      puts(opcode_of(form, space).c_str());
      for (const bool of_stride : {false, true}) sweep(form, space, of_stride);
    }
  }
}
