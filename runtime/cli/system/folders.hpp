// Folders that leave nothing behind, neither after a failure nor after a signal.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/api/signal_hold.hpp"

namespace warpemu::cli {

/// With those above it, where they are missing.
void make_folder(const std::filesystem::path& path);

/// A new, private folder that is removed with all that it holds. Until then, it holds off signals.
class ScratchFolder {
 public:
  /// In `TMPDIR`.
  ScratchFolder();
  /// A hidden one.
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For a forked child, whose parent will remove it.
  void leave();

 private:
  std::optional<internal::SignalHold> hold_{std::in_place};
  std::filesystem::path path_;
};

/// Files that belong together. They appear in the folder, in the place of any with their names, only in `commit`.
class OutputFolder {
 public:
  /// Makes the folder where it is missing.
  explicit OutputFolder(std::filesystem::path path);

  void add(const std::string& name, std::span<const std::byte> bytes);
  void add(const std::string& name, std::string_view text) { add(name, std::as_bytes(std::span(text))); }
  void commit();

 private:
  /// Removes the folders that were made for the files, if they stay empty.
  struct NewFolders {
    ~NewFolders();
    /// The innermost first.
    std::vector<std::filesystem::path> paths;
  };

  internal::SignalHold hold_;
  std::filesystem::path path_;
  NewFolders made_;
  std::optional<ScratchFolder> drafts_;
  std::vector<std::string> names_;
};

}  // namespace warpemu::cli
