#include "runtime/cuda/driver.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <string_view>

#include <pthread.h>
#include <unistd.h>

#include "emulator/float_mode.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/cuda/guest/reports.hpp"

namespace warpemu::cuda {
namespace {

using namespace std::chrono_literals;

// Nothing here has a destructor and the driver is never deleted, since programs call from their static destructors.
constinit std::mutex the_lock;
constinit std::atomic<Driver*> the_driver = nullptr;
constinit std::atomic<bool> is_forked = false;
/// The process is ending, and its work has been stopped.
constinit std::atomic<bool> has_ended = false;
thread_local bool holds_lock = false;
thread_local bool is_in_host_function = false;

/// As in CUDA, the list ends at the first entry that names no device.
std::vector<int> visible_slots(int count) {
  std::vector<int> slots;
  const char* const variable = std::getenv("CUDA_VISIBLE_DEVICES");
  if (variable == nullptr) {
    slots.resize(count);
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
  }
  for (std::string_view rest = variable; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    int slot = -1;
    std::from_chars(rest.begin(), rest.end(), slot);
    if (slot < 0 || slot >= count || std::ranges::count(slots, slot) != 0) break;
    slots.push_back(slot);
    rest.remove_prefix(std::min(rest.find(','), rest.size() - 1) + 1);
  }
  if (slots.empty())
    refuse_loudly(Status::no_device, "CUDA_VISIBLE_DEVICES hides every device; unset it, or raise --device-count");
  return slots;
}

/// Runs after the program's own destructors. A GPU drops unfinished work without a word; here short work may still end,
/// so that the user sees its output or its fault.
[[gnu::destructor]] void finish() noexcept {
  constexpr auto grace = 250ms;
  // A signal handler may call `exit` in the middle of a call.
  if (the_driver == nullptr || is_forked || holds_lock) return;
  std::ignore = guarded([&] {
    emulator::Scheduler& scheduler = driver().machine().scheduler();
    if (!scheduler.wait_for_all_streams(grace)) {
      has_ended = true;
      scheduler.interrupt();
      scheduler.wait_for_all_streams(grace);
    }
    driver().output.flush();
    const std::scoped_lock lock(the_lock);
    const auto fault = scheduler.fault();
    if (fault && fault != driver().reported_fault && fault->kind != emulator::FaultKind::interrupted) {
      report(internal::render(*fault, "error"));
    }
  });
}

}  // namespace

void Driver::initialize() {
  // Before anything that locks: a child may have inherited a lock whose holder stayed behind.
  require(!is_forked, Status::not_initialized);
  if (the_driver != nullptr) return;
  const std::scoped_lock lock(the_lock);
  if (the_driver != nullptr) return;
  const emulator::DefaultFloatMode mode;
  the_driver = new Driver();
  pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  for (int ordinal = 0; Device & device : driver().devices) {
    device.primary = &new_context(ordinal++);
    device.primary->is_primary = true;
  }
}

Driver::Driver() {
  const Options options = Options::from_environment();
  for (const int slot : visible_slots(static_cast<int>(options.device_count))) devices.push_back({.slot = slot});
  core_ = std::make_unique<internal::Core>(options);
  if (internal::Sanitizer* sanitizer = core_->tools.sanitizer()) sanitizer->redirect(report);
  first_limits_ = std::make_unique<emulator::Limits>(machine().environment().settings().limits);
  machine().environment().redirect_output([this](std::string_view text) { output.add(text); });
  machine().scheduler().on_possible_hang([this](const emulator::Fault& hang) {
    output.flush();
    report(internal::render(hang, "warning"));
  });
}

emulator::Machine& Driver::machine() const { return core_->machine; }
emulator::GlobalMemory& Driver::memory() const { return core_->machine.memory(); }
const isa::DeviceProfile& Driver::profile() const { return core_->profile(); }

Device& Driver::device(int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(devices), Status::invalid_device);
  return devices[ordinal];
}

void Driver::restore_limits_if_unused() {
  if (std::ranges::none_of(contexts, &Context::is_active)) machine().scheduler().set_limits(*first_limits_);
}

Driver& driver() { return *the_driver.load(std::memory_order_acquire); }

Unlocked::Unlocked() {
  holds_lock = false;
  the_lock.unlock();
}

Unlocked::~Unlocked() {
  // What this thread waited for was stopped, not done. Were it told so, it would race to end the process as a failure.
  while (has_ended) pause();
  the_lock.lock();
  holds_lock = true;
}

InHostFunction::InHostFunction() { is_in_host_function = true; }

InHostFunction::~InHostFunction() { is_in_host_function = false; }

Status run_locked(void (*run)(const void* body), const void* body) noexcept {
  if (the_driver == nullptr || is_forked) return Status::not_initialized;
  if (holds_lock) return guarded([&] { run(body); });
  if (has_ended) return Status::deinitialized;
  if (is_in_host_function) return Status::not_permitted;
  const emulator::DefaultFloatMode mode;
  const std::scoped_lock lock(the_lock);
  holds_lock = true;
  const Status status = guarded([&] {
    run(body);
    wait_for_pace();
  });
  driver().milestone = nullptr;
  holds_lock = false;
  return status;
}

}  // namespace warpemu::cuda
