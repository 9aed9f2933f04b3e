// What a kernel may do, with all that it calls and launches, as far as that bears on recording it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

#include "isa/module.hpp"

namespace warpemu::diff {

struct Traits {
  /// The `.global` and `.const` ones that it names, or that their initialisers name.
  std::set<std::uint32_t> variables;
  /// It reads memory in a way that can wait for another grid or for the host.
  bool polls = false;
  bool has_atomics = false;
  bool prints = false;
  bool launches = false;
  bool uses_heap = false;
  bool uses_images = false;
  bool uses_image_references = false;
  bool uses_code_addresses = false;
  bool steers_graph = false;
  /// Clocks, and the numbers of multiprocessors, warp slots and grids.
  bool reads_machine_state = false;

  /// Whether two correct runs can give different results.
  [[nodiscard]] bool may_vary() const { return polls || has_atomics || prints || launches || reads_machine_state; }
};

[[nodiscard]] Traits traits_of(const isa::Module& module, std::uint32_t kernel);

[[nodiscard]] std::optional<std::uint32_t> find_kernel(const isa::Module& module, std::string_view name);

}  // namespace warpemu::diff
