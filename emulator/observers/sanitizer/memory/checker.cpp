#include "emulator/observers/sanitizer/memory/checker.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/observers/sanitizer/address_span.hpp"
#include "emulator/observers/sanitizer/memory/bounds.hpp"
#include "emulator/observers/sanitizer/memory/lifetimes.hpp"
#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

constexpr FindingKind use_after_free{"memory", "use-after-free",
                                     "Free the memory only after the last kernel or copy that uses it."};
constexpr FindingKind bad_copy{
    "memory", "bad-copy", "Check the pointers and the direction, and give the size in bytes, within both buffers."};
constexpr FindingKind leak{"memory", "leak", "Free each allocation when the program is done with it."};

/// The system call that this host thread is making for a kernel. Only such calls allocate and free heap blocks.
thread_local const Context* calling_context = nullptr;
thread_local const isa::Instruction* calling_instruction = nullptr;

CallSite site_of_caller(const Allocation& allocation) {
  if (allocation.kind != Allocation::Kind::heap || calling_context == nullptr)
    return {.host = HostStack::of_this_thread()};
  const Executable& executable = calling_context->executable();
  return {executable.image->shared_module(),
          &executable.kernel(),
          {calling_context->routine->function->source, calling_instruction}};
}

void add_history(Finding& finding, const Lifetime& life) {
  finding.evidence.push_back(life.freed->evidence("freed"));
  finding.evidence.push_back(life.allocated->evidence("allocated"));
}

class MemoryChecker : public Checker {
 public:
  using Checker::Checker;

  [[nodiscard]] bool watches_step(const ir::Op& op) const override {
    return op.code == ir::Code::effect && op.origin != nullptr && op.origin->form->mnemonic == "call";
  }

  void on_step(const Step& step, Members /*members*/, const Context& context) override {
    if (step.op->code != ir::Code::effect) return;
    calling_context = &context;
    calling_instruction = step.op->origin;
  }

  void on_work_start(const WorkEvent& work) override {
    if (work.launch == nullptr) return;
    const Launch& launch = *work.launch;
    auto found = kernels_.find(launch.executable);
    if (found == kernels_.end() || found->second.module.expired()) {
      std::erase_if(kernels_, [](const auto& entry) { return entry.second.module.expired(); });
      const Kernel kernel{launch.module, std::make_shared<VariableBounds>(*launch.executable)};
      found = kernels_.emplace(launch.executable, kernel).first;
    }
    launch.notes.write(NotePage::memory, found->second.bounds);
  }

  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    if (where.lanes == 0) return;
    if (where.op != nullptr && where.site.instruction != nullptr) {
      where.launch.notes.find<VariableBounds>(NotePage::memory)->check(where, access, findings());
    }
    if (has_freed_.load(std::memory_order_relaxed)) check_freed(where, access);
  }

  void on_program_allocation(const Allocation& allocation) override {
    lifetimes_.begin(allocation.address, allocation.size, site_of_caller(allocation));
  }

  void on_allocate(const Allocation& allocation) override {
    if (allocation.kind == Allocation::Kind::heap) on_program_allocation(allocation);
  }

  void on_release(const Allocation& allocation) override {
    if (!lifetimes_.is_live(allocation.address)) return;
    lifetimes_.end(allocation.address, site_of_caller(allocation));
    has_freed_ = true;
  }

  void on_refused_copy(std::uint64_t address, const std::string& why) override {
    const CallSite* caller = lifetimes_.remember({.host = HostStack::of_this_thread()});
    const std::optional<Lifetime> life = lifetimes_.find_freed(address);
    findings().report(life ? use_after_free : bad_copy, {caller}, [&] {
      Finding finding{.message = why, .evidence = {caller->evidence("asked for")}};
      if (life) add_history(finding, *life);
      return finding;
    });
  }

  void on_fault(const Fault& /*fault*/) override { has_faulted_ = true; }

  void finish() override {
    // After a fault, CUDA refuses to free anything.
    if (has_faulted_) return;
    for (const Lifetimes::Leak& lost : lifetimes_.leaks()) {
      const auto describe = [&] {
        return Finding{.message = fmt::format("{} in {} never freed", counted(lost.bytes, "byte"),
                                              counted(lost.count, "allocation")),
                       .evidence = {lost.allocated->evidence("allocated")}};
      };
      findings().report(leak, {lost.allocated}, describe, lost.count);
    }
  }

 private:
  struct Kernel {
    /// Another kernel may get the same address once this has expired.
    std::weak_ptr<LoadedModule> module;
    std::shared_ptr<VariableBounds> bounds;
  };

  /// A lane that has no memory makes the access fault, so only the first such lane matters.
  void check_freed(const WarpEvent& where, const AccessEvent& access) {
    if (access.space != isa::Space::global && access.space != isa::Space::generic) return;
    const AddressSpan span = span_of(where, access, where.lanes);
    Region known = global_region(where.context, span.start, false);
    if (span.lies_in(known.start, known.size)) return;
    for (const unsigned lane : EachLane(where.lanes)) {
      const std::uint64_t address = access.addresses[lane];
      if (address - known.start < known.size) continue;
      if (address >= windows_begin && address < windows_end) {
        known = {windows_begin, windows_end - windows_begin};
        continue;
      }
      known = global_region(where.context, address, false);
      if (known.size != 0) continue;
      const std::optional<Lifetime> life = lifetimes_.find_freed(address);
      if (!life) return;
      return findings().report(use_after_free, {where.site.instruction}, [&] {
        const std::string what = describe_access(access.kind, access.bytes);
        Finding finding{.message = what + " " + where.context.memory->describe(address, access.bytes),
                        .evidence = {evidence_of(where, lane, what)}};
        add_history(finding, *life);
        return finding;
      });
    }
  }

  /// Under the scheduler's lock.
  std::map<const Executable*, Kernel> kernels_;
  Lifetimes lifetimes_;
  std::atomic<bool> has_freed_ = false;
  std::atomic<bool> has_faulted_ = false;
};

}  // namespace

std::unique_ptr<Checker> make_memory_checker(Findings& findings) { return std::make_unique<MemoryChecker>(findings); }

}  // namespace warpemu::emulator
