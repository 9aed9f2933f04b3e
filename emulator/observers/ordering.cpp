#include "emulator/observers/ordering.hpp"

#include <string_view>

namespace warpemu::emulator {

Ordering ordering_of(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (modifiers.has("volatile") || modifiers.has("cv")) return {.scope = Scope::device, .is_volatile = true};
  if (mnemonic == "mbarrier") return {modifiers.has("init") || modifiers.has("inval") ? Scope::none : Scope::cluster};
  const bool is_fence = (mnemonic == "fence" || mnemonic == "membar") && !modifiers.has("proxy");
  const bool releases = modifiers.has("release") || modifiers.has("acq_rel") || (is_fence && !modifiers.has("acquire"));
  const bool is_strong = is_fence || releases || mnemonic == "atom" || mnemonic == "red" || modifiers.has("reduce") ||
                         modifiers.has("relaxed") || modifiers.has("acquire");
  if (!is_strong || modifiers.has("proxy")) return {};
  return {modifiers.has("cta") ? Scope::block : modifiers.has("cluster") ? Scope::cluster : Scope::device, releases};
}

}  // namespace warpemu::emulator
