// A job on a real GPU.
#pragma once

#include <map>
#include <string>

#include "runtime/cli/job/execution.hpp"
#include "runtime/diff/gpu/gpu.hpp"
#include "runtime/diff/gpu/image.hpp"

namespace warpemu::cli {

class GpuExecution : public Execution {
 public:
  /// Loads the PTX and makes room for everything. `optimises` is for the driver's compiler.
  GpuExecution(const Job& job, const diff::Driver& driver, bool optimises = true);

  /// Also those of variables, and the handles of images.
  [[nodiscard]] Addresses addresses() const override { return addresses_; }
  /// Takes the workspace to the GPU, and brings it back. Meanwhile it captures the process's standard output.
  [[nodiscard]] Ending run() override;

 private:
  void add_image(const ImageDeclaration& declaration);
  void set_limits() const;
  void submit();
  void queue_copy(const Copy& copy, cuda::StreamHandle stream);
  void queue_launch(const Launch& launch, cuda::FunctionHandle function, cuda::StreamHandle stream);

  diff::Gpu gpu_;
  cuda::ModuleHandle code_;
  Addresses addresses_;
  std::map<std::string, diff::GpuImage> images_;
};

}  // namespace warpemu::cli
