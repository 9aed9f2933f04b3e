#include "runtime/api/input_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "runtime/api/messages.hpp"

namespace warpemu::internal {

std::string read_file(const std::filesystem::path& path, std::size_t limit_mib) {
  const auto fail = [&](const std::string& why) { refuse("cannot read '{}': {}", path.string(), why); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (text.size() > limit_mib << 20) fail(fmt::format("it is larger than {} MiB", limit_mib));
  }
  if (!file || std::ferror(file.get()) != 0) fail(std::generic_category().message(errno));
  return text;
}

}  // namespace warpemu::internal
