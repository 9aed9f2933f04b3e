#include "runtime/cli/system/folders.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/api/descriptor.hpp"
#include "runtime/cli/error.hpp"

namespace warpemu::cli {

namespace fs = std::filesystem;
using internal::cannot;

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) cannot("make", path, error.value());
}

ScratchFolder::ScratchFolder() {
  const char* const given = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(given != nullptr && *given != '\0' ? given : "/tmp");
  std::string name = parent / "warpemu-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    refuse("cannot make a folder in {}: {}; set TMPDIR to another", quote(parent.string()), std::strerror(errno));
  }
  path_ = name;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = parent / ".warpemu-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) cannot("write to", parent);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  // The children of a compiler that a signal has ended may still add and remove files.
  constexpr int most_attempts = 10;
  std::error_code error;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    fs::remove_all(path_, error);
    if (!error) return;
  }
}

void ScratchFolder::leave() {
  path_.clear();
  hold_.reset();
}

OutputFolder::NewFolders::~NewFolders() {
  for (const fs::path& path : paths) ::rmdir(path.c_str());
}

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  for (fs::path folder = path_; folder.has_relative_path() && !fs::exists(folder, error);) {
    made_.paths.push_back(folder);
    folder = folder.parent_path();
  }
  make_folder(path_);
  drafts_.emplace(path_);
}

void OutputFolder::add(const std::string& name, std::span<const std::byte> bytes) {
  internal::SignalHold::check();
  const int file = ::open((drafts_->path() / name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (file < 0) cannot("write", path_ / name);
  int error = internal::write_all(file, bytes);
  if (::close(file) != 0 && error == 0) error = errno;
  if (error != 0) cannot("write", path_ / name, error);
  names_.push_back(name);
}

void OutputFolder::commit() {
  internal::SignalHold::check();
  for (const std::string& name : names_) {
    if (std::rename((drafts_->path() / name).c_str(), (path_ / name).c_str()) != 0) cannot("write", path_ / name);
  }
}

}  // namespace warpemu::cli
