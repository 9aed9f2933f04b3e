#include "runtime/cli/diff/writers.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <tuple>

#include "emulator/interpreter/state.hpp"
#include "emulator/observers/observer.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/diff/places.hpp"
#include "runtime/cli/diff/sides.hpp"

namespace warpemu::cli {
namespace {

class WriterSearch : public emulator::Observer {
 public:
  struct Target {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    /// Its instruction is null for a copy.
    std::optional<emulator::Site> site;
    const isa::Function* kernel = nullptr;
    emulator::ThreadId thread;
  };

  [[nodiscard]] bool watches_instructions() const override { return false; }
  [[nodiscard]] bool takes_blocks_in_parallel() const override { return true; }

  void on_access(const emulator::WarpEvent& where, const emulator::AccessEvent& access) override {
    if (access.kind == emulator::AccessKind::load) return;
    if (access.space != isa::Space::global && access.space != isa::Space::generic) return;
    for (const unsigned lane : emulator::EachLane(where.lanes)) {
      for_each_hit(access.addresses[lane], access.bytes, [&](Target& target) {
        const std::uint64_t thread = (std::uint64_t{where.warp.index} * isa::warp_size) + lane;
        target.site = where.site;
        target.kernel = &where.launch.executable->kernel();
        target.thread = {where.block.facts.index, emulator::point_at(thread, where.launch.facts.block)};
      });
    }
  }

  void on_copy(const emulator::CopyEvent& copy) override {
    for_each_hit(copy.to, copy.bytes, [](Target& target) { target.site.emplace(); });
  }

  std::vector<Target> targets;

 private:
  template <class Note>
  void for_each_hit(std::uint64_t address, std::uint64_t bytes, const Note& note) {
    for (Target& target : targets) {
      if (address >= target.address + target.bytes || target.address >= address + bytes) continue;
      const std::scoped_lock lock(mutex_);
      note(target);
    }
  }

  std::mutex mutex_;
};

std::string describe(const WriterSearch::Target& target, const isa::Module& module) {
  if (!target.site) return "      no thread wrote it\n";
  if (target.site->instruction == nullptr) return "      a copy wrote it\n";
  return fmt::format("      written by {} of kernel {}\n      at {}: {}\n", label_thread(target.thread),
                     quote(internal::readable_name(target.kernel->name)), label_site(module, *target.site),
                     instruction_at(module, *target.site));
}

}  // namespace

std::vector<std::string> find_writers(Job job, const Addresses& addresses, const std::vector<ElementName>& elements) {
  job.options = internal::without_tools(job.options);
  WriterSearch search;
  Execution execution(job, addresses, &search);
  for (const ElementName& element : elements) {
    const Workspace::Entry& entry = execution.workspace().find(element.buffer);
    const std::uint64_t bytes = isa::bytes_of(entry.array.type);
    search.targets.push_back({entry.buffer.address() + (element.index * bytes), bytes});
  }
  std::ignore = execution.run();
  std::vector<std::string> texts;
  for (const WriterSearch::Target& target : search.targets) texts.push_back(describe(target, execution.code()));
  return texts;
}

}  // namespace warpemu::cli
