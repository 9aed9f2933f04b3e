// The server runs nothing that a page sends. Child processes do, which can be limited and stopped whatever they are at.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace warpemu::playground {

/// A page gives each of its workers a name. Any thread may use this.
class Workers {
 public:
  explicit Workers(std::chrono::duration<double> run_time);
  ~Workers();

  /// The reply's JSON. `move` goes to the worker that `open` left under that name. Any other verb ends what had the
  /// name, and starts afresh.
  [[nodiscard]] std::string call(const std::string& name, const std::string& verb, std::string_view request);
  /// Cuts short the call that a worker is in, if any.
  void stop(const std::string& name);
  void close(const std::string& name);
  void close_idle();
  /// Later calls fail too.
  void close_all();

 private:
  class Process;

  std::shared_ptr<Process> find_or_start(const std::string& name, const std::string& verb);

  std::chrono::duration<double> run_time_;
  std::mutex mutex_;
  /// A process ends when it is neither here nor in a call.
  std::map<std::string, std::shared_ptr<Process>> processes_;
  bool is_closed_ = false;
};

}  // namespace warpemu::playground
