#include "emulator/scheduler/worker.hpp"

#include <new>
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
    : environment_(environment), signals_(signals), random_(random), reader_(environment.memory()) {
  context_.memory = &environment.memory();
  context_.observer = environment.warp_observer();
}

void Worker::prepare(Launch& launch) { compute_invariants(launch, context_); }

void Worker::run(Job& job) {
  reader_.renew();
  try {
    if (job.transfer != nullptr) {
      if (!signals_.is_stopping) std::get<Transfer>(job.transfer->item.work).run();
    } else if (!job.is_resumed) {
      run_new_clusters(job);
    } else if (!signals_.is_stopping && run_turns(job, *job.resident, true)) {
      job.finished = 1;
      spare_ = std::move(job.resident);
    }
  } catch (const Fault& fault) {
    job.fault = std::make_unique<Fault>(fault);
  } catch (const std::bad_alloc&) {
    job.fault = std::make_unique<Fault>(FaultKind::out_of_memory, "the host has no memory left");
  } catch (const std::exception& error) {
    job.fault = std::make_unique<Fault>(FaultKind::unsupported, fmt::format("the emulator failed: {}", error.what()));
  }
  reader_.rest();
  if (job.fault || signals_.is_stopping) {
    job.finished += job.range.size() + (job.resident ? 1 : 0);
    job.range = {};
    job.resident.reset();
  }
  job.has_progressed |= !job.resident || job.finished != 0;
}

void Worker::run_new_clusters(Job& job) {
  const bool is_timed = job.grid->clusters > 1;
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point{};
  while (job.range.size() != 0 && !signals_.is_stopping.load(std::memory_order_relaxed)) {
    job.resident = spare_ ? std::move(spare_) : std::make_unique<Resident>();
    job.resident->vigil = {};
    start_cluster(job.resident->cluster, job.grid->launch, job.range.first++);
    // Under a seed, a later cluster may be the first to run.
    if (random_ != nullptr && (*random_)() % 2 == 0) return;
    if (!run_turns(job, *job.resident, job.finished == 0)) return;
    ++job.finished;
    spare_ = std::move(job.resident);
  }
  if (is_timed) job.duration = Clock::now() - start;
}

bool Worker::run_turns(Job& job, Resident& resident, bool checks_time) {
  Vigil& vigil = resident.vigil;
  for (job.turns = 1;; ++job.turns) {
    if (checks_time || job.turns > 1) check_time(job, resident.cluster);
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
    if (job.is_stuck || waits_for_outside(contacts) || job.turns == most_turns || random_ != nullptr ||
        signals_.is_contended || signals_.is_stopping) {
      return false;
    }
    reader_.renew();
  }
}

void Worker::check_time(const Job& job, const Cluster& cluster) const {
  if (signals_.is_interrupted) throw fault_in(cluster, FaultKind::interrupted, "interrupted");
  if (job.grid->deadline && Clock::now() > *job.grid->deadline) {
    throw fault_in(cluster, FaultKind::timeout,
                   fmt::format("timeout: the launch has run for more than {} s", environment_.settings().timeout));
  }
}

}  // namespace warpemu::emulator
