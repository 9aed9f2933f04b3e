#include "emulator/jit/cache.hpp"

#include <cstdlib>
#include <fstream>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

namespace warpemu::emulator::jit {
namespace {

namespace fs = std::filesystem;

struct Folder {
  Folder() {
    std::string name = fs::temp_directory_path() / "warpemu-cache-XXXXXX";
    root = mkdtemp(name.data());
    path = root / "warpemu" / "jit";
  }
  ~Folder() { fs::remove_all(root); }

  [[nodiscard]] fs::path only_entry() const { return fs::directory_iterator(path)->path(); }

  fs::path root;
  fs::path path;
};

TEST_CASE_FIXTURE(Folder, "the cache gives back what was stored under a key, to its owner alone") {
  const Cache cache(path, 1 << 20);
  CHECK_FALSE(cache.find("key"));
  cache.store("key", "code");
  CHECK(cache.find("key") == "code");
  CHECK_FALSE(cache.find("other"));
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  CHECK(fs::status(only_entry()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
  CHECK_FALSE(cache.find("key"));
}

TEST_CASE_FIXTURE(Folder, "a torn or altered entry is not found, and is replaced") {
  const Cache cache(path, 1 << 20);
  cache.store("key", "some code");
  fs::resize_file(only_entry(), fs::file_size(only_entry()) - 1);
  CHECK_FALSE(cache.find("key"));
  std::ofstream(only_entry(), std::ios::app) << 'x';
  CHECK_FALSE(cache.find("key"));
  cache.store("key", "some code");
  CHECK(cache.find("key") == "some code");
}

TEST_CASE_FIXTURE(Folder, "writers at once keep within the limit, and no reader sees a mixture") {
  constexpr std::uint64_t limit = 64 << 10;
  const Cache cache(path, limit);
  const auto value_of = [](int key) { return std::string(2000, static_cast<char>('a' + key % 26)); };
  std::vector<std::jthread> users;
  for (int user = 0; user < 4; ++user) {
    users.emplace_back([&] {
      for (int key = 0; key < 100; ++key) {
        cache.store(std::to_string(key), value_of(key));
        CHECK(cache.find(std::to_string(key)).value_or(value_of(key)) == value_of(key));
      }
    });
  }
  users.clear();
  cache.store("last", std::string(limit / 8, 'z'));
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) total += entry.file_size();
  CHECK(total <= limit);
  CHECK(total > limit / 2);
}

TEST_CASE("a folder that cannot be made only means that nothing is found") {
  const Cache cache("/dev/null/jit", 1 << 20);
  cache.store("key", "code");
  CHECK_FALSE(cache.find("key"));
}

}  // namespace
}  // namespace warpemu::emulator::jit
