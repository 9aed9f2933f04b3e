// `device_profiles` itself is compiled from the files in `devices/`.
#include "isa/device.hpp"

#include <algorithm>

namespace warpemu::isa {

const DeviceProfile* find_device(std::string_view name) {
  const auto found = std::ranges::find(device_profiles(), name, &DeviceProfile::name);
  return found == device_profiles().end() ? nullptr : &*found;
}

const DeviceProfile& default_device() { return device_profiles().front(); }

}  // namespace warpemu::isa
