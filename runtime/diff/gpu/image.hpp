// A texture or a surface of the emulator, made again on a GPU.
#pragma once

#include <string>
#include <vector>

#include "emulator/memory/texture_object.hpp"
#include "runtime/cuda/api/arrays.hpp"
#include "runtime/diff/gpu/gpu.hpp"

namespace warpemu::diff {

/// The emulator's image is a view of plain memory, but a GPU's has an array of its own. So texels are copied in before
/// a launch, and out of a surface after it.
class GpuImage {
 public:
  /// `texels` is the GPU's memory that stands for `object.address`. The GPU must outlive the image.
  GpuImage(Gpu& gpu, const emulator::TextureObject& object, cuda::DeviceAddress texels);

  [[nodiscard]] cuda::ImageHandle handle() const { return handle_; }
  /// Makes a `.texref` or `.surfref` variable stand for it.
  void bind(cuda::ModuleHandle module, const std::string& variable) const;

  void before_launch(cuda::StreamHandle stream) const { copy(true, stream); }
  void after_launch(cuda::StreamHandle stream) const {
    if (is_surface_) copy(false, stream);
  }

 private:
  void create_arrays(Gpu& gpu);
  void copy(bool into_arrays, cuda::StreamHandle stream) const;

  const Driver& driver_;
  isa::texture::Image image_;
  bool is_surface_;
  cuda::DeviceAddress texels_;
  cuda::TextureDescription sampling_;
  cuda::Resource resource_{};
  /// One for each level, and none for linear memory.
  std::vector<cuda::ArrayHandle> arrays_;
  cuda::ImageHandle handle_ = 0;
};

}  // namespace warpemu::diff
