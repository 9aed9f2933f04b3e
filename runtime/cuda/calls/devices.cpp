// The calls that start the driver and describe its devices.
#include <algorithm>
#include <cstdlib>
#include <string>

#include <fmt/core.h>

#include "isa/device_attributes.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

constexpr int pci_device = 6;

void give_text(std::string_view text, char* buffer, int capacity) {
  require(buffer != nullptr && capacity > 0);
  buffer[text.copy(buffer, capacity - 1)] = '\0';
}

}  // namespace

Status cuInit(unsigned flags) noexcept {
  return guarded([&] {
    require(flags == 0);
    Driver::initialize();
  });
}

Status cuDriverGetVersion(int* version) noexcept {
  return guarded([&] { at(version) = driver_version; });
}

// As on a GPU when no profiler is attached.
Status cuProfilerStart() noexcept {
  return with_context([](Context&) {});
}
Status cuProfilerStop() noexcept {
  return with_context([](Context&) {});
}

Status cuDeviceGetCount(int* count) noexcept {
  return with_driver([&] { at(count) = static_cast<int>(driver().devices.size()); });
}

Status cuDeviceGet(int* device, int ordinal) noexcept {
  return with_device(ordinal, [&](Device&) { at(device) = ordinal; });
}

Status cuDeviceGetName(char* name, int capacity, int device) noexcept {
  return with_device(device, [&](Device&) { give_text(driver().profile().product, name, capacity); });
}

Status cuDeviceGetUuid_v2(Uuid* uuid, int device) noexcept {
  return with_device(device, [&](Device& found) {
    at(uuid) = {'w', 'a', 'r', 'p', 'e', 'm', 'u'};
    uuid->back() = static_cast<std::uint8_t>(found.slot);
  });
}

Status cuDeviceGetPCIBusId(char* id, int capacity, int device) noexcept {
  return with_device(device, [&](Device& found) {
    give_text(fmt::format("0000:{:02X}:{:02X}.0", found.slot, pci_device), id, capacity);
  });
}

Status cuDeviceGetByPCIBusId(int* device, const char* id) noexcept {
  return with_driver([&] {
    // [DOMAIN:]BUS:DEVICE[.FUNCTION], in hexadecimal.
    std::vector<long> numbers;
    for (const char* rest = &at(id);; ++rest) {
      char* end = nullptr;
      numbers.push_back(std::strtol(rest, &end, 16));
      require(end != rest);
      rest = end;
      if (*rest != ':') break;
    }
    if (numbers.size() == 2) numbers.insert(numbers.begin(), 0);
    require(numbers.size() == 3);
    const auto found = std::ranges::find(driver().devices, numbers[1], &Device::slot);
    require(numbers[0] == 0 && numbers[2] == pci_device && found != driver().devices.end(), Status::invalid_device);
    at(device) = found->primary->device;
  });
}

Status cuDeviceTotalMem_v2(std::size_t* bytes, int device) noexcept {
  return with_device(device, [&](Device&) { at(bytes) = driver().profile().memory_bytes; });
}

Status cuDeviceGetAttribute(int* value, int attribute, int device) noexcept {
  return with_device(device, [&](Device& found) {
    const std::optional<int> known = isa::device_attribute(driver().profile(), attribute, found.slot);
    require(known.has_value());
    at(value) = *known;
  });
}

Status cuDeviceGetProperties(std::array<int, 14>* properties, int device) noexcept {
  return with_device(device, [&](Device&) {
    // Its fields are the first attributes, in their order.
    for (int attribute = 0; int& field : at(properties)) check(cuDeviceGetAttribute(&field, ++attribute, device));
  });
}

Status cuDeviceComputeCapability(int* major, int* minor, int device) noexcept {
  return with_device(device, [&](Device&) {
    at(major) = static_cast<int>(driver().profile().architecture / 10);
    at(minor) = static_cast<int>(driver().profile().architecture % 10);
  });
}

Status cuDeviceCanAccessPeer(int* can, int device, int peer) noexcept {
  return with_device(device, [&](Device& found) { at(can) = &found != &driver().device(peer) ? 1 : 0; });
}

Status cuDeviceGetP2PAttribute(int* value, int attribute, int device, int peer) noexcept {
  enum : std::uint8_t { performance_rank = 1, has_only_some_atomics = 5 };
  return with_device(device, [&](Device& found) {
    require(&found != &driver().device(peer), Status::invalid_device);
    require(attribute >= performance_rank && attribute <= has_only_some_atomics);
    // Those in between say that memory, atomics and arrays work across the link.
    at(value) = attribute != performance_rank && attribute != has_only_some_atomics ? 1 : 0;
  });
}

}  // namespace warpemu::cuda
