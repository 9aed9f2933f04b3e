#include "runtime/api/sanitizer/journal.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "runtime/api/messages.hpp"
#include "runtime/api/output_file.hpp"
#include "runtime/api/ranks.hpp"
#include "runtime/api/sanitizer/record.hpp"

namespace warpemu::internal {
namespace {

constexpr int json_version = 1;

/// The file is opened each time, since a program may close any descriptor.
void append(const std::string& name, const std::string& line) {
  const int file = ::open(name.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const int error = file < 0 ? errno : write_all(file, std::as_bytes(std::span(line)));
  if (file >= 0) ::close(file);
  if (error != 0) {
    // Even a full disk allows this, and the file's absence tells `exec` that its list is incomplete.
    ::unlink(name.c_str());
    std::fprintf(stderr, "warpemu: warning: cannot tell 'warpemu exec' of a finding: %s\n", std::strerror(error));
  }
}

std::filesystem::path checked_file(const std::string& name) {
  if (name.empty()) return {};
  const std::filesystem::path path = file_of_this_rank(name);
  OutputFile::check(path);
  return std::filesystem::absolute(path);
}

void save(const std::filesystem::path& path, std::string_view text) {
  if (!path.empty()) write_file(path, text);
}

}  // namespace

std::string Journal::inherited() {
  const char* const name = std::getenv(variable);
  return name != nullptr ? name : "";
}

Journal::Journal(const Options& options, std::string parent)
    : parent_(std::move(parent)),
      json_(checked_file(options.sanitize_json)),
      sarif_(checked_file(options.sanitize_sarif)),
      id_(fmt::format("{:020}-{}", std::chrono::steady_clock::now().time_since_epoch().count(), ::getpid())) {}

void Journal::enter(std::size_t index, const Record& record) {
  take(fmt::format("{}-{:010}\t{}\t{}", id_, index, to_json(record), to_sarif(record)));
}

void Journal::take(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  entries_[line.substr(0, line.find('\t'))] = line;
  if (!parent_.empty()) append(parent_, line + '\n');
}

void Journal::adopt(const std::filesystem::path& file) {
  std::ifstream lines(file);
  if (!lines) refuse("findings were lost, so no file of them is written; TMPDIR chooses where they are gathered");
  // A line without its end was cut short.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (std::ranges::count(line, '\t') == 2) take(line);
  }
}

std::string Journal::join(std::size_t field) const {
  std::string list;
  for (const auto& [id, line] : entries_) {
    const std::size_t middle = line.rfind('\t');
    list += list.empty() ? "\n" : ",\n";
    list += field == 0 ? line.substr(id.size() + 1, middle - id.size() - 1) : line.substr(middle + 1);
  }
  return list;
}

void Journal::finish() {
  const std::scoped_lock lock(mutex_);
  save(json_, fmt::format("{{\"version\":{},\"findings\":[{}\n]}}\n", json_version, join(0)));
  save(sarif_, fmt::format(R"({{"version":"2.1.0","runs":[{{"tool":{{"driver":{{"name":"warpemu"}}}},"results":[{})"
                           "\n]}}]}}\n",
                           join(1)));
}

}  // namespace warpemu::internal
