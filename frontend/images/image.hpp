// Device code in the forms that programs hand to a driver, and the PTX in it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/images/image_error.hpp"
#include "isa/device.hpp"

namespace warpemu::frontend {

struct PtxUnit {
  std::string name;
  std::string text;
};

/// PTX, a cubin, a fat binary, or the wrapper that a compiler registers. Copies share their bytes.
/// Any function but `of` may throw `ImageError`.
class Image {
 public:
  /// Reads only headers. The memory must outlive the image.
  [[nodiscard]] static Image view(const void* address);
  [[nodiscard]] static Image copy(const void* address);
  /// A file, which may also be a host's object or an archive of them.
  [[nodiscard]] static Image of(std::string bytes);

  /// The units to link: of each the best PTX for `device`. NVIDIA's device runtime is replaced by
  /// warpemu's own. A unit is called after its source where the image tells that, and otherwise after `name`.
  [[nodiscard]] std::vector<PtxUnit> ptx(const isa::DeviceProfile& device, std::string_view name) const;

 private:
  std::vector<std::string_view> parts_;
  std::shared_ptr<const std::vector<std::string>> owned_;

  Image() = default;
  explicit Image(std::vector<std::string> parts);
};

}  // namespace warpemu::frontend
