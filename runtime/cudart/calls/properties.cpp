// cudaDeviceProp: a short head, and then the device's attributes in a fixed order.
#include <algorithm>
#include <cstring>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cudart/calls/devices.hpp"
#include "runtime/cudart/version.hpp"

namespace warpemu::cudart {
namespace {

struct Head {
  std::array<char, 256> name;
  Uuid uuid;
  std::array<std::byte, 12> windows_identity;
  std::size_t memory_bytes;
};

/// A field is an `int` of both versions, unless it is marked as a `size_t` or as one version's.
enum Mark { unmarked, size, only_12, only_13 };

struct Field {
  int attribute;
  Mark mark = unmarked;
};

// clang-format off
constexpr Field fields[] = {
    {8, size},  // sharedMemPerBlock
    {12},  // regsPerBlock
    {10},  // warpSize
    {11, size},  // memPitch
    {1},  // maxThreadsPerBlock
    {2}, {3}, {4},  // maxThreadsDim
    {5}, {6}, {7},  // maxGridSize
    {13, only_12},  // clockRate
    {9, size},  // totalConstMem
    {75}, {76},  // major, minor
    {14, size},  // textureAlignment
    {51, size},  // texturePitchAlignment
    {15, only_12},  // deviceOverlap
    {16},  // multiProcessorCount
    {17, only_12},  // kernelExecTimeoutEnabled
    {18},  // integrated
    {19},  // canMapHostMemory
    {20, only_12},  // computeMode
    {21},  // maxTexture1D
    {77},  // maxTexture1DMipmap
    {69, only_12},  // maxTexture1DLinear
    {22}, {23},  // maxTexture2D
    {73}, {74},  // maxTexture2DMipmap
    {70}, {71}, {72},  // maxTexture2DLinear
    {45}, {46},  // maxTexture2DGather
    {24}, {25}, {26},  // maxTexture3D
    {47}, {48}, {49},  // maxTexture3DAlt
    {52},  // maxTextureCubemap
    {42}, {43},  // maxTexture1DLayered
    {27}, {28}, {29},  // maxTexture2DLayered
    {53}, {54},  // maxTextureCubemapLayered
    {55},  // maxSurface1D
    {56}, {57},  // maxSurface2D
    {58}, {59}, {60},  // maxSurface3D
    {61}, {62},  // maxSurface1DLayered
    {63}, {64}, {65},  // maxSurface2DLayered
    {66},  // maxSurfaceCubemap
    {67}, {68},  // maxSurfaceCubemapLayered
    {30, size},  // surfaceAlignment
    {31},  // concurrentKernels
    {32},  // ECCEnabled
    {33}, {34}, {50},  // pciBusID, pciDeviceID, pciDomainID
    {35},  // tccDriver
    {40},  // asyncEngineCount
    {41},  // unifiedAddressing
    {36, only_12},  // memoryClockRate
    {37},  // memoryBusWidth
    {38},  // l2CacheSize
    {108},  // persistingL2CacheMaxSize
    {39},  // maxThreadsPerMultiProcessor
    {78},  // streamPrioritiesSupported
    {79}, {80},  // globalL1CacheSupported, localL1CacheSupported
    {81, size},  // sharedMemPerMultiprocessor
    {82},  // regsPerMultiprocessor
    {83},  // managedMemory
    {84}, {85},  // isMultiGpuBoard, multiGpuBoardGroupID
    {86},  // hostNativeAtomicSupported
    {87, only_12},  // singleToDoublePrecisionPerfRatio
    {88},  // pageableMemoryAccess
    {89},  // concurrentManagedAccess
    {90},  // computePreemptionSupported
    {91},  // canUseHostPointerForRegisteredMem
    {95},  // cooperativeLaunch
    {96, only_12},  // cooperativeMultiDeviceLaunch
    {97, size},  // sharedMemPerBlockOptin
    {100},  // pageableMemoryAccessUsesHostPageTables
    {101},  // directManagedMemAccessFromHost
    {106},  // maxBlocksPerMultiProcessor
    {109},  // accessPolicyMaxWindowSize
    {111, size},  // reservedSharedMemPerBlock
    {99},  // hostRegisterSupported
    {112},  // sparseCudaArraySupported
    {113},  // hostRegisterReadOnlySupported
    {114},  // timelineSemaphoreInteropSupported
    {115},  // memoryPoolsSupported
    {116}, {117}, {118},  // gpuDirectRDMASupported, its flush options and its ordering
    {119},  // memoryPoolSupportedHandleTypes
    {121},  // deferredMappingCudaArraySupported
    {125},  // ipcEventSupported
    {120},  // clusterLaunch
    {129},  // unifiedFunctionPointers
    {130, only_13}, {131, only_13},  // deviceNumaConfig, deviceNumaId
    {133, only_13},  // mpsEnabled
    {134, only_13},  // hostNumaId
    {139, only_13}, {140, only_13},  // gpuPciDeviceID, gpuPciSubsystemID
    {143, only_13},  // hostNumaMultinodeIpcSupported
};
// clang-format on

constexpr std::size_t bytes_in_11 = 728;
constexpr std::size_t bytes_in_12 = 1032;
constexpr std::size_t bytes_in_13 = 1008;

class Properties {
 public:
  explicit Properties(int device) {
    Head head{};
    check(cuDeviceGetName(head.name.data(), head.name.size(), device));
    check(cuDeviceGetUuid_v2(&head.uuid, device));
    check(cuDeviceTotalMem_v2(&head.memory_bytes, device));
    append(head);
    for (const auto [attribute, mark] : fields) {
      if (mark == (major_version() == 12 ? only_13 : only_12)) continue;
      const int value = device_attribute(attribute, device);
      mark == size ? append<std::size_t>(value) : append(value);
    }
  }

  Status copy_to(std::byte* to, std::size_t bytes) const {
    std::copy_n(bytes_.begin(), bytes, &given(to));
    return Status::success;
  }

 private:
  template <class T>
  void append(const T& value) {
    end_ = (end_ + alignof(T) - 1) / alignof(T) * alignof(T);
    std::memcpy(&bytes_[end_], &value, sizeof value);
    end_ += sizeof value;
  }

  std::array<std::byte, std::max(bytes_in_12, bytes_in_13)> bytes_{};
  std::size_t end_ = 0;
};

}  // namespace

int device_attribute(int attribute, int device) {
  int value = 0;
  check(cuDeviceGetAttribute(&value, attribute, device));
  return value;
}

Status get_properties(std::byte* properties, int device) {
  return Properties(device).copy_to(properties, major_version() == 12 ? bytes_in_12 : bytes_in_13);
}

Status get_early_properties(std::byte* properties, int device) {
  return Properties(device).copy_to(properties, bytes_in_11);
}

}  // namespace warpemu::cudart
