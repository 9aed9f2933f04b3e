#include "runtime/api/device_file.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "frontend/source/decoding.hpp"
#include "runtime/api/device_keys.hpp"
#include "runtime/api/input_file.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/toml.hpp"

namespace warpemu::internal {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::size_t largest_file_mib = 1;
constexpr std::array architectures = {20U, 21U, 30U, 32U, 35U, 37U, 50U, 52U, 53U, 60U,
                                      61U, 62U, 70U, 72U, 75U, 80U, 86U, 87U, 89U, 90U};

// Each `read` throws `InputError` with what it expected.

template <class Number>
void read(const toml::node& node, const DeviceKey& key, Number* member) {
  const auto number = node.is_number() ? node.value<Number>() : std::nullopt;
  if (!number || !(*number >= static_cast<Number>(key.least) && *number <= static_cast<Number>(key.most))) {
    refuse("a {}number from {} to {}", std::is_integral_v<Number> ? "whole " : "", key.least, key.most);
  }
  *member = *number;
}

void read(const toml::node& node, const DeviceKey& /*key*/, bool* member) {
  if (!node.is_boolean()) refuse("true or false");
  *member = node.value_or(false);
}

void read(const toml::node& node, const DeviceKey& key, std::string* member) {
  *member = node.value_or(std::string());
  if (member->size() < key.least || member->size() > key.most || std::ranges::any_of(*member, frontend::is_control))
    refuse("one line of {} to {} bytes in \"quotes\"", key.least, key.most);
}

void read(const toml::node& node, const DeviceKey& key, KeyList list) {
  const toml::array* items = node.as_array();
  const std::size_t room = list.values.size();
  if (items == nullptr || items->size() > room || (list.is_full && items->size() != room))
    refuse("a list of {}{} numbers in [brackets]", list.is_full ? "" : "up to ", room);
  std::ranges::fill(list.values, 0);
  for (std::size_t i = 0; i < items->size(); ++i) read((*items)[i], key, &list.values[i]);
}

template <class Value>
std::string spell(Value* member) {
  return fmt::format("{}", *member);
}

/// It has no control characters.
std::string spell(std::string* member) {
  std::string text = "\"";
  for (const char c : *member) text.append(c == '"' || c == '\\' ? 1 : 0, '\\').push_back(c);
  return text + '"';
}

std::string spell(KeyList list) {
  return fmt::format("[{}]", fmt::join(list.values.begin(), std::ranges::find(list.values, 0U), ", "));
}

/// What is wrong among values that are each within their range; empty if nothing is.
std::string find_conflict(const DeviceDescription& device) {
  const isa::DeviceProfile& top = device.profile;
  const isa::Hardware& hardware = device.hardware;
  if (std::ranges::count(architectures, top.architecture) == 0)
    return fmt::format("architecture must be one of {}", fmt::join(architectures, ", "));
  if (std::max(top.max_grid[1], top.max_grid[2]) > 65535) return "max_grid can be at most 65535 in y and z";
  if (top.max_threads_per_block > 32 * top.max_warps_per_multiprocessor)
    return "a block of max_threads_per_block does not fit in max_warps_per_multiprocessor";
  if (top.max_shared_bytes_per_block + top.reserved_shared_bytes_per_block > top.shared_bytes_per_multiprocessor)
    return "max_shared_bytes_per_block, with the reserved bytes, does not fit in shared_bytes_per_multiprocessor";
  if (top.reserved_shared_bytes_per_block % 1024 != 0) return "reserved_shared_bytes_per_block must be 0 or 1024";
  if (hardware.caches.bank_bytes % 4 != 0) return "bank_bytes must be 4 or 8";
  if (hardware.memory.ecc_is_on && !hardware.memory.has_ecc) return "ecc_is_on needs has_ecc";
  return {};
}

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path) {
    try {
      // Each process reads it, and more than once.
      root_ = parse_toml(read_text_file(path, largest_file_mib, Pipes::refused));
    } catch (const toml::parse_error& error) {
      fail(error.source(), explain(error));
    }
  }

  DeviceDescription read_device() {
    check_version();
    const toml::node* base = root_.get("base");
    if (base != nullptr) {
      blame(base->source(), [&] { device_ = DeviceDescription(built_in_device(base->value_or(std::string()))); });
      device_.name = abridge(frontend::decode_text(path_.stem().string()));
    }
    read_section("", root_);
    for (const DeviceKey& key : keys_) {
      if (base != nullptr || given_.contains(&key)) continue;
      refuse("{}: {} is missing{}; give it, or take the rest from a device with a line such as base = \"k40\"",
             path_.string(), quote(key.name), key.section.empty() ? "" : fmt::format(" in [{}]", key.section));
    }
    if (const std::string conflict = find_conflict(device_); !conflict.empty())
      refuse("{}: {}", path_.string(), conflict);
    return device_;
  }

 private:
  [[noreturn]] void fail(const toml::source_region& place, std::string_view message) const {
    refuse("{}:{}: {}", path_.string(), place.begin.line, message);
  }

  template <class Action>
  void blame(const toml::source_region& place, const Action& action, const std::string& preface = {}) const {
    try {
      action();
    } catch (const InputError& error) {
      fail(place, preface + error.what());
    }
  }

  void check_version() const {
    const toml::node* version = root_.get("version");
    if (version == nullptr) refuse("{}: a device's file starts with version = {}", path_.string(), format_version);
    if (version->value_exact<std::int64_t>() != format_version)
      fail(version->source(), fmt::format("this warpemu reads devices of version {} only", format_version));
  }

  void read_section(std::string_view section, const toml::table& table) {
    for (const auto& entry : table) {
      const std::string_view name = entry.first.str();
      const toml::node& node = entry.second;
      if (section.empty() && (name == "version" || name == "base")) continue;
      const auto key =
          std::ranges::find_if(keys_, [&](auto& one) { return one.section == section && one.name == name; });
      if (key != keys_.end()) {
        const auto read_member = [&](auto member) { read(node, *key, member); };
        blame(node.source(), [&] { std::visit(read_member, key->member); }, quote(name) + " needs ");
        given_.insert(&*key);
      } else if (section.empty() && !name.empty() && std::ranges::count(keys_, name, &DeviceKey::section) != 0) {
        if (!node.is_table()) fail(node.source(), fmt::format("write [{}] as a section", name));
        read_section(name, *node.as_table());
      } else {
        blame(entry.first.source(), [&] { refuse_key(section, name); });
      }
    }
  }

  [[noreturn]] void refuse_key(std::string_view section, std::string_view name) const {
    std::vector<std::string_view> known;
    for (const DeviceKey& key : keys_) {
      if (key.name == name) {
        refuse("{} belongs {}", quote(name),
               key.section.empty() ? "before the first section" : fmt::format("in [{}]", key.section));
      }
      const std::string_view choice = key.section == section ? key.name : section.empty() ? key.section : "";
      if (!choice.empty() && std::ranges::count(known, choice) == 0) known.push_back(choice);
    }
    refuse_unknown("key", name, known);
  }

  const std::filesystem::path& path_;
  toml::table root_;
  DeviceDescription device_;
  const std::vector<DeviceKey> keys_ = keys_of(device_);
  std::set<const DeviceKey*> given_;
};

}  // namespace

