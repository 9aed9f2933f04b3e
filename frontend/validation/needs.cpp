#include "frontend/validation/needs.hpp"

#include <string>

#include <fmt/core.h>

#include "isa/reference.hpp"

namespace warpemu::frontend {
namespace {

bool has_target(const isa::Need& need, const isa::Header& header) {
  if (need.architecture > isa::newest_architecture) return false;
  if (need.variant != 0) return header.architecture == need.architecture && header.variant == need.variant;
  return header.architecture >= need.architecture;
}

}  // namespace

bool is_met(const isa::Need& need, const isa::Header& header) {
  return (header.version >= need.version && has_target(need, header)) != need.is_removal;
}

Complaint explain_need(const isa::Need& need, const isa::Header& header, std::string_view subject,
                       std::string_view where) {
  const std::string version = isa::version_name(need.version);
  const std::string target = isa::target_name(need.architecture, need.variant);
  if (need.is_removal) {
    return {where, fmt::format("{} was removed in PTX {}{}", subject, version,
                               need.architecture == 0 ? "" : " for " + target + " and later")};
  }
  if (need.architecture > isa::newest_architecture) {
    return {where, fmt::format("{} is unsupported: it needs {}", subject, target),
            fmt::format("warpemu runs the instruction set up to sm_{0}; compile for sm_{0}", isa::newest_architecture)};
  }
  if (!has_target(need, header)) {
    return {where,
            fmt::format("{} needs {}, but the module's target is {}", subject, target,
                        isa::target_name(header.architecture, header.variant)),
            fmt::format("use '.target {}', on a device that has it", target)};
  }
  return {where,
          fmt::format("{} needs PTX {}, but the module's version is {}", subject, version,
                      isa::version_name(header.version)),
          fmt::format("use '.version {}' or later", version)};
}

}  // namespace warpemu::frontend
