#include "runtime/api/tools.hpp"

#include <atomic>
#include <cstdio>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <unistd.h>
#include <warpemu/error.hpp>

#include "emulator/model/bit_flips.hpp"
#include "emulator/observers/group.hpp"
#include "emulator/observers/launch_tree.hpp"
#include "emulator/observers/poison.hpp"
#include "emulator/observers/timeline.hpp"
#include "runtime/api/output_claims.hpp"
#include "runtime/api/output_file.hpp"
#include "runtime/api/profile/reports.hpp"
#include "runtime/api/ranks.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"

namespace warpemu::internal {

using emulator::WorkEvent;

/// It has its own lock, since workers may still be running when the process exits.
class Tools::Set : public emulator::Observer {
 public:
  Set(const Options& options, Observer* guest) {
    if (sanitizer_ = Sanitizer::make(options); sanitizer_) sanitizer_->join(group_);
    if (options.poison) group_.add(poison_.emplace(options.schedule_seed.value_or(0)));
    if (options.flips != 0) {
      group_.add(
          flips_.emplace(emulator::BitFlips::Plan{options.flips, options.flip_bits, options.flip_seed, options.ecc}));
    }
    if (options.tree || !options.trace.empty()) group_.add(*this);
    if (ProfileReports::are_asked_for(options)) profile_.emplace(options).join(group_);
    if (guest != nullptr) group_.add(*guest);
    if (options.tree) observers_.push_back(&tree_.emplace());
    if (options.trace.empty()) return;
    trace_file_.emplace(file_of_this_rank(options.trace));
    observers_.push_back(&timeline_.emplace([this](std::string_view text) { trace_file_->write(text); }));
  }

  [[nodiscard]] Observer* observer() {
    return sanitizer_ || poison_ || flips_ || group_.watches_warps() ? static_cast<Observer*>(&group_) : this;
  }
  [[nodiscard]] Sanitizer* sanitizer() const { return sanitizer_.get(); }
  [[nodiscard]] const emulator::Poison* poison() const { return poison_ ? &*poison_ : nullptr; }
  [[nodiscard]] ProfileReports* profile() { return profile_ ? &*profile_ : nullptr; }

  [[nodiscard]] bool watches_warps() const override { return false; }
  void on_work_submit(const WorkEvent& work) override { pass_on(&Observer::on_work_submit, work); }
  void on_work_start(const WorkEvent& work) override { pass_on(&Observer::on_work_start, work); }
  void on_work_end(const WorkEvent& work) override { pass_on(&Observer::on_work_end, work); }

  /// Says whether it was still watching.
  bool stop() {
    const std::scoped_lock lock(mutex_);
    return !std::exchange(is_stopped_, true);
  }

  void finish(const std::function<void(std::string_view)>& print) {
    if (!stop()) return;
    if (tree_) print(tree_->text());
    if (flips_) std::fputs(flips_->summary().c_str(), stderr);
    const bool has_lost_events = failure_ != nullptr;
    if (profile_) attempt([&] { profile_->finish(); });
    if (sanitizer_) attempt([&] { sanitizer_->finish(); });
    if (timeline_ && !has_lost_events) {
      timeline_->finish();
      trace_file_->commit();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  void finish_unasked() noexcept {
    try {
      finish([](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); });
    } catch (const std::exception& error) {
      std::fprintf(stderr, "warpemu: error: %s\n", error.what());
    }
  }

 private:
  /// One tool's lost file keeps no other from being written.
  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const InputError&) {
      failure_ = std::current_exception();
    }
  }

  /// A tool that fails, as on a full disk, drops out. The kernels and the other tools go on.
  void pass_on(void (Observer::*event)(const WorkEvent&), const WorkEvent& work) {
    const std::scoped_lock lock(mutex_);
    if (is_stopped_) return;
    for (Observer*& observer : observers_) {
      try {
        if (observer != nullptr) (observer->*event)(work);
      } catch (const std::exception&) {
        failure_ = std::current_exception();
        observer = nullptr;
      }
    }
  }

  std::mutex mutex_;
  bool is_stopped_ = false;
  std::exception_ptr failure_;
  std::optional<emulator::LaunchTree> tree_;
  std::optional<OutputFile> trace_file_;
  std::optional<emulator::Timeline> timeline_;
  std::vector<Observer*> observers_;
  /// Its checkers do their own locking.
  std::unique_ptr<Sanitizer> sanitizer_;
  std::optional<emulator::Poison> poison_;
  std::optional<emulator::BitFlips> flips_;
  std::optional<ProfileReports> profile_;
  emulator::ObserverGroup group_;
};

namespace {

/// The sets that exist. It is never destroyed.
struct Registry {
  /// A forked child has copies of the sets, whose files and locks are not its own.
  pid_t process = ::getpid();
  std::mutex mutex;
  std::vector<Tools::Set*> sets;
};

constinit std::atomic<Registry*> latest_registry = nullptr;

/// Null when this process has not made one.
Registry* own_registry() {
  Registry* registry = latest_registry;
  return registry != nullptr && registry->process == ::getpid() ? registry : nullptr;
}

/// Unlike `atexit`, this runs after the program's static destructors, which may still launch kernels.
[[gnu::destructor]] void finish_at_exit() {
  Registry* registry = own_registry();
  if (registry == nullptr) return;
  const std::scoped_lock lock(registry->mutex);
  for (Tools::Set* set : registry->sets) set->finish_unasked();
}

}  // namespace

Tools::Tools(const Options& options, emulator::Observer* guest) {
  const bool is_wanted = options.tree || !options.trace.empty() || Sanitizer::is_asked_for(options) || options.poison ||
                         options.flips != 0 || ProfileReports::are_asked_for(options);
  if (!is_wanted && guest == nullptr) return;
  OutputClaims().claim(options);
  set_ = std::make_unique<Set>(options, guest);
  if (Registry* inherited = latest_registry; own_registry() == nullptr) {
    auto* fresh = new Registry;
    if (!latest_registry.compare_exchange_strong(inherited, fresh)) delete fresh;
  }
  Registry& registry = *latest_registry;
  const std::scoped_lock lock(registry.mutex);
  registry.sets.push_back(set_.get());
}

Tools::~Tools() {
  Registry* registry = set_ ? own_registry() : nullptr;
  if (registry == nullptr) return;
  const std::scoped_lock lock(registry->mutex);
  if (std::erase(registry->sets, set_.get()) != 0) set_->finish_unasked();
}

emulator::Observer* Tools::observer() const { return set_ ? set_->observer() : nullptr; }
Sanitizer* Tools::sanitizer() const { return set_ ? set_->sanitizer() : nullptr; }
const emulator::Poison* Tools::poison() const { return set_ ? set_->poison() : nullptr; }
ProfileReports* Tools::profile() const { return set_ ? set_->profile() : nullptr; }

void Tools::finish(const std::function<void(std::string_view)>& print) {
  if (set_) set_->finish(print);
}

void Tools::discard() {
  if (set_) set_->stop();
}

}  // namespace warpemu::internal
