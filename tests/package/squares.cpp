// A user's program: it runs a kernel, and catches an error that the library throws.
#include <iostream>
#include <vector>

#include <warpemu/warpemu.hpp>

constexpr const char* ptx = R"(
.visible .entry square(.param .u64 values)
{
    .reg .u32 thread, value;
    .reg .u64 element;
    mov.u32 thread, %tid.x;
    ld.param.u64 element, [values];
    mad.wide.u32 element, thread, 4, element;
    ld.global.u32 value, [element];
    mul.lo.u32 value, value, value;
    st.global.u32 [element], value;
    ret;
})";

int main() {
  warpemu::Device device;
  const warpemu::Buffer values = device.upload(std::vector<unsigned>{2, 3, 4});
  device.launch(device.load(ptx).kernel("square"), {.grid = {1}, .block = {3}}, {values});
  for (const unsigned value : values.read<unsigned>()) std::cout << value << ' ';
  try {
    const warpemu::Module nonsense = device.load("nonsense");
  } catch (const warpemu::PtxError&) {
    std::cout << "refused\n";
  }
}
