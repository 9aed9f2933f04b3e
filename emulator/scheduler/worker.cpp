#include "emulator/scheduler/worker.hpp"

#include <new>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/cluster.hpp"
#include "emulator/interpreter/inspection.hpp"

namespace warpemu::emulator {
namespace {

using Clock = std::chrono::steady_clock;

/// Even with nobody else in sight, a cluster goes back to the scheduler this often.
constexpr std::uint32_t most_turns = 64;

bool waits_for_outside(const Contacts& contacts) {
  return contacts.waited_outside || contacts.awaits_children || contacts.awaits_launch_pool || contacts.read_clock ||
         contacts.sleep_nanoseconds != 0;
}

}  // namespace

Worker::Worker(Environment& environment, const Signals& signals, std::mt19937_64* random)
    : environment_(environment), signals_(signals), random_(random), reader_(environment.memory()), runner_(context_) {
  context_.cause_to_stop = [this] { return cause_to_stop(*context_.launch->grid); };
  context_.memory = &environment.memory();
  context_.observer = environment.warp_observer();
}

void Worker::prepare(Launch& launch) { compute_invariants(launch, context_); }

void Worker::run(Job& job) {
  reader_.renew();
  const std::uint64_t steps_before = context_.steps_run;
  try {
    if (job.transfer != nullptr) {
      Environment::set_running_transfer(&job.transfer->notes);
      if (!signals_.is_stopping) std::get<Transfer>(job.transfer->item.work).run();
    } else if (!job.is_resumed) {
      run_new_clusters(job);
    } else if (!signals_.is_stopping && run_turns(job, *job.resident, true)) {
      job.finished = 1;
      spare_ = std::move(job.resident);
    }
    if (context_.steps_run != steps_before) note_interpreted(job, context_.steps_run - steps_before);
  } catch (const Fault& fault) {
    job.fault = std::make_unique<Fault>(fault);
  } catch (const std::bad_alloc&) {
    job.fault = std::make_unique<Fault>(FaultKind::out_of_memory, "the host has no memory left");
  } catch (const std::exception& error) {
    job.fault = std::make_unique<Fault>(FaultKind::unsupported, fmt::format("the emulator failed: {}", error.what()));
  }
  if (job.transfer != nullptr) Environment::set_running_transfer(nullptr);
  reader_.rest();
  if (job.fault || signals_.is_stopping) {
    job.finished += job.range.size() + (job.resident ? 1 : 0);
    job.range = {};
    job.resident.reset();
  }
  job.has_progressed |= !job.resident || job.finished != 0;
}

void Worker::run_new_clusters(Job& job) {
  const jit::Compiled* compiled = find_compiled(*job.grid);
  const bool is_timed = job.grid->clusters > 1;
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point{};
  while (job.range.size() != 0 && !signals_.is_stopping.load(std::memory_order_relaxed)) {
    job.resident = spare_ ? std::move(spare_) : std::make_unique<Resident>();
    job.resident->vigil = {};
    bool checks_time = job.finished == 0;
    if (compiled == nullptr || (checks_time && cause_to_stop(*job.grid))) {
      start_cluster(job.resident->cluster, job.grid->launch, job.range.first++);
    } else if (run_compiled(job, *compiled)) {
      if (signals_.is_stopping) return;
      checks_time = job.has_progressed = true;
    } else {
      spare_ = std::move(job.resident);
      break;
    }
    // Under a seed, a later cluster may be the first to run.
    if (random_ != nullptr && (*random_)() % 2 == 0) return;
    if (!run_turns(job, *job.resident, checks_time)) return;
    ++job.finished;
    spare_ = std::move(job.resident);
  }
  if (is_timed) job.duration = Clock::now() - start;
}

const jit::Compiled* Worker::find_compiled(const Grid& grid) const {
  if (grid.variants == nullptr || signals_.is_stopping) return nullptr;
  const isa::Extent& block = grid.launch.facts.block;
  if (environment_.settings().engine != Engine::jit) return grid.variants->find(block);
  try {
    return grid.variants->compile_now(block);
  } catch (const std::runtime_error& error) {
    throw Fault(FaultKind::unsupported,
                fmt::format("cannot compile '{}': {}", grid.launch.executable->kernel().name, error.what()));
  }
}

bool Worker::run_compiled(Job& job, const jit::Compiled& compiled) {
  runner_.begin(compiled, job.grid->launch, job.resident->cluster);
  for (; job.range.size() != 0 && !signals_.is_stopping.load(std::memory_order_relaxed); ++job.finished) {
    if (!runner_.run(job.range.first++)) return true;
  }
  return false;
}

/// A kernel that waits is no faster for being compiled.
void Worker::note_interpreted(const Job& job, std::uint64_t steps) const {
  const Grid& grid = *job.grid;
  if (grid.variants == nullptr || environment_.settings().engine != Engine::automatic || job.last_contacts.waited)
    return;
  const double clusters_ahead = job.is_resumed ? 0 : static_cast<double>(grid.clusters - job.range.first);
  const double steps_per_cluster =
      static_cast<double>(steps) / static_cast<double>(job.finished + (job.resident ? 1 : 0));
  grid.variants->note_work(grid.launch.facts.block, steps, clusters_ahead * steps_per_cluster);
}

std::optional<Trap> Worker::cause_to_stop(const Grid& grid) const {
  // Only the first fault is reported, so after one the words do not matter.
  if (signals_.is_interrupted || signals_.is_stopping) return Trap(FaultKind::interrupted, 0, "interrupted");
  if (!grid.deadline || Clock::now() <= *grid.deadline) return std::nullopt;
  return Trap(FaultKind::timeout, 0,
              fmt::format("timeout: the launch has run for more than {} s", environment_.settings().timeout));
}

bool Worker::run_turns(Job& job, Resident& resident, bool checks_time) {
  Vigil& vigil = resident.vigil;
  for (job.turns = 1;; ++job.turns) {
    if (const std::optional<Trap> cause = checks_time || job.turns > 1 ? cause_to_stop(*job.grid) : std::nullopt) {
      throw fault_in(resident.cluster, cause->kind, cause->message);
    }
    const TurnEnd end =
        run_turn(resident.cluster, context_, {vigil.idle_rounds(), vigil.is_suspicious() ? nullptr : random_});
    if (end == TurnEnd::finished) return true;

    const Contacts& contacts = job.last_contacts = context_.contacts;
    job.is_idle = end == TurnEnd::idle;
    job.has_progressed |= made_progress(contacts) || !(job.is_idle || contacts.waited);
    job.is_stuck = vigil.finds_stuck(resident.cluster, contacts, job.epoch);
    if (job.is_stuck && !vigil.has_looked_outside()) {
      Fault fault = fault_in(resident.cluster, FaultKind::deadlock,
                             "deadlock: every thread of the block waits for another, and none can go on");
      fault.notes = describe_waits(resident.cluster);
      throw Fault(std::move(fault));
    }
    if (job.is_stuck || waits_for_outside(contacts) || job.turns == most_turns ||
        environment_.settings().schedule_seed || signals_.is_contended || signals_.is_stopping) {
      return false;
    }
    reader_.renew();
  }
}

}  // namespace warpemu::emulator
