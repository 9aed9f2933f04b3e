#include "runtime/playground/worker/confinement.hpp"

#include <cstdint>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace warpemu::playground {
namespace {

constexpr std::uint64_t reading =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
/// Older headers lack it.
constexpr std::uint64_t truncating = std::uint64_t{1} << 14;
/// The rights that apply to what is no folder.
constexpr std::uint64_t of_files =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | truncating;

long landlock_version() { return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION); }

/// Version 1 has 13 rights, 2 adds renaming between folders, and 3 truncating.
std::uint64_t all_rights(long version) { return (std::uint64_t{1} << (version >= 3 ? 15 : 12 + version)) - 1; }

void allow(int rules, const std::filesystem::path& path, std::uint64_t rights) {
  std::error_code error;
  const landlock_path_beneath_attr rule{.allowed_access = is_directory(path, error) ? rights : rights & of_files,
                                        .parent_fd = ::open(path.c_str(), O_PATH | O_CLOEXEC)};
  if (rule.parent_fd < 0) return;
  ::syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  ::close(rule.parent_fd);
}

}  // namespace

bool can_confine() { return landlock_version() >= 1; }

bool confine(const Reach& reach) {
  if (!can_confine()) return false;
  const landlock_ruleset_attr denied{.handled_access_fs = all_rights(landlock_version())};
  const auto rules = static_cast<int>(::syscall(SYS_landlock_create_ruleset, &denied, sizeof denied, 0));
  if (rules < 0) return false;
  for (const auto& path : reach.readable) allow(rules, path, reading);
  for (const auto& path : reach.writable) allow(rules, path, denied.handled_access_fs & ~LANDLOCK_ACCESS_FS_EXECUTE);
  const bool is_done =
      ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::syscall(SYS_landlock_restrict_self, rules, 0) == 0;
  ::close(rules);
  return is_done;
}

}  // namespace warpemu::playground
