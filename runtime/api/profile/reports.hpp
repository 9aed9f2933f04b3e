// The profiler as options ask for it, and where its reports go.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <warpemu/device.hpp>
#include <warpemu/options.hpp>

#include "runtime/api/profile/texts.hpp"

namespace warpemu::emulator {
class ObserverGroup;
class Profiler;
class WorkLog;
}  // namespace warpemu::emulator

namespace warpemu::internal {

namespace profile {
struct Profile;
}

class ProfileReports {
 public:
  [[nodiscard]] static bool are_asked_for(const Options& options);
  /// Throws `InputError` for a file that cannot be written.
  static void check_files(const Options& options);

  /// Throws likewise.
  explicit ProfileReports(const Options& options);
  ~ProfileReports();

  void join(emulator::ObserverGroup& group) const;

  /// Tells it what a module was made of. Any thread may call it.
  void note_module(const std::shared_ptr<const isa::Module>& module, const std::vector<PtxText>& texts);

  /// What has run so far. It refers to this object.
  [[nodiscard]] profile::Profile analyse() const;

  /// Prints the table on standard error, and writes the files. Throws `InputError` if one was lost, after trying all.
  void finish() const;

 private:
  /// Its files are this process's own, and absolute, since the program may move to another folder.
  Options options_;
  std::map<std::string, std::filesystem::file_time_type> changes_at_start_;
  std::unique_ptr<emulator::WorkLog> work_log_;
  std::unique_ptr<emulator::Profiler> profiler_;
  profile::Texts texts_;
};

}  // namespace warpemu::internal
