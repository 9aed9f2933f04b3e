// Devices as files, and as options change them.
#include "runtime/api/devices.hpp"

#include <array>

#include <doctest/doctest.h>

#include "isa/device_attributes.hpp"
#include "runtime/api/device_file.hpp"

namespace warpemu::internal {
namespace {

TEST_CASE("each built-in device is what the reader makes of its file") {
  for (const isa::DeviceProfile& device : isa::device_profiles()) {
    const std::string file = WARPEMU_SOURCE_DIR "/isa/devices/" + std::string(device.name) + ".toml";
    CHECK(device_file_text(read_device_file(file)) == device_file_text(DeviceDescription(device)));
  }
}

TEST_CASE("units and clocks give the published peaks") {
  struct Published {
    const char* device;
    unsigned clock_mhz;
    double f32_gflops, f64_gflops, gigabytes_per_second;
  };
  for (const Published& card : std::to_array<Published>({{"m2090", 0, 1331, 665, 177},
                                                         {"k10", 0, 2288, 95, 160},
                                                         {"k20", 0, 3520, 1170, 208},
                                                         {"k20x", 0, 3950, 1310, 250},
                                                         {"k40", 0, 4290, 1430, 288},
                                                         {"k40", 875, 5040, 1680, 288},
                                                         {"p100", 0, 10600, 5300, 732},
                                                         {"v100", 0, 15700, 7800, 900},
                                                         {"a100", 0, 19500, 9700, 1555},
                                                         {"h100", 0, 66900, 33500, 3352}})) {
    CAPTURE(std::string(card.device));
    const isa::DeviceProfile& device = device_of({.device = card.device, .clock_mhz = card.clock_mhz});
    const double per_lane = 2e-3 * device.multiprocessors * device.clock_mhz;
    const auto near = [](double figure) { return doctest::Approx(figure).epsilon(0.005); };
    CHECK(per_lane * device.hardware->units.f32_lanes == near(card.f32_gflops));
    CHECK(per_lane * device.hardware->units.f64_lanes == near(card.f64_gflops));
    CHECK(device.hardware->memory.bytes_per_second() / 1e9 == near(card.gigabytes_per_second));
  }
}

TEST_CASE("ECC takes an eighth of a K40's memory, and none of an H100's") {
  constexpr int ecc_enabled = 32;
  constexpr std::uint64_t mib = 1 << 20;
  CHECK(device_of({.device = "k40"}).memory_bytes == 12288 * mib);
  CHECK(device_of({.device = "k40", .ecc = true}).memory_bytes == 10752 * mib);
  CHECK(device_of({.ecc = true}).memory_bytes == 81920 * mib);
  CHECK(isa::device_attribute(device_of({.device = "k40"}), ecc_enabled) == 0);
  CHECK(isa::device_attribute(device_of({.device = "k40", .ecc = true}), ecc_enabled) == 1);
  CHECK(isa::device_attribute(device_of({}), ecc_enabled) == 1);
  CHECK(isa::device_attribute(device_of({.flips = 1}), ecc_enabled) == 0);
}

TEST_CASE("the same options give the same profile, and not another copy") {
  CHECK(&device_of({}) == &isa::default_device());
  CHECK(&device_of({.multiprocessors = 2}) == &device_of({.multiprocessors = 2}));
  CHECK(device_of({.multiprocessors = 2}).multiprocessors == 2);
  CHECK(device_of({.multiprocessors = 3}).multiprocessors == 3);
}

}  // namespace
}  // namespace warpemu::internal
