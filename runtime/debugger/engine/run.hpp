// One run of a job on the emulator, which stands still unless it is told to go on.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "runtime/cli/job/conclusion.hpp"
#include "runtime/cli/job/job_device.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/debugger/engine/recorder.hpp"
#include "runtime/debugger/session.hpp"

namespace warpemu::debugger {

/// All that makes one run the same as the next. The first run takes what is in files into it, since they may change,
/// or be pipes.
struct Recipe {
  cli::Job job;
  std::size_t history_bytes = 0;
  Setup::Conclusion conclusion = Setup::Conclusion::none;
  std::map<std::string, std::string> texts;
  std::shared_ptr<const isa::Module> module;
  /// By variable: see `shown_types`.
  std::vector<isa::Type> variable_types;
  std::map<std::string, std::vector<std::byte>> contents;
};

/// The machine stands still inside the recorder, on its worker's thread. Just one of that thread and the caller's
/// goes on at any time, so nothing else needs a lock.
class Run {
 public:
  /// Runs to the first instruction. The recipe must outlive it.
  explicit Run(Recipe& recipe);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Until `stops`, which is asked before each later instruction and must not throw, or to the end.
  void go_on(const std::function<bool()>& stops);
  /// As `Session::conclude`.
  [[nodiscard]] cli::Status conclude();

  [[nodiscard]] const Mirror& mirror() const { return mirror_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] const std::optional<KernelFault>& fault() const { return fault_; }
  /// The job's buffers, and the module's global and constant variables.
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }

 private:
  void list_symbols(const Recipe& recipe);
  void wait_for_machine();
  void at_moment();

  Mirror mirror_;
  Recorder recorder_;
  cli::JobDevice device_;
  Module module_;
  cli::Workspace workspace_;
  cli::Plan plan_;
  std::optional<cli::Conclusion> conclusion_;
  std::vector<Symbol> symbols_;

  const std::function<bool()>* stops_ = nullptr;
  std::mutex mutex_;
  std::condition_variable turn_passed_;
  bool is_machines_turn_ = true;
  bool has_ended_ = false;
  std::optional<KernelFault> fault_;
  /// Under a seed, work runs only while a host thread waits for it.
  std::thread host_;
};

[[nodiscard]] Symbol symbol_of(const Recipe& recipe, const isa::Variable& variable, isa::Space space,
                               std::uint64_t address);

}  // namespace warpemu::debugger
