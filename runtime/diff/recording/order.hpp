// What `warpemu record` asks of the recorder in each process. It travels in the environment.
#pragma once

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace warpemu::diff {

struct RecordingOrder {
  /// A recorder that cannot write its draft leaves a file of this name.
  static constexpr const char* failure = "failure";

  /// Each process leaves a draft there, whose name sorts by its time.
  std::filesystem::path folder;
  /// The library that does the work.
  std::filesystem::path driver;
  /// Empty for all.
  std::vector<std::string> kernels;
  bool twice = false;
  /// How long to wait for work that may itself be waiting for the program.
  std::chrono::milliseconds patience{0};
  /// How long to wait for any other; zero for ever.
  std::chrono::milliseconds timeout{0};

  /// Throws `InputError` outside `warpemu record`.
  [[nodiscard]] static RecordingOrder from_environment();
  void put_in_environment() const;
};

/// Whether one of `names` is the kernel's, in PTX or in C++. An empty list chooses all.
[[nodiscard]] bool is_chosen(const std::string& kernel, std::span<const std::string> names);

}  // namespace warpemu::diff
