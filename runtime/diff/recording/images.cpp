#include "runtime/diff/recording/images.hpp"

#include <cstring>

#include "runtime/cuda/memory/descriptions.hpp"
#include "runtime/cuda/status.hpp"

namespace warpemu::diff {

static_assert(sizeof(ImageObject::Sampling) == offsetof(cuda::TextureDescription, reserved));

isa::texture::Image packed_layout(const ArrayShape& array) {
  const isa::texture::Image padded = cuda::lay_out_array(array.description, array.levels).image;
  isa::texture::Image image = lay_out(padded.format, padded.geometry, padded.levels[0].size, padded.level_count, 1);
  image.is_mipmapped = padded.is_mipmapped;
  return image;
}

ImageObject::Sampling sampling_of(const cuda::TextureDescription& description) {
  ImageObject::Sampling sampling{};
  std::memcpy(sampling.data(), &description, sizeof sampling);
  return sampling;
}

emulator::TextureObject object_of(const ImageObject& image) {
  cuda::Storage storage = image.array ? cuda::Storage{image.array->description, packed_layout(*image.array)}
                                      : cuda::plain_memory(image.memory, image.is_pitched);
  if (image.array && image.array->level) {
    cuda::require(*image.array->level < storage.image.level_count);
    storage = cuda::one_level(storage, *image.array->level);
  }
  if (!image.sampling) return {{storage.image, {}}, image.memory.address, true};
  cuda::TextureDescription description{};
  std::memcpy(&description, image.sampling->data(), sizeof *image.sampling);
  return {{image.view ? cuda::seen_through(*image.view, storage) : storage.image, cuda::sampler_of(description)},
          image.memory.address};
}

}  // namespace warpemu::diff
