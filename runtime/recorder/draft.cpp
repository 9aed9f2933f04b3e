#include "runtime/recorder/draft.hpp"

#include <chrono>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <warpemu/options.hpp>

#include "runtime/api/output_file.hpp"
#include "runtime/cuda/api/devices.hpp"
#include "runtime/diff/recording/order.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

int create(const std::filesystem::path& path) { return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600); }

diff::Provenance provenance() {
  int device = 0;
  PASS_ON(cuCtxGetDevice, &device);
  const diff::Driver& driver = real_driver();
  return {driver.card(device), driver.version(), std::string(profile_of(device).name),
          !driver.is_ours() || Options::from_environment().fmad};
}

}  // namespace

void Draft::begin() noexcept {
  if (writer_ || has_failed_) return;
  try {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    const std::filesystem::path path = folder_ / fmt::format("{:020}-{}", now, ::getpid());
    const int descriptor = create(path);
    if (descriptor < 0) internal::cannot("write", path);
    const auto sink = [descriptor, path](std::span<const std::byte> bytes) {
      if (const int error = internal::write_all(descriptor, bytes)) internal::cannot("write", path, error);
    };
    writer_.emplace(sink, provenance(), diff::Writer::Effort::quick);
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

void Draft::add(Capture& capture) noexcept {
  try {
    if (writer_) capture.write_to(*writer_);
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

void Draft::fail(const char* cause) noexcept {
  warn(fmt::format("the recorder stops: {}; TMPDIR chooses the folder of its drafts", cause));
  ::close(create(folder_ / diff::RecordingOrder::failure));
  writer_.reset();
  has_failed_ = true;
}

}  // namespace warpemu::cuda::recorder
