#include "runtime/cuda/code/launch_attributes.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {
namespace {

using enum LaunchAttributeId;

struct Rule {
  LaunchAttributeId id;
  /// Bits of `Holder`.
  unsigned holders;
  /// Of the value's first number.
  int least = INT_MIN;
  int most = INT_MAX;
  int initial = 0;
};

constexpr auto of_streams = static_cast<unsigned>(Holder::stream);
constexpr auto of_launches = static_cast<unsigned>(Holder::launch);
constexpr unsigned of_kernels = of_launches | static_cast<unsigned>(Holder::node);
constexpr unsigned of_all = of_kernels | of_streams;

/// As driver 580 has them on an H100.
constexpr auto rules = std::to_array<Rule>({
    {access_policy_window, of_all},
    {cooperative, of_kernels},
    {synchronization_policy, of_streams, 1, 4, -1},
    {cluster, of_kernels},
    {cluster_scheduling, of_kernels},
    {programmatic_serialization, of_launches},
    {programmatic_event, of_launches},
    {priority, of_all},
    {.id = sync_domain_map, .holders = of_all, .initial = 0x100},
    {sync_domain, of_all, 0, 1},
    {preferred_cluster, of_launches},
    {completion_event, of_launches},
    {device_updatable, of_kernels},
    {preferred_shared_carveout, of_kernels, -1, 100},
    {link_aware_scheduling, of_kernels, 0, 1},
});

const Rule& rule_for(LaunchAttributeId id, unsigned holders) {
  const auto* const rule = std::ranges::find(rules, id, &Rule::id);
  require(rule != rules.end() && (rule->holders & holders) != 0);
  return *rule;
}

void check_window(const LaunchAttributeValue& value) {
  constexpr int largest_window = 109;
  constexpr int persisting = 2;
  struct {
    DeviceAddress start;
    std::size_t bytes;
    float hit_ratio;
    int on_hit;
    int on_miss;
  } window{};
  std::memcpy(&window, &value, sizeof window);
  int most_bytes = 0;
  check(cuDeviceGetAttribute(&most_bytes, largest_window, 0));
  require(window.bytes <= static_cast<std::size_t>(most_bytes) && window.hit_ratio >= 0 && window.hit_ratio <= 1 &&
          window.on_miss != persisting);
}

}  // namespace

LaunchAttributeValue LaunchAttributes::get(LaunchAttributeId id) const {
  if (const auto found = values_.find(id); found != values_.end()) return found->second;
  LaunchAttributeValue value{};
  std::memcpy(&value, &rule_for(id, of_all).initial, sizeof value.number);
  return value;
}

LaunchAttributeValue LaunchAttributes::get(LaunchAttributeId id, Holder holder) const {
  return get(rule_for(id, static_cast<unsigned>(holder)).id);
}

void LaunchAttributes::set(LaunchAttributeId id, LaunchAttributeValue value, Holder holder) {
  const Rule& rule = rule_for(id, static_cast<unsigned>(holder));
  require(value.number >= rule.least && value.number <= rule.most);
  if (id == access_policy_window) check_window(value);
  // A node takes any number here.
  if (id == cluster_scheduling && holder == Holder::launch) require(value.number >= 0 && value.number <= 2);
  if (id == priority) value.number = std::clamp(value.number, greatest_priority, least_priority);
  if (id == device_updatable && value.number != 0) {
    refuse_loudly(Status::not_supported, "kernel nodes that the device can update are not supported");
  }
  values_[id] = value;
}

void LaunchAttributes::inherit_priority(const LaunchAttributes& stream) {
  if (const auto found = stream.values_.find(priority); found != stream.values_.end()) values_.insert(*found);
}

}  // namespace warpemu::cuda
