#include "emulator/observers/profiler/profiler.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "emulator/observers/profiler/counting.hpp"

namespace warpemu::emulator {
namespace {

using profiler::BlockCounter;
using profiler::Ledger;

/// A launch's notes, while it runs.
struct RunningLaunch {
  RunningLaunch(Ledger& of_kernel, const LaunchSize& size, const isa::DeviceProfile& device)
      : ledger(of_kernel),
        caches(device, volume(size.grid), resident_blocks(size.needs, device), size.needs.shared_bytes) {}

  Ledger& ledger;
  profiler::LaunchCaches caches;
  std::atomic<std::uint64_t> warp_instructions = 0;
};

BlockCounter& counter_of(const Block& block) { return *block.notes.find<BlockCounter>(NotePage::profile); }

bool is_busier(const KernelCounts& a, const KernelCounts& b) {
  return std::tie(b.total.values, a.kernel->name, a.kernel->unit) <
         std::tie(a.total.values, b.kernel->name, b.kernel->unit);
}

class RunningProfiler : public Profiler {
 public:
  explicit RunningProfiler(Listener listener) : listener_(std::move(listener)) {}

  [[nodiscard]] std::vector<KernelCounts> snapshot() const override {
    const std::scoped_lock lock(mutex_);
    std::vector<KernelCounts> kernels;
    for (const auto& [kernel, ledger] : ledgers_) kernels.push_back(ledger.sum_up());
    std::ranges::sort(kernels, is_busier);
    return kernels;
  }

  [[nodiscard]] bool watches_instructions() const override { return false; }
  [[nodiscard]] bool watches_accesses() const override { return false; }
  [[nodiscard]] bool watches_marks() const override { return true; }
  [[nodiscard]] bool watches_step(const ir::Op& op) const override { return BlockCounter::counts(op); }
  [[nodiscard]] bool takes_blocks_in_parallel() const override { return true; }

  void on_step(const Step& step, Members members, const Context& context) override {
    counter_of(*context.block).count_step(step, members, context);
  }
  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    counter_of(where.block).count_effect(where, access);
  }
  void on_child_launch(const WarpEvent& where) override { counter_of(where.block).count_child_launch(where); }

  void on_block_start(const Launch& launch, const Block& block) override {
    RunningLaunch& running = *launch.notes.find<RunningLaunch>(NotePage::profile);
    const isa::Extent& grid = launch.facts.grid;
    const isa::Extent& index = block.facts.index;
    auto& counter = block.notes.open<BlockCounter>(NotePage::profile);
    counter.start(running.ledger);
    counter.caches.start(running.caches, (std::uint64_t{index[2]} * grid[1] + index[1]) * grid[0] + index[0]);
  }
  void on_block_end(const Launch& launch, const Block& block) override {
    BlockCounter& counter = counter_of(block);
    counter.caches.end();
    launch.notes.find<RunningLaunch>(NotePage::profile)->warp_instructions += counter.warp_instructions();
  }

  void on_work_start(const WorkEvent& work) override {
    if (work.launch == nullptr || work.is_after_fault) return;
    const Executable& executable = *work.launch->executable;
    const LaunchFacts& facts = work.launch->facts;
    const isa::DeviceProfile& device = work.launch->environment->device();
    const auto threads = static_cast<std::uint32_t>(volume(facts.block));
    const LaunchSize size{facts.grid, facts.block, needs_of(executable, threads, facts.dynamic_shared_bytes, device)};
    const std::scoped_lock lock(mutex_);
    Ledger& ledger = ledgers_.try_emplace(&executable.kernel(), executable, device).first->second;
    ledger.note_launch(size, device.multiprocessors);
    work.launch->notes.write(NotePage::profile, std::make_shared<RunningLaunch>(ledger, size, device));
  }

  void on_work_end(const WorkEvent& work) override {
    auto* const running = work.launch != nullptr ? work.launch->notes.find<RunningLaunch>(NotePage::profile) : nullptr;
    if (running == nullptr) return;
    running->ledger.note_traffic(running->caches.finish());
    if (listener_) listener_(work, running->warp_instructions);
    work.launch->notes.write(NotePage::profile, nullptr);
  }

 private:
  Listener listener_;
  mutable std::mutex mutex_;
  /// A ledger keeps its module alive, so no other kernel can take its key.
  std::map<const isa::Function*, Ledger> ledgers_;
};

}  // namespace

std::unique_ptr<Profiler> Profiler::make(Listener listener) {
  return std::make_unique<RunningProfiler>(std::move(listener));
}

}  // namespace warpemu::emulator
