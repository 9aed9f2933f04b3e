#include "runtime/cuda/guest/reports.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#include <warpemu/error.hpp>

#include "runtime/api/advice.hpp"
#include "runtime/api/output_claims.hpp"
#include "runtime/api/ranks.hpp"

namespace warpemu::cuda {
namespace {

/// The file is opened for each report, since a program may close any descriptor.
constinit std::atomic<const char*> file_name = nullptr;

void write_lines(int descriptor, std::string_view lines) noexcept {
  while (!lines.empty()) {
    const ssize_t written = ::write(descriptor, lines.data(), lines.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) lines.remove_prefix(written);
  }
}

int open_file(const char* name) noexcept { return ::open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666); }

const char* choose_file() {
  const char* const given = std::getenv("WARPEMU_REPORTS");
  if (given == nullptr || *given == '\0') return nullptr;
  const std::string name = std::filesystem::absolute(internal::file_of_this_rank(given));
  try {
    internal::OutputClaims().claim("WARPEMU_REPORTS", name);
  } catch (const InputError& error) {
    write_lines(STDERR_FILENO, fmt::format("warpemu: warning: {}\n", error.what()));
    return nullptr;
  }
  if (const int file = open_file(name.c_str()); file >= 0) {
    ::close(file);
    return ::strdup(name.c_str());
  }
  write_lines(STDERR_FILENO,
              fmt::format("warpemu: warning: cannot write reports to '{}': {}\n", name, std::strerror(errno)));
  return nullptr;
}

std::string advice_for(const std::filesystem::path& library) {
  const std::string file = library.filename();
  if (const auto advice = internal::closed_library_advice(file)) return *advice;
  if (!file.starts_with("libcudart")) return internal::static_runtime_advice("'" + library.string() + "'");
  return fmt::format(
      "NVIDIA's CUDA runtime, '{}', was loaded in place of warpemu's, and works only with NVIDIA's driver\n"
      "note: if the program has an RPATH, give --preload to 'warpemu exec' or 'warpemu env'\n"
      "note: warpemu has libcudart.so.12 and libcudart.so.13, which must come first in LD_LIBRARY_PATH",
      library.string());
}

}  // namespace

void prepare_reports() {
  static std::once_flag once;
  std::call_once(once, [] { file_name = choose_file(); });
}

void report_from_signal(std::string_view lines) noexcept {
  write_lines(STDERR_FILENO, lines);
  const char* const name = file_name;
  if (const int file = name != nullptr ? open_file(name) : -1; file >= 0) {
    write_lines(file, lines);
    ::close(file);
  }
}

void report(std::string_view text) noexcept {
  if (text.empty()) return;
  try {
    prepare_reports();
    report_from_signal(std::string(text) + (text.ends_with('\n') ? "" : "\n"));
  } catch (const std::exception&) {
    report_from_signal(text);
  }
}

void explain_private_tables(const void* caller) {
  Dl_info place{};
  if (::dladdr(caller, &place) == 0) return;
  const std::filesystem::path library = place.dli_fname;
  // NVIDIA's compilers ask too, and do without.
  for (const char* compiler : {"libnvrtc", "libnvJitLink", "libnvvm"}) {
    if (library.filename().string().starts_with(compiler)) return;
  }
  static std::mutex mutex;
  static auto& told = *new std::set<const void*>();
  const std::scoped_lock lock(mutex);
  if (told.insert(place.dli_fbase).second) report("warpemu: error: " + advice_for(library));
}

}  // namespace warpemu::cuda
