// The host threads that a scheduler uses. None is started before it has work.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace warpemu::emulator {

/// As many as the process's affinity mask allows.
[[nodiscard]] unsigned available_cores();

/// How many threads of the process are not warpemu's. Errs towards more.
[[nodiscard]] unsigned foreign_threads();

/// Whether the calling thread is at work for a scheduler.
[[nodiscard]] bool is_own_thread();

/// How many forks lie between this process and the one that first asked. No thread survives one.
[[nodiscard]] unsigned fork_depth();

/// Runs functions that may block, in order and on up to so many threads, or on those that the host allows.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned most_threads = 1) : most_threads_(most_threads) {}
  /// Runs what is left first.
  ~ThreadPool();

  /// Makes sure of one thread. Throws `std::system_error`, after which `enqueue` would too.
  void prepare();
  void enqueue(std::function<void()> function);

 private:
  void start_thread();
  void serve();

  unsigned most_threads_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<std::function<void()>> functions_;
  std::size_t idle_threads_ = 0;
  bool is_closing_ = false;
  std::vector<std::thread> threads_;
};

/// A private TBB arena. Not thread-safe.
///
/// All of a process's arenas draw on the same threads, under one limit. A program that uses TBB itself may lower that,
/// or have every thread wait for a kernel, and then none would run one. In such a program a `ThreadPool` stands in.
/// So it does in a forked child, which lacks TBB's threads, and under tight limits: TBB aborts if it cannot start one.
class Arena {
 public:
  explicit Arena(unsigned threads);
  ~Arena();

  /// Makes sure of one thread, as far as that can be known. Throws `std::system_error`.
  void prepare();
  /// Calls `function(argument)` on one of its threads, in the default floating-point mode.
  void enqueue(void (*function)(void*) noexcept, void* argument);
  /// TBB may have started threads that never got a task, and so pass for the program's. This gives each one a task.
  void call_roll();

 private:
  struct State;
  unsigned threads_;
  std::unique_ptr<State> state_;
  ThreadPool stand_in_;
};

}  // namespace warpemu::emulator
