// Gathers findings for the JSON and SARIF files, from one process or from all that `warpemu exec` runs.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include <warpemu/options.hpp>

namespace warpemu::internal {

struct Record;

class Journal {
 public:
  /// Names the file through which `exec` hears from its programs. It is private to one build of warpemu.
  static constexpr const char* variable = "WARPEMU_JOURNAL";
  /// Empty outside `exec`.
  [[nodiscard]] static std::string inherited();

  /// With a `parent`, entries are also added to that file at once.
  /// Throws `InputError` for a file that cannot be written.
  Journal(const Options& options, std::string parent);

  /// A later entry with the same index replaces this one. Any thread may call it.
  void enter(std::size_t index, const Record& record);
  /// Takes the entries that others have added to a file. Throws `InputError` if one of them failed to.
  void adopt(const std::filesystem::path& file);
  [[nodiscard]] bool is_empty() const { return entries_.empty(); }
  /// Throws `InputError` if a file was lost.
  void finish();

 private:
  /// It has an id, the JSON and the SARIF, with tabs between.
  void take(const std::string& line);
  [[nodiscard]] std::string join(std::size_t field) const;

  std::string parent_;
  std::filesystem::path json_;
  std::filesystem::path sarif_;
  std::string id_;
  std::mutex mutex_;
  std::map<std::string, std::string> entries_;
};

}  // namespace warpemu::internal
