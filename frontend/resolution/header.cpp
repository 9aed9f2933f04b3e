// The versions and targets of PTX, and the rules for a module's header.
#include "frontend/resolution/header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "isa/reference.hpp"

namespace warpemu::frontend {
namespace {

/// The last minor version of each major one, from 1.
constexpr auto last_minor_versions = std::to_array<unsigned>({5, 3, 2, 3, 1, 5, 8, 8, 2});

struct KnownTarget {
  Text name;
  unsigned version;
};

// clang-format off
constexpr auto known_targets = std::to_array<KnownTarget>({
    {"sm_10", 10}, {"sm_11", 10}, {"sm_12", 12}, {"sm_13", 12}, {"sm_20", 20}, {"sm_21", 20},
    {"sm_30", 30}, {"sm_32", 40}, {"sm_35", 31}, {"sm_37", 41}, {"sm_50", 40}, {"sm_52", 41}, {"sm_53", 42},
    {"sm_60", 50}, {"sm_61", 50}, {"sm_62", 50}, {"sm_70", 51}, {"sm_72", 61}, {"sm_75", 63},
    {"sm_80", 70}, {"sm_82", 62}, {"sm_86", 71}, {"sm_87", 74}, {"sm_88", 73}, {"sm_89", 78},
    {"sm_90", 78}, {"sm_90a", 80},
    {"sm_100", 86}, {"sm_100a", 86}, {"sm_100f", 88}, {"sm_101", 86}, {"sm_101a", 86}, {"sm_101f", 88},
    {"sm_103", 88}, {"sm_103a", 88}, {"sm_103f", 88}, {"sm_110", 90}, {"sm_110a", 90}, {"sm_110f", 90},
    {"sm_120", 87}, {"sm_120a", 87}, {"sm_120f", 88}, {"sm_121", 88}, {"sm_121a", 88}, {"sm_121f", 88},
});
// clang-format on

constexpr auto target_options =
    std::to_array<Text>({"debug", "map_f64_to_f32", "texmode_unified", "texmode_independent"});

constexpr Text header_advice = "a module starts with .version, .target and .address_size, or has none of them";

/// Zero for what is not a number, or too large a one.
unsigned leading_number(Text text) {
  unsigned value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

bool is_architecture(Text name) { return name.starts_with("sm_") || name.starts_with("compute_"); }

const KnownTarget& target_named(Text name, const isa::DeviceProfile& device) {
  const std::string canonical = name.starts_with("compute_") ? fmt::format("sm_{}", name.substr(8)) : std::string(name);
  const auto* known = std::ranges::find(known_targets, canonical, &KnownTarget::name);
  if (known == known_targets.end()) {
    refuse(name, fmt::format("unknown target '{}'", name), fmt::format("the device's is sm_{}", device.architecture));
  }
  return *known;
}

bool runs_on(const isa::Header& header, const isa::DeviceProfile& device) {
  if (header.variant == 'a') return header.architecture == device.architecture;
  if (header.variant == 'f' && header.architecture / 10 != device.architecture / 10) return false;
  return header.architecture <= device.architecture;
}

}  // namespace

HeaderReader::HeaderReader(ModuleContext& context) : context_(context) {
  const isa::DeviceProfile& device = context.device;
  context.module.header = {device.ptx_version, device.architecture, device.architecture >= 90 ? 'a' : '\0'};
}

bool HeaderReader::read(const syntax::Statement& statement) {
  if (const auto* version = std::get_if<syntax::Version>(&statement.content)) {
    read_version(statement.text, version->number);
  } else if (const auto* target = std::get_if<syntax::Target>(&statement.content)) {
    read_target(statement.text, *target);
  } else if (const auto* size = std::get_if<syntax::AddressSize>(&statement.content)) {
    read_address_size(statement.text, size->bits);
  } else if (!std::holds_alternative<syntax::Unreadable>(statement.content)) {
    close();
    return false;
  }
  return true;
}

void HeaderReader::finish(bool has_sections) {
  close();
  if (!debug_.empty() && !has_sections) {
    context_.reporter.error(debug_, "the target says 'debug', but the module has no debugging sections",
                            "remove ', debug'");
  }
}

void HeaderReader::close() {
  if (std::exchange(stage_, Stage::closed) == Stage::after_version && !context_.reporter.has_errors()) {
    context_.reporter.error(version_, "'.version' must be followed by '.target'",
                            fmt::format("add '.target sm_{}'", context_.device.architecture));
  }
}

void HeaderReader::read_version(Text statement, Text number) {
  if (!version_.empty()) refuse(statement, "a second '.version'", "a file holds one module; split it here");
  version_ = statement;
  if (stage_ != Stage::start) refuse(statement, "'.version' must come first", std::string(header_advice));
  stage_ = Stage::after_version;

  const unsigned major = leading_number(number);
  const unsigned minor = leading_number(number.substr(number.find('.') + 1));
  const std::string newest = isa::version_name(context_.device.ptx_version);
  if (major == 0 || major > last_minor_versions.size() || minor > last_minor_versions.at(major - 1)) {
    refuse(number, fmt::format("unknown PTX version {}", number), fmt::format("the device's is {}", newest));
  }
  context_.module.header.version = major * 10 + minor;
  if (context_.module.header.version > context_.device.ptx_version) {
    context_.reporter.warn(number, fmt::format("PTX {} is newer than the device's {}", number, newest));
  }
}

void HeaderReader::read_target(Text statement, const syntax::Target& target) {
  // Inside a function it would narrow the features allowed from there on; that changes no result.
  if (context_.function_index) {
    if (is_architecture(target.names.front())) target_named(target.names.front(), context_.device);
    return;
  }
  if (stage_ == Stage::closed) refuse(statement, "'.target' must follow '.version'", std::string(header_advice));
  if (std::exchange(stage_, Stage::after_target) == Stage::start && !context_.reporter.has_errors()) {
    context_.reporter.error(statement, "'.version' is missing before '.target'", std::string(header_advice));
  }
  read_architecture(target.names.front());
  for (const Text name : std::span(target.names).subspan(1)) {
    is_architecture(name) ? read_architecture(name) : read_option(name);
  }
}

void HeaderReader::read_architecture(Text name) {
  const isa::DeviceProfile& device = context_.device;
  const KnownTarget& known = target_named(name, device);
  isa::Header& header = context_.module.header;
  header.architecture = leading_number(known.name.substr(3));
  header.variant = name.ends_with('a') || name.ends_with('f') ? name.back() : '\0';
  context_.require(name, name, {known.version});
  if (!runs_on(header, device)) {
    const Text relation = header.architecture > device.architecture ? "is newer than" : "does not run on";
    refuse(name,
           fmt::format("the target {} {} the device {} (sm_{})", name, relation, device.name, device.architecture),
           fmt::format("compile for sm_{} or older", device.architecture));
  }
}

void HeaderReader::read_option(Text name) {
  isa::Header& header = context_.module.header;
  if (std::ranges::count(target_options, name) == 0) {
    refuse(name, fmt::format("unknown target option '{}'", name), did_you_mean(name, target_options));
  }
  if (name == "debug") {
    context_.require(name, "the option 'debug'", {30});
    header.debug = true;
    debug_ = name;
  } else if (name == "map_f64_to_f32") {
    if (header.architecture >= 13) refuse(name, "'map_f64_to_f32' is only for targets before sm_13");
    header.map_f64_to_f32 = true;
  } else {
    context_.require(name, "a texture mode", {15});
    if (!texture_mode_.empty() && texture_mode_ != name) refuse(name, "a module has one texture mode");
    texture_mode_ = name;
    header.independent_texture_mode = name == "texmode_independent";
  }
}

void HeaderReader::read_address_size(Text statement, const syntax::Integer& bits) {
  const Stage stage = std::exchange(stage_, Stage::closed);
  if (stage != Stage::after_target && !context_.reporter.has_errors()) {
    refuse(statement, "'.address_size' must directly follow '.version' and '.target'", std::string(header_advice));
  }
  context_.require(statement, "'.address_size'", {23});
  if (bits.value == 32) refuse(bits.text, "32-bit addresses are not supported", "compile for a 64-bit host");
  if (bits.value != 64) refuse(bits.text, "the address size must be 64");
}

}  // namespace warpemu::frontend
