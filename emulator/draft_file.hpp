// A new file that gets its name only once it is whole.
#pragma once

#include <filesystem>
#include <string>

#include <sys/types.h>

namespace warpemu::emulator {

/// It has no name until `publish`, so that no signal or crash leaves it behind.
class DraftFile {
 public:
  /// `target` is no symbolic link, and its folder exists.
  DraftFile(std::filesystem::path target, mode_t mode);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  /// For writing. It is negative, and `errno` says why, if the file could not be made.
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Takes the place of any old file. Linux does that only by renaming, so the draft then has a hidden name for a
  /// moment. On failure, `errno` says why.
  [[nodiscard]] bool publish();

 private:
  /// Calls `create` with hidden names beside the target until one is free.
  template <class Create>
  bool take_name(const Create& create);
  [[nodiscard]] int create_named(mode_t mode);
  [[nodiscard]] bool copy_to_named();

  std::filesystem::path target_;
  std::string name_;
  int descriptor_ = -1;
};

}  // namespace warpemu::emulator
