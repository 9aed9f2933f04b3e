// What to tell the user of a program that warpemu cannot run. Both `warpemu exec` and the libraries say it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace warpemu::internal {

[[nodiscard]] inline std::string static_runtime_advice(std::string_view program) {
  return fmt::format(
      "{} has NVIDIA's CUDA runtime linked in statically, which works only with NVIDIA's driver; link it as a shared "
      "library instead\n"
      "note: with nvcc, add -cudart shared\n"
      "note: with Make, rebuild with NVCC_APPEND_FLAGS='-cudart shared', and replace any -lcudart_static by -lcudart\n"
      "note: with CMake, configure with -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared, and replace any CUDA::cudart_static by "
      "CUDA::cudart",
      program);
}

/// Nothing unless `file`, such as `libcublas.so.13`, is one of NVIDIA's libraries of kernels.
[[nodiscard]] inline std::optional<std::string> closed_library_advice(std::string_view file) {
  struct Library {
    std::string_view prefix;
    std::string_view name;
    std::string_view alternative;
  };
  static constexpr auto libraries = std::to_array<Library>({
      {"libcublas", "cuBLAS", "CUTLASS, a kernel of your own or a host BLAS"},
      {"libcudnn", "cuDNN", "CUTLASS or kernels of your own"},
      {"libcufft", "cuFFT", "kernels of your own or FFTW"},
      {"libcurand", "cuRAND's host API", "its device API, <curand_kernel.h>"},
      {"libcusolver", "cuSOLVER", "kernels of your own or LAPACK"},
      {"libcusparse", "cuSPARSE", "CUB or kernels of your own"},
      {"libcutensor", "cuTENSOR", "CUTLASS or kernels of your own"},
      {"libnpp", "NPP", "kernels of your own"},
      {"libnvjpeg", "nvJPEG", "libjpeg"},
      {"libnccl", "NCCL", "MPI or peer copies"},
  });
  const auto* library = std::ranges::find_if(libraries, [&](const Library& l) { return file.starts_with(l.prefix); });
  if (library == libraries.end()) return std::nullopt;
  return fmt::format(
      "{} ({}) cannot run on warpemu: it is machine code, and needs private parts of NVIDIA's driver\n"
      "note: its calls fail; use {} instead",
      library->name, file, library->alternative);
}

}  // namespace warpemu::internal
