// The texts that the page's listings show.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <warpemu/device.hpp>

namespace warpemu::isa {
struct Module;
}

namespace warpemu::internal::profile {

/// Texts come back as UTF-8, and empty if they are not to be had. Any thread may use it.
class Texts {
 public:
  /// For as long as the module lives. Its PTX may be in no file, or the file may change.
  void keep(const std::shared_ptr<const isa::Module>& module, const std::vector<PtxText>& texts);

  /// `unit` is as in `isa::Function`.
  [[nodiscard]] std::string ptx(const std::shared_ptr<const isa::Module>& module, const std::string& unit) const;

  /// Reads what a `.file` of the module names.
  [[nodiscard]] static std::string source(const isa::Module& module, const std::string& file);

 private:
  mutable std::mutex mutex_;
  std::map<std::weak_ptr<const isa::Module>, std::multimap<std::string, std::string>, std::owner_less<>> modules_;
  std::size_t next_sweep_ = 0;
};

}  // namespace warpemu::internal::profile
