// `warpemu playground`: serves the page.
#include "runtime/cli/command.hpp"

#include <cstdlib>
#include <limits>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/playground/limits.hpp"
#include "runtime/playground/server/routes.hpp"
#include "runtime/playground/worker/worker.hpp"

namespace warpemu::cli {
namespace {

/// A browser keeps saved work by port, and links name it, so it should be the same each time.
constexpr std::uint16_t usual_port = 8032;
constexpr std::uint16_t last_usual_port = 8063;

playground::Listener listen(const std::optional<std::string>& given) {
  if (!given) return {usual_port, last_usual_port};
  const auto port = to_count(*given);
  if (!port || *port > std::numeric_limits<std::uint16_t>::max()) {
    refuse("--port: {} is not a number from 0 to 65535", quote(*given));
  }
  return {static_cast<std::uint16_t>(*port), static_cast<std::uint16_t>(*port)};
}

/// In a session of its own, so that Ctrl-C here leaves it running. Without a desktop there is only the URL.
void open_browser(std::string url) {
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) return;
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::string opener = "xdg-open";
  char* const command[] = {opener.data(), url.data(), nullptr};
  pid_t child = 0;
  if (::posix_spawnp(&child, opener.c_str(), &actions, &attributes, command, environ) == 0) {
    std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
  }
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
}

Status serve(const Invocation& invocation) {
  const auto operands = invocation.operands();
  if (operands.size() == 1 && operands[0] == playground::worker_operand) playground::become_worker();
  if (!operands.empty()) refuse("the playground opens no files: paste {} into its editor", quote(operands[0]));

  const double timeout = invocation.apply_settings(Options::from_environment()).timeout;
  playground::Workers workers(timeout > 0 ? std::chrono::duration<double>(timeout)
                                          : playground::limits::default_run_time);
  playground::Routes routes(workers);
  const playground::Listener listener = listen(invocation.value("port"));
  const InterruptCatcher interrupt;

  const std::string url = fmt::format("http://127.0.0.1:{}/", listener.port());
  console::print(url + "\n");
  console::report("The playground is running. Ctrl-C ends it.");
  if (!invocation.has("no-browser")) open_browser(url);
  listener.serve(routes, [&] {
    const bool goes_on = !interrupt.caught();
    goes_on ? workers.close_idle() : workers.close_all();
    return goes_on;
  });
  return Status::success;
}

}  // namespace

Command playground_command() {
  return {
      .name = "playground",
      .summary = "Edit kernels in a browser, and watch their warps",
      .usage = R"(Usage: warpemu playground [OPTIONS]

Serves a page to this machine alone, and prints its URL. The page has an editor, a picture of a
warp's lanes over time, a debugger that steps both ways, and ten lessons. It cannot touch your
files. A run pauses after 20 seconds, or as --timeout says.
)",
      .examples = R"(Examples:
  warpemu playground
  warpemu playground --port 9000 --no-browser
)",
      .options = {{"port", "N", "Listen on this port; 0 for any. By default, the first free one from 8032."},
                  {"no-browser", "", "Do not open the page."}},
      .takes_setting = [](std::string_view option) { return option == "timeout"; },
      .run = serve,
  };
}

}  // namespace warpemu::cli
