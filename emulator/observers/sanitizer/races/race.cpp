#include "emulator/observers/sanitizer/races/race.hpp"

#include <functional>
#include <string>

#include <fmt/core.h>

#include "emulator/wording.hpp"

namespace warpemu::emulator::races {
namespace {

struct RaceKind {
  FindingKind kind;
  std::string_view parties;
};

constexpr RaceKind among_lanes{
    {"race", "warp-race", "Lanes need not run in step: put __syncwarp() between the accesses, or use a shuffle."},
    "between lanes of a warp"};
constexpr RaceKind among_warps{{"race", "block-race", "Put __syncthreads() between the accesses, or make both atomic."},
                               "between warps of a block"};
constexpr RaceKind among_blocks{
    {"race", "grid-race",
     "Make both accesses atomic, split the kernel in two, or put __threadfence() before the atomic that signals."},
    "between blocks"};
constexpr RaceKind among_grids{{"race", "nested-race",
                                "A child sees only what came before its launch, and only later work in its stream or a "
                                "tail launch sees what it did."},
                               "between grids of a nested launch"};
constexpr RaceKind among_streams{
    {"race", "stream-race", "Put both in one stream, or make one stream wait for an event of the other."},
    "between streams"};
constexpr RaceKind narrow_scope{
    {"race", "atomic-scope",
     "Give both accesses a scope that includes both threads, as atomicAdd has and atomicAdd_block has not."},
    "between atomics whose scope is too narrow"};
constexpr RaceKind early_use{
    {"race", "async-copy", "Wait for the copy's group or mbarrier first, and then for the thread that waited."},
    "with an asynchronous copy that has not been waited for"};

const RaceKind& kind_of(const Registry& registry, const Race& race) {
  if (race.earlier.moment() == Stamp::in_flight || registry.sites.traits(race.earlier.site()).is_delivery)
    return early_use;
  if (race.lacks_scope) return narrow_scope;
  if (race.actor.activity->root != race.other.activity->root) return among_streams;
  if (race.actor.activity != race.other.activity) return among_grids;
  if (race.actor.id != race.other.id) return among_blocks;
  return race.where != nullptr && race.earlier.warp() == race.where->warp.index ? among_lanes : among_warps;
}

/// Which of two lines came first is the schedule's doing.
Findings::Key key_of(const Registry& registry, const Race& race) {
  const void* later = registry.sites.origin(race.later.site()).line;
  const void* earlier = registry.sites.origin(race.earlier.site()).line;
  if (later == nullptr && race.where != nullptr) later = race.where->site.instruction;
  return std::less()(later, earlier) ? Findings::Key{later, earlier} : Findings::Key{earlier, later};
}

std::string describe(const Traits& traits, const Activity& activity, bool names_stream) {
  std::string text = fmt::format("{}{}", traits.ordering.is_volatile ? "volatile " : "", name_of(traits.kind));
  if (activity.kernel == nullptr) text += fmt::format(" by a transfer ({})", activity.name);
  return names_stream ? fmt::format("{} in {}", text, label_stream(activity.stream)) : text;
}

Evidence earlier_evidence(const Registry& registry, const Race& race, bool names_stream) {
  const Activity& activity = *race.other.activity;
  const Traits& traits = registry.sites.traits(race.earlier.site());
  Evidence evidence{"earlier " + describe(traits, activity, names_stream), activity.module, activity.kernel};
  const Sites::Origin origin = registry.sites.origin(race.earlier.site());
  if (origin.module != nullptr) evidence.stack = {origin.site};
  if (activity.kernel != nullptr && !traits.is_delivery) {
    evidence.thread = {race.other.index, point_at(race.earlier.thread(), activity.block_shape)};
  }
  return evidence;
}

/// Fills in the variable, and says where in it.
std::string locate(const GlobalMemory& memory, const Race& race, Finding& finding) {
  if (const Allocation* allocation = race.shadow.allocation) {
    finding.variable = plain_variable_name(allocation->name);
    return memory.describe(race.shadow.start + race.offset, 1);
  }
  const isa::Variable* nearest = nullptr;
  std::uint64_t start = 0;
  for (const auto& [variable, address] : race.where->launch.executable->program.variables) {
    if (variable->space != isa::Space::shared || address > race.offset || address < start) continue;
    nearest = variable;
    start = address;
  }
  if (nearest == nullptr) return fmt::format("at offset {} of shared memory", race.offset);
  finding.variable = plain_variable_name(nearest->name);
  return fmt::format("at offset {} of shared variable '{}'", race.offset - start, finding.variable);
}

}  // namespace

void report(Registry& registry, const GlobalMemory& memory, const Race& race) {
  const RaceKind& kind = kind_of(registry, race);
  registry.findings.report(kind.kind, key_of(registry, race), [&] {
    Finding finding;
    finding.message = fmt::format("race {}, {}", kind.parties, locate(memory, race, finding));
    const bool names_stream = &kind == &among_streams;
    const std::string what = describe(registry.sites.traits(race.later.site()), *race.actor.activity, names_stream);
    finding.evidence = {race.where != nullptr ? evidence_of(*race.where, race.lane, what) : Evidence{what},
                        earlier_evidence(registry, race, names_stream)};
    // A transfer has no line to show.
    if (race.where == nullptr) std::swap(finding.evidence[0], finding.evidence[1]);
    return finding;
  });
}

bool is_reported(Registry& registry, const Race& race) {
  return registry.findings.knows(kind_of(registry, race).kind, key_of(registry, race));
}

}  // namespace warpemu::emulator::races
