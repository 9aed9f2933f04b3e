// The processes of an MPI job share their options, but must not share their files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpemu::internal {

/// Empty outside an MPI job.
[[nodiscard]] inline std::string_view mpi_rank() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    const char* const value = std::getenv(variable);
    const std::string_view rank = value != nullptr ? value : "";
    if (!rank.empty() && rank.find_first_not_of("0123456789") == std::string_view::npos) return rank;
  }
  return {};
}

/// `reports.3.txt` for `reports.txt` in rank 3. A device or a pipe stays shared.
[[nodiscard]] inline std::filesystem::path file_of_this_rank(std::filesystem::path path) {
  const std::string_view rank = mpi_rank();
  std::error_code error;
  if (rank.empty() || path.empty() || std::filesystem::is_other(path, error)) return path;
  return path.replace_extension(std::string(rank) + path.extension().string());
}

}  // namespace warpemu::internal
