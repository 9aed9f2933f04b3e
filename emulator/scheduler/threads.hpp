// The host threads that a scheduler uses. None is started before it has work.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace warpemu::emulator {

/// As many as the process's affinity mask allows.
[[nodiscard]] unsigned available_cores();

/// How many threads of the process are not warpemu's. Errs towards more.
[[nodiscard]] unsigned foreign_threads();

/// Whether the calling thread is a worker or runs host functions.
[[nodiscard]] bool is_own_thread();

/// A private TBB arena. Not thread-safe.
class Arena {
 public:
  explicit Arena(unsigned threads);
  ~Arena();

  /// Calls `function(argument)` on one of its threads, in the default floating-point mode.
  void enqueue(void (*function)(void*), void* argument);
  /// TBB may have started threads that never got a task, and so pass for the program's. This gives each one a task.
  void call_roll();

 private:
  struct State;
  unsigned threads_;
  std::unique_ptr<State> state_;
};

/// Runs functions that may block, one after another.
class HostThread {
 public:
  /// Runs what is left first.
  ~HostThread();

  void enqueue(std::function<void()> function);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<std::function<void()>> functions_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace warpemu::emulator
