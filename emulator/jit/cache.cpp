#include "emulator/jit/cache.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/draft_file.hpp"
#include "emulator/jit/compiler.hpp"

namespace warpemu::emulator::jit {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t user_cache_bytes = std::uint64_t{256} << 20;
constexpr std::size_t checksum_digits = 16;

std::string checksum_of(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>()(bytes)); }

struct UserCache {
  Cache cache;
  /// Goes in front of every key, so that another compiler's code is not taken.
  std::string compiler;
};

/// Null when the user has no home.
const UserCache* user_cache() {
  static const UserCache* const found = []() -> const UserCache* {
    const auto absolute = [](const char* variable) {
      const char* value = secure_getenv(variable);
      return value != nullptr && *value == '/' ? std::optional<fs::path>(value) : std::nullopt;
    };
    const std::optional<fs::path> caches = absolute("XDG_CACHE_HOME");
    const std::optional<fs::path> home = absolute("HOME");
    struct stat status{};
    if ((!caches && !home) || !compiler_path() || stat(compiler_path()->c_str(), &status) != 0) return nullptr;
    return new UserCache{{(caches ? *caches : *home / ".cache") / "warpemu" / "jit", user_cache_bytes},
                         fmt::format("{} {}\n", status.st_size, status.st_mtime)};
  }();
  return found;
}

}  // namespace

Cache::Cache(fs::path folder, std::uint64_t most_bytes) : folder_(std::move(folder)), most_bytes_(most_bytes) {}

bool Cache::is_private() const {
  struct stat status{};
  return lstat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path Cache::path_of(std::string_view key) const { return folder_ / checksum_of(key); }

std::optional<std::string> Cache::find(std::string_view key) const {
  const fs::path path = path_of(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size <= key.size() + checksum_digits || size > most_bytes_ || !is_private()) return std::nullopt;
  std::string entry(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(entry.data(), static_cast<std::streamsize>(size)))
    return std::nullopt;
  const std::string_view contents = std::string_view(entry).substr(checksum_digits);
  if (!contents.starts_with(key) || !entry.starts_with(checksum_of(contents))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return std::string(contents.substr(key.size()));
}

void Cache::store(std::string_view key, std::string_view value) const {
  std::error_code error;
  fs::create_directories(folder_.parent_path(), error);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!is_private()) return;
  const std::string contents = std::string(key).append(value);
  const std::string entry = checksum_of(contents) + contents;
  DraftFile draft(path_of(key), S_IRUSR | S_IWUSR);
  const bool is_written = write(draft.descriptor(), entry.data(), entry.size()) == static_cast<ssize_t>(entry.size());
  if (!is_written || !draft.publish()) return;

  // Listing the folder is slow, so it happens at a process's first entry, and then each time it has added a fair part.
  static std::atomic<std::uint64_t> untrimmed = ~std::uint64_t{0} / 2;
  if ((untrimmed += entry.size()) < most_bytes_ / 16) return;
  untrimmed = 0;
  trim();
}

void Cache::trim() const {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code vanished;
    const std::uint64_t size = entry->file_size(vanished);
    if (!vanished) entries.emplace_back(entry->last_write_time(vanished), size, entry->path());
  }
  std::ranges::sort(entries, std::greater{});
  std::uint64_t kept = 0;
  for (const auto& [time, size, path] : entries) {
    if ((kept += size) > most_bytes_ - most_bytes_ / 16) fs::remove(path, error);
  }
}

std::optional<std::string> find_in_cache(const std::string& text) {
  const UserCache* user = user_cache();
  return user != nullptr ? user->cache.find(user->compiler + text) : std::nullopt;
}

void store_in_cache(const std::string& text, std::string_view image) {
  if (const UserCache* user = user_cache()) user->cache.store(user->compiler + text, image);
}

}  // namespace warpemu::emulator::jit
