# The built-in devices are the files here, turned into constants so that none is parsed at start-up. A key before the
# first section is a member of DeviceProfile, and any other is one of Hardware.

# Newest first; the first is the default.
set(devices h100 rtx4090 rtx3090 a100 t4 rtx2080ti v100 p100 m40 k40 k20x k20 k10 m2090)

foreach(device ${devices})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${device}.toml)
  install(FILES ${device}.toml DESTINATION share/warpemu/devices)
  file(STRINGS ${device}.toml lines REGEX "^[^#]")
  list(FILTER lines EXCLUDE REGEX "^version = ")
  set(owner profile)
  string(APPEND constants "constexpr auto ${device} = [] {\n  DeviceProfile profile{};\n  Hardware hardware{};\n")
  foreach(line IN LISTS lines)
    if(line MATCHES "^\\[(.*)\\]$")
      set(owner hardware.${CMAKE_MATCH_1})
    else()
      string(REGEX REPLACE "\\[(.*)\\]" "{\\1}" line "${line}")
      string(REGEX REPLACE "([0-9])_([0-9])" "\\1\\2" line "${line}")
      string(APPEND constants "  ${owner}.${line};\n")
    endif()
  endforeach()
  string(APPEND constants "  return std::pair(profile, hardware);\n}();\n")
  string(APPEND profiles "joined(${device}), ")
endforeach()

file(CONFIGURE OUTPUT profiles.cpp @ONLY CONTENT [[
#include <utility>
#include "isa/device.hpp"
#include "isa/hardware.hpp"
namespace warpemu::isa {
@constants@
constexpr DeviceProfile joined(const std::pair<DeviceProfile, Hardware>& parts) {
  DeviceProfile profile = parts.first;
  profile.hardware = &parts.second;
  return profile;
}
constexpr std::array profiles = {@profiles@};
std::span<const DeviceProfile> device_profiles() { return profiles; }
}
]])
target_sources(warpemu_isa PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/profiles.cpp)
