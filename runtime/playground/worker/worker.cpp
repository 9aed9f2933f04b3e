#include "runtime/playground/worker/worker.hpp"

#include <atomic>
#include <optional>
#include <thread>

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/playground/limits.hpp"
#include "runtime/playground/server/socket.hpp"
#include "runtime/playground/worker/analysis.hpp"
#include "runtime/playground/worker/compilation.hpp"
#include "runtime/playground/worker/confinement.hpp"
#include "runtime/playground/worker/language.hpp"
#include "runtime/playground/worker/run.hpp"

namespace warpemu::playground {
namespace {

std::atomic<bool> is_asked_to_stop = false;

/// However the server ends, no endless kernel or compiler outlives it.
void end_with_server() {
  std::thread([] {
    pollfd channel{.fd = STDIN_FILENO, .events = POLLRDHUP};
    while (::poll(&channel, 1, -1) <= 0) {
    }
    ::kill(-::getpid(), SIGKILL);
  }).detach();
}

Json dispatch(std::string_view verb, const Fields& request, std::optional<Run>& run) {
  if (verb == "move") {
    if (!run) cli::refuse("nothing is running");
    return run->move(request);
  }
  if (verb == "compile") return compile(request);
  // Nothing below opens a file that a page names. Where Linux can, it makes sure of that.
  (void)confine({});
  if (verb == "about") return about();
  if (verb == "check") return check(request);
  if (verb == "analyse") return analyse(request);
  run.emplace(request, [] { return is_asked_to_stop.load(); });
  return Json::object();
}

Json answer(std::string_view line, std::optional<Run>& run) {
  const cli::Cut parts = cli::cut(line, ' ');
  const auto failure = [](std::string_view kind, std::string_view message) {
    return Json::object({{"error", message}, {"kind", kind}});
  };
  try {
    return dispatch(parts.head, Fields::parse(parts.tail), run);
  } catch (const PtxError& error) {
    return failure("ptx", error.what());
  } catch (const KernelFault& error) {
    return failure("ptx", error.what());
  } catch (const std::bad_alloc&) {
    return failure("limit", "the run is out of memory");
  } catch (const std::exception& error) {
    return failure("input", error.what());
  }
}

}  // namespace

void become_worker() {
  const rlimit none{0, 0};
  ::setrlimit(RLIMIT_CORE, &none);
  std::signal(stop_signal, [](int) { is_asked_to_stop = true; });
  end_with_server();
  const Socket channel(STDIN_FILENO);
  std::optional<Run> run;
  for (std::string line; channel.receive(line);) {
    if (!line.ends_with('\n')) continue;
    is_asked_to_stop = false;
    const Json reply = answer(line, run);
    channel.send(reply.text() + '\n', Clock::now() + limits::transfer_time);
    line.clear();
  }
  ::_exit(0);
}

}  // namespace warpemu::playground