const isa::DeviceProfile& built_in_device(std::string_view name) {
  if (const isa::DeviceProfile* device = isa::find_device(name)) return *device;
  std::vector<std::string_view> names;
  for (const isa::DeviceProfile& device : isa::device_profiles()) names.push_back(device.name);
  refuse_unknown("device", name, names);
}

std::vector<unsigned> clock_levels(const DeviceDescription& device) {
  std::set<unsigned> levels(device.hardware.clocks.levels_mhz.begin(), device.hardware.clocks.levels_mhz.end());
  levels.insert(device.profile.clock_mhz);
  levels.erase(0);
  return {levels.begin(), levels.end()};
}

DeviceDescription read_device_file(const std::filesystem::path& path) { return Reader(path).read_device(); }

std::string device_file_text(DeviceDescription device) {
  std::string text = fmt::format("version = {}\n", format_version);
  std::string_view section;
  for (const DeviceKey& key : keys_of(device)) {
    if (key.section != section) text += fmt::format("\n[{}]\n", section = key.section);
    const std::string line =
        fmt::format("{} = {}", key.name, std::visit([](auto member) { return spell(member); }, key.member));
    text += key.meaning.empty() ? line + '\n' : fmt::format("{:<40}  # {}\n", line, key.meaning);
  }
  return text;
}

}  // namespace warpemu::internal
