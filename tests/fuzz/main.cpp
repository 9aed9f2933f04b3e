// libFuzzer's entry points. `--target=NAME` chooses among the targets, so that they share one large program.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>

#include <warpemu/error.hpp>

#include "frontend/images/image_error.hpp"
#include "tests/fuzz/targets.hpp"

// Its header comes only with the sanitizers, which lint does not need.
extern "C" void __sanitizer_report_error_summary(const char* summary);  // NOLINT(readability-identifier-naming)

namespace warpemu::fuzz {
namespace {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  /// Of 16 changes, those that `mutate_ptx` makes. libFuzzer makes the others.
  unsigned word_changes = 0;
};

constexpr auto targets = std::to_array<Target>({
    {"ptx", read_ptx, 8},
    {"fat-binary", read_image},
    {"cubin", read_image},
    {"npy", read_npy},
    {"table", read_table},
    {"launch-file", read_launch_file},
    {"device-file", read_device_file},
    {"expression", read_expression},
    {"recording", replay_recording},
    {"kernel", run_kernels, 15},
    {"engines", run_kernels_on_both_engines, 16},
});

const Target* chosen = nullptr;

}  // namespace

std::filesystem::path saved_as(const char* name, std::string_view bytes) {
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

void found(const std::string& what) {
  __sanitizer_report_error_summary(what.c_str());
  std::abort();
}

}  // namespace warpemu::fuzz

using warpemu::fuzz::chosen;

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): they are libFuzzer's.
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t largest);

extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(int* count, char*** words) {
  for (const char* word : std::span(*words, *count)) {
    for (const auto& target : warpemu::fuzz::targets) {
      if (word == "--target=" + std::string(target.name)) chosen = &target;
    }
  }
  if (chosen == nullptr) warpemu::fuzz::found("--target=NAME must name a target");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    chosen->run({data, size});
  } catch (const warpemu::Error& error) {
    if (*error.what() == '\0') warpemu::fuzz::found("an error gives no cause");
  } catch (const warpemu::frontend::ImageError& error) {
    if (*error.what() == '\0') warpemu::fuzz::found("an error gives no cause");
  }
  return 0;
}

extern "C" [[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size,
                                                                              std::size_t largest, unsigned seed) {
  if (seed % 16 >= chosen->word_changes) return LLVMFuzzerMutate(data, size, largest);
  return warpemu::fuzz::mutate_ptx({data, size}, seed).copy(data, largest);
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
