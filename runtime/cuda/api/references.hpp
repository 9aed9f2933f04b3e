// Texture and surface references: the `.texref` and `.surfref` variables that came before objects.
#pragma once

#include "runtime/cuda/api/arrays.hpp"

namespace warpemu::cuda {

/// A `CUtexref` or a `CUsurfref`.
enum class ReferenceHandle : std::uintptr_t { none = 0 };

#pragma GCC visibility push(default)
extern "C" {

Status cuModuleGetTexRef(ReferenceHandle* texture, ModuleHandle module, const char* name) noexcept;
Status cuTexRefSetArray(ReferenceHandle texture, ArrayHandle array, unsigned flags) noexcept;
Status cuTexRefSetMipmappedArray(ReferenceHandle texture, MipmapHandle mipmap, unsigned flags) noexcept;
Status cuTexRefSetAddress_v2(std::size_t* offset, ReferenceHandle texture, DeviceAddress address,
                             std::size_t bytes) noexcept;
Status cuTexRefSetAddress2D_v3(ReferenceHandle texture, const FlatArrayDescription* description, DeviceAddress address,
                               std::size_t pitch) noexcept;
Status cuTexRefSetFormat(ReferenceHandle texture, ArrayFormat format, int channels) noexcept;
Status cuTexRefSetAddressMode(ReferenceHandle texture, int axis, AddressMode mode) noexcept;
Status cuTexRefSetFilterMode(ReferenceHandle texture, FilterMode filter) noexcept;
Status cuTexRefSetMipmapFilterMode(ReferenceHandle texture, FilterMode filter) noexcept;
Status cuTexRefSetMipmapLevelBias(ReferenceHandle texture, float bias) noexcept;
Status cuTexRefSetMipmapLevelClamp(ReferenceHandle texture, float least, float most) noexcept;
Status cuTexRefSetMaxAnisotropy(ReferenceHandle texture, unsigned most) noexcept;
Status cuTexRefSetBorderColor(ReferenceHandle texture, const float* colour) noexcept;
Status cuTexRefSetFlags(ReferenceHandle texture, unsigned flags) noexcept;
Status cuTexRefGetArray(ArrayHandle* array, ReferenceHandle texture) noexcept;
Status cuTexRefGetFormat(ArrayFormat* format, int* channels, ReferenceHandle texture) noexcept;
Status cuTexRefGetAddressMode(AddressMode* mode, ReferenceHandle texture, int axis) noexcept;
Status cuTexRefGetFilterMode(FilterMode* filter, ReferenceHandle texture) noexcept;
Status cuTexRefGetFlags(unsigned* flags, ReferenceHandle texture) noexcept;
Status cuParamSetTexRef(FunctionHandle function, int unit, ReferenceHandle texture) noexcept;

Status cuModuleGetSurfRef(ReferenceHandle* surface, ModuleHandle module, const char* name) noexcept;
Status cuSurfRefSetArray(ReferenceHandle surface, ArrayHandle array, unsigned flags) noexcept;
Status cuSurfRefGetArray(ArrayHandle* array, ReferenceHandle surface) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
