#include "emulator/observers/sanitizer/races/sites.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/state.hpp"
#include "emulator/observers/labels.hpp"

namespace warpemu::emulator::races {
namespace {

/// More than there are combinations of traits.
constexpr std::size_t room_for_nameless = 256;

bool is_same_address(const isa::Operand& a, const isa::Operand& b) {
  const isa::Operand& first = a.elements[0];
  const isa::Operand& second = b.elements[0];
  return a.value == b.value && first.kind == second.kind && first.index == second.index && first.value == second.value;
}

/// A loop around `atom.cas` takes its first guess from a plain load, and a stale guess does no harm.
bool is_guess_for_swap(const Site& site) {
  constexpr std::size_t reach = 128;
  const isa::Instruction& load = *site.instruction;
  if (load.form->mnemonic != "ld") return false;
  const auto rest =
      std::span(site.function->body).subspan(static_cast<std::size_t>(&load - site.function->body.data()));
  return std::ranges::any_of(rest.first(std::min(rest.size(), reach)), [&](const isa::Instruction& later) {
    return later.form->mnemonic == "atom" && later.modifiers.has("cas") &&
           is_same_address(load.operands[1], later.operands[1]);
  });
}

Traits traits_of(const Site& site, AccessKind kind, bool is_delivery) {
  Traits traits{kind, ordering_of(*site.instruction), site.instruction->modifiers.has("aligned"), is_delivery};
  // A reducing copy reads its source as any other does.
  if (kind == AccessKind::load && site.instruction->form->mnemonic == "cp") traits.ordering = {};
  if (is_delivery && kind == AccessKind::store) traits.ordering = {};
  if (kind == AccessKind::atomic && traits.ordering.scope == Scope::none) traits.ordering.scope = Scope::device;
  if (traits.ordering.scope == Scope::none && is_guess_for_swap(site)) traits.ordering.scope = Scope::device;
  return traits;
}

}  // namespace

NumberedSite Sites::add(const WarpEvent& where, AccessKind kind, bool is_delivery) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = named_.try_emplace({where.site.instruction, kind, is_delivery});
  if (!is_new) return known->second;
  const std::shared_ptr<const isa::Module>& module = where.launch.executable->image->shared_module();
  modules_.emplace(module.get(), module);
  const Traits traits = traits_of(where.site, kind, is_delivery);
  if (origins_.size() + room_for_nameless >= traits_.size()) return known->second = add_nameless(traits);

  std::string line;
  for (const SourcePlace& place : source_places(*module, where.site))
    line += fmt::format("{}:{} ", place.file, place.line);
  const void* instruction = where.site.instruction;
  return known->second =
             append({module, where.site, line.empty() ? instruction : lines_.emplace(line, instruction).first->second},
                    traits);
}

NumberedSite Sites::nameless(const Traits& traits) {
  const std::scoped_lock lock(mutex_);
  return add_nameless(traits);
}

NumberedSite Sites::add_nameless(const Traits& traits) {
  const auto [known, is_new] = nameless_.try_emplace(traits);
  if (is_new) known->second = append({}, traits);
  return known->second;
}

NumberedSite Sites::append(Origin origin, const Traits& traits) {
  traits_[origins_.size()] = traits;
  origins_.push_back(std::move(origin));
  return {static_cast<unsigned>(origins_.size() - 1), traits};
}

Sites::Origin Sites::origin(unsigned number) const {
  const std::scoped_lock lock(mutex_);
  return origins_[number];
}

}  // namespace warpemu::emulator::races
