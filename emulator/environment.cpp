#include "emulator/environment.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

namespace warpemu::emulator {
namespace {

constinit thread_local const Notes* running_transfer = nullptr;

constexpr std::uint64_t seeded_nanoseconds_per_reading = 100;

template <class Duration>
std::uint64_t in_nanoseconds(Duration duration) {
  return static_cast<std::uint64_t>(std::chrono::duration_cast<std::chrono::nanoseconds>(duration).count());
}

}  // namespace

Environment::Environment(const Settings& settings, Observer* observer)
    : settings_(settings),
      observer_(observer),
      warp_observer_(observer != nullptr && observer->watches_warps() ? observer : nullptr),
      memory_(settings.device->memory_bytes * settings.device_count, settings.granule_bounds, observer),
      heap_(memory_, settings_.limits) {
  if (!settings.schedule_seed) epoch_ = in_nanoseconds(std::chrono::system_clock::now().time_since_epoch());
}

std::uint64_t Environment::address_of_text(std::string_view text) {
  const std::scoped_lock lock(texts_mutex_);
  std::uint64_t& address = texts_[text];
  if (address == 0) {
    const Allocation& copy = memory_.allocate(text.size() + 1, Allocation::Kind::constants, "CUDA's text");
    std::memcpy(copy.host, text.data(), text.size());
    address = copy.address;
  }
  return address;
}

void Environment::announce_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) const {
  if (observer_ != nullptr && bytes != 0) observer_->on_copy({memory_, to, from, bytes, running_transfer});
}

void Environment::set_running_transfer(const Notes* task) { running_transfer = task; }

void Environment::redirect_output(Sink sink) {
  const std::scoped_lock lock(output_mutex_);
  sink_ = std::move(sink);
}

void Environment::print(std::string_view text) {
  const std::scoped_lock lock(output_mutex_);
  if (sink_) return sink_(text);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

std::uint64_t Environment::now() {
  if (settings_.schedule_seed) return latest_time_ += seeded_nanoseconds_per_reading;
  const std::uint64_t elapsed = in_nanoseconds(std::chrono::steady_clock::now() - start_);
  std::uint64_t latest = latest_time_.load();
  while (!latest_time_.compare_exchange_weak(latest, std::max(elapsed, latest + 1))) {
  }
  return std::max(elapsed, latest + 1);
}

}  // namespace warpemu::emulator
