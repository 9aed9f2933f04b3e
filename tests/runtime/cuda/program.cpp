#include "tests/runtime/cuda/program.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>

namespace warpemu::cuda {

const char* const ptx = R"(
.version 8.3
.target sm_90
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 arguments);
.visible .global .u32 table[3] = {7, 8, 9};
.visible .global .attribute(.managed) .u32 tally = 5;
.global .b8 greeting[8] = {100, 101, 118, 105, 99, 101, 10, 0};
.visible .entry affine(.param .u32 factor_param, .param .u32 amount_param, .param .u64 values) {
  .reg .u32 thread, factor, amount, value;
  .reg .u64 element;
  mov.u32 thread, %tid.x;
  ld.param.u32 factor, [factor_param];
  ld.param.u32 amount, [amount_param];
  ld.param.u64 element, [values];
  mad.wide.u32 element, thread, 4, element;
  ld.global.u32 value, [element];
  mad.lo.u32 value, value, factor, amount;
  st.global.u32 [element], value;
  ret;
}
.visible .entry spin(.param .u64 flag) {
  .reg .u64 address;
  .reg .u32 value;
  .reg .pred is_clear;
  ld.param.u64 address, [flag];
AGAIN:
  ld.volatile.global.u32 value, [address];
  setp.eq.u32 is_clear, value, 0;
  @is_clear bra AGAIN;
  ret;
}
.visible .entry ranks(.param .u64 values) .maxntid 256 {
  .shared .align 4 .b8 tile[1000];
  .reg .u32 block, rank;
  .reg .u64 element;
  mov.u32 block, %ctaid.x;
  mov.u32 rank, %cluster_ctarank;
  st.volatile.shared.u32 [tile], rank;
  ld.param.u64 element, [values];
  mad.wide.u32 element, block, 4, element;
  st.global.u32 [element], rank;
  ret;
}
.visible .entry greet() {
  .reg .u64 text;
  .param .b64 format, arguments;
  .param .b32 count;
  cvta.global.u64 text, greeting;
  st.param.b64 [format], text;
  st.param.b64 [arguments], 0;
  call (count), vprintf, (format, arguments);
  ret;
}
.visible .entry stop() { trap; }
)";

namespace {

[[maybe_unused]] const int has_two_devices = setenv("WARPEMU_DEVICE_COUNT", "2", 1);

std::atomic_ref<std::uint32_t> word_at(void* pointer) { return std::atomic_ref(*static_cast<std::uint32_t*>(pointer)); }

}  // namespace

Program::Program(int ordinal) : device(ordinal) {
  REQUIRE(cuInit(0) == success);
  context = result_of(cuDevicePrimaryCtxRetain, device);
  REQUIRE(cuCtxSetCurrent(context) == success);
  module = result_of(cuModuleLoadData, ptx);
  affine = function("affine");
  words = result_of(cuMemAlloc_v2, 16);
  flag = result_of(cuMemAllocHost_v2, 8);
  stream = new_stream();
  REQUIRE(cuMemsetD8_v2(words, 0, 16) == success);
  REQUIRE(cuCtxSynchronize() == success);
}

Program::~Program() { cuDevicePrimaryCtxRelease_v2(device); }

FunctionHandle Program::function(const char* name) const { return result_of(cuModuleGetFunction, module, name); }

Status Program::launch(std::uint32_t factor, std::uint32_t amount, StreamHandle in, DeviceAddress values,
                       unsigned threads, unsigned shared_bytes) const {
  if (values == 0) values = words;
  std::array<void*, 3> arguments{&factor, &amount, &values};
  return cuLaunchKernel(affine, 1, 1, 1, threads, 1, 1, shared_bytes, in, arguments.data(), nullptr);
}

void Program::block(StreamHandle in) const {
  word_at(flag) = 0;
  void* address = flag;
  void* argument = static_cast<void*>(&address);
  REQUIRE(cuLaunchKernel(function("spin"), 1, 1, 1, 1, 1, 1, 0, in, &argument, nullptr) == success);
}

void Program::release() const { word_at(flag) = 1; }

std::uint32_t Program::first_word() const { return download(words, 1).front(); }

Words download(DeviceAddress address, std::size_t count) {
  Words words(count);
  REQUIRE(cuMemcpyDtoH_v2(words.data(), address, count * 4) == success);
  return words;
}

DeviceAddress address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
StreamHandle new_stream(unsigned flags) { return result_of(cuStreamCreate, flags); }
EventHandle new_event(unsigned flags) { return result_of(cuEventCreate, flags); }

std::string written_to(int descriptor, const std::function<void()>& body) {
  std::fflush(nullptr);
  std::FILE* const file = std::tmpfile();
  REQUIRE(file != nullptr);
  const int original = dup(descriptor);
  dup2(fileno(file), descriptor);
  body();
  std::fflush(nullptr);
  dup2(original, descriptor);
  close(original);
  std::string text(lseek(fileno(file), 0, SEEK_END), '\0');
  CHECK(pread(fileno(file), text.data(), text.size(), 0) == std::ssize(text));
  std::fclose(file);
  return text;
}

}  // namespace warpemu::cuda
