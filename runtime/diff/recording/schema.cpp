// The names of these fields are part of the format.
#include "runtime/diff/recording/schema.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <nlohmann/json.hpp>

#include "runtime/api/messages.hpp"
#include "runtime/diff/recording/recording.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& node, const std::optional<T>& value) { node = value ? json(*value) : json(); }
  static void from_json(const json& node, std::optional<T>& value) {
    value = node.is_null() ? std::nullopt : std::optional(node.get<T>());
  }
};

namespace warpemu::cuda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayDescription, width, height, depth, format, channels, flags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinearResource, address, format, channels, width, height, pitch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ViewExtent, format, width, height, depth, first_level, last_level, first_layer,
                                   last_layer)

}  // namespace warpemu::cuda

namespace warpemu::diff {

// In the order of `Region::Kind`.
constexpr auto kind_names = std::to_array<std::string_view>({"allocation", "variable", "foreign", "array"});

void to_json(nlohmann::json& node, Region::Kind kind) { node = kind_names.at(static_cast<std::size_t>(kind)); }

void from_json(const nlohmann::json& node, Region::Kind& kind) {
  const auto name = node.get<std::string>();
  const auto* const found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) internal::refuse("{} is no kind of memory", internal::quote(name));
  kind = static_cast<Region::Kind>(found - kind_names.begin());
}

void to_json(nlohmann::json& node, const Region& region) {
  node = {{"kind", region.kind},     {"name", region.name},   {"address", region.address},
          {"before", region.before}, {"after", region.after}, {"varies", region.varies}};
  if (region.bystander) node["bystander"] = true;
}

void from_json(const nlohmann::json& node, Region& region) {
  node.at("kind").get_to(region.kind);
  node.at("name").get_to(region.name);
  node.at("address").get_to(region.address);
  node.at("before").get_to(region.before);
  node.at("after").get_to(region.after);
  node.at("varies").get_to(region.varies);
  region.bystander = node.value("bystander", false);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, card, driver, device, fmad)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unit, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayShape, description, levels, level)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageObject, handle, memory, is_pitched, array, sampling, view)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedLaunch, kernel, reason, units, grid, block, cluster, shared_bytes,
                                   cooperative, pending_launches, sync_depth, heap_bytes, arguments, regions, images,
                                   output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobResults::Buffer, name, address, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobResults, buffers, output, fault)

template <class Record>
std::string encode(const Record& record) {
  // A file's name need not be UTF-8.
  return nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The library would cast any number to a field's type, which is undefined for a large float.
static const nlohmann::json& with_whole_numbers(const nlohmann::json& root) {
  for (std::vector pending{&root}; !pending.empty();) {
    const nlohmann::json& node = *pending.back();
    pending.pop_back();
    if (node.is_number_float()) internal::refuse("{} is no integer of 64 bits", node.dump());
    if (!node.is_structured()) continue;
    for (const nlohmann::json& child : node) pending.push_back(&child);
  }
  return root;
}

template <class Record>
Record decode(std::string_view json) {
  try {
    return with_whole_numbers(nlohmann::json::parse(json)).get<Record>();
  } catch (const nlohmann::json::exception& error) {
    internal::refuse("{}", internal::abridge(error.what()));
  }
}

template std::string encode(const Provenance&);
template std::string encode(const RecordedLaunch&);
template std::string encode(const JobResults&);
template Provenance decode(std::string_view);
template RecordedLaunch decode(std::string_view);
template JobResults decode(std::string_view);

}  // namespace warpemu::diff
