#include "runtime/playground/worker/language.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "emulator/observers/labels.hpp"
#include "frontend/frontend.hpp"
#include "isa/families/families.hpp"
#include "isa/special.hpp"
#include "isa/table/table.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/playground/worker/compilation.hpp"
#include "runtime/playground/worker/setup.hpp"

namespace warpemu::playground {
namespace {

/// More are runs such as `.m64n8k16` to `.m64n256k16`, which nobody picks from a list.
constexpr std::size_t most_words_in_a_slot = 40;

Json describe(const isa::Page& page) {
  std::set<std::string_view> modifiers;
  for (const isa::Form& form : page.forms) {
    for (const isa::Slot& slot : isa::parse_form(page, form).slots) {
      if (slot.words.size() <= most_words_in_a_slot) modifiers.insert(slot.words.begin(), slot.words.end());
    }
  }
  return Json::object({{"name", page.name},
                       {"help", page.help},
                       {"example", page.example},
                       {"forms", Json::array(page.forms, [](const isa::Form& form) { return form.syntax; })},
                       {"modifiers", Json::array(modifiers)}});
}

Json describe(const isa::SpecialFacts& special) {
  return Json::object({{"name", special.name}, {"help", special.help}, {"isVector", special.is_vector}});
}

Json describe(const isa::DeviceProfile& device) {
  return Json::object({{"name", device.name}, {"product", device.product}, {"architecture", device.architecture}});
}

Json describe(const frontend::Diagnostic& diagnostic) {
  return Json::object({{"line", diagnostic.position.line},
                       {"column", diagnostic.position.column},
                       {"isError", diagnostic.severity == frontend::Diagnostic::Severity::error},
                       {"message", diagnostic.message},
                       {"suggestion", diagnostic.suggestion}});
}

Json describe_kernel(const isa::Module& module, const isa::Function& kernel) {
  const auto parameter = [&](const isa::Operand& operand) {
    const isa::Variable& variable = module.variables.at(operand.index);
    return fmt::format(".{} {}", isa::name_of(variable.type), variable.name);
  };
  return Json::object(
      {{"name", internal::readable_name(kernel.name)}, {"parameters", Json::array(kernel.parameters, parameter)}});
}

}  // namespace

Json about() {
  const auto each = [](const auto& item) { return describe(item); };
  Json instructions = Json::array();
  for (const isa::Family* family : isa::families::all) {
    for (const isa::Page& page : family->pages) instructions.push(describe(page));
  }
  return Json::object({{"devices", Json::array(isa::device_profiles(), each)},
                       {"instructions", instructions},
                       {"specials", Json::array(isa::special_registers(), each)},
                       {"whyNoCompiler", why_cuda_cannot_be_compiled()}});
}

Json check(const Fields& setup) {
  const auto [module, diagnostics] =
      frontend::load_module(setup.text("ptx"), std::string(ptx_name), read_device(setup));
  Json reply = Json::object({{"diagnostics", Json::array(diagnostics, [](const auto& one) { return describe(one); })}});
  if (!module) return reply;

  Json kernels = Json::array();
  Json origins = Json::array();
  for (const isa::Function& function : module->functions) {
    if (function.is_kernel && function.is_defined) kernels.push(describe_kernel(*module, function));
    for (const isa::Instruction& instruction : function.body) {
      // Code that was inlined from a header belongs to the line that calls it.
      const auto places = emulator::source_places(*module, {.function = &function, .instruction = &instruction});
      const auto own =
          std::ranges::find_if(places, [](const auto& place) { return place.file.ends_with(source_name); });
      if (own != places.end()) origins.push(Json::object({{"ptx", instruction.position.line}, {"cuda", own->line}}));
    }
  }
  reply.add("kernels", kernels);
  reply.add("origins", origins);
  return reply;
}

}  // namespace warpemu::playground
