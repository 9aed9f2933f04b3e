// What the functions of one program share while they are translated: constants and the places of variables.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "emulator/lowering/ir.hpp"
#include "emulator/lowering/lower.hpp"
#include "emulator/lowering/reach.hpp"

namespace warpemu::emulator {

class ProgramBuilder {
 public:
  ProgramBuilder(const ModuleImage& image, std::uint32_t kernel, const LoweringOptions& options);

  [[nodiscard]] ir::Program& program() { return program_; }
  [[nodiscard]] const ModuleImage& image() const { return image_; }
  [[nodiscard]] const isa::Module& module() const { return image_.module(); }
  [[nodiscard]] const LoweringOptions& options() const { return options_; }
  [[nodiscard]] const Reach& reach() const { return reach_; }

  [[nodiscard]] ir::Value constant(ir::Width width, std::uint64_t bits);

  /// The address, in its own space, of a variable that has the same one in every thread. For a shared variable, that
  /// is without the block's rank.
  [[nodiscard]] std::optional<std::uint64_t> fixed_address(std::uint32_t variable) const;
  /// What `.local` variables at module scope take, at the bottom of every thread's stack.
  [[nodiscard]] std::uint64_t module_local_bytes() const { return module_local_bytes_; }
  [[nodiscard]] std::uint32_t parameter_bytes() const { return parameter_bytes_; }

 private:
  void place_shared_variables();
  void place_other_variables(const isa::Function& kernel);

  const ModuleImage& image_;
  const LoweringOptions& options_;
  Reach reach_;
  ir::Program program_;
  std::map<std::pair<ir::Width, std::uint64_t>, ir::Value> constants_;
  std::map<std::uint32_t, std::uint64_t> addresses_;
  std::uint64_t module_local_bytes_ = 0;
  std::uint32_t parameter_bytes_ = 0;
};

}  // namespace warpemu::emulator
