// Runs ptxas, the judge of what is legal PTX, where it is installed.
#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

#include <doctest/doctest.h>
#include <unistd.h>

namespace warpemu::frontend::testing {

inline std::string run_ptxas(const std::string& arguments) {
  std::string output;
  FILE* pipe = popen(("PATH=\"$PATH:/usr/local/cuda/bin\" ptxas " + arguments + " 2>&1").c_str(), "r");
  REQUIRE(pipe != nullptr);
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  pclose(pipe);
  return output;
}

/// The table follows release 13.0, and later ones accept more.
inline bool has_ptxas() {
  const bool found = run_ptxas("--version").find("release 13.0") != std::string::npos;
  if (!found) MESSAGE("skipped: this test needs ptxas 13.0");
  return found;
}

/// The errors of ptxas, or nothing.
inline std::string assemble(const std::string& text, const std::string& options) {
  const auto file = std::filesystem::temp_directory_path() / ("warpemu-test-" + std::to_string(getpid()) + ".ptx");
  std::ofstream(file) << text;
  std::string output = run_ptxas("-w -o /dev/null " + options + " '" + file.string() + "'");
  std::filesystem::remove(file);
  return output;
}

}  // namespace warpemu::frontend::testing
