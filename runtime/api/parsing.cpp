#include "runtime/api/parsing.hpp"

#include <utility>

#include "emulator/float_mode.hpp"
#include "frontend/frontend.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::internal {

ParsedPtx parse_ptx(const std::vector<PtxText>& texts, const isa::DeviceProfile& device) {
  if (texts.empty()) refuse("there is no PTX to load");
  const emulator::DefaultFloatMode mode;
  std::string messages;
  std::vector<isa::Module> units;
  const auto take = [&](frontend::LoadResult result) {
    for (const frontend::Diagnostic& diagnostic : result.diagnostics) messages += frontend::render(diagnostic);
    if (result.module) units.push_back(std::move(*result.module));
  };
  for (const PtxText& text : texts) take(frontend::load_module(text.text, text.name, device));
  const bool all_loaded = units.size() == texts.size();
  if (all_loaded) take(frontend::link_modules(std::exchange(units, {}), device));
  if (messages.ends_with('\n')) messages.pop_back();
  if (!all_loaded || units.empty()) throw PtxError(messages);
  return {std::make_shared<isa::Module>(std::move(units.front())), std::move(messages)};
}

}  // namespace warpemu::internal
