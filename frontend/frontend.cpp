// Runs the stages of the front end: decoding, parsing and resolution.
#include "frontend/frontend.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "frontend/limits.hpp"
#include "frontend/resolution/device_runtime.hpp"
#include "frontend/resolution/resolver.hpp"
#include "frontend/source/foreign.hpp"
#include "frontend/source/reporter.hpp"
#include "frontend/source/source.hpp"
#include "frontend/syntax/parser.hpp"

namespace warpemu::frontend {

LoadResult load_module(std::string_view bytes, std::string name, const isa::DeviceProfile& device) {
  if (bytes.size() > limits::text_bytes) {
    std::string message = fmt::format("the PTX is larger than the limit of {} GiB", limits::text_bytes / limits::gib);
    return {.diagnostics = {{.file = std::move(name), .position = {1, 1}, .message = std::move(message)}}};
  }
  const Source source(std::move(name), bytes);
  if (auto error = recognise_foreign_file(bytes, source)) return {.diagnostics = {std::move(*error)}};

  Reporter reporter(source);
  syntax::Parser parser(source.code(), reporter);
  Resolver resolver(source, device, reporter);
  while (!reporter.is_full()) {
    const auto statement = parser.next();
    if (!statement) break;
    resolver.read(*statement);
  }
  isa::Module module = resolver.finish();
  if (reporter.has_errors()) return {.diagnostics = reporter.take_diagnostics()};
  return {std::move(module), reporter.take_diagnostics()};
}

std::string print_for_assembler(isa::Module module, const isa::DeviceProfile& device) {
  const isa::Header header = module.header;
  if (header.architecture >= 90 && std::ranges::count(module.functions, wait_function, &isa::Function::name) > 0) {
    module.header.variant = 0;
    for (const unsigned architecture : {75, 80, 86, 89}) {
      module.header.architecture = architecture;
      if (std::string text = print_module(module); load_module(text, {}, device).module) return text;
    }
    module.header = header;
  }
  return print_module(module);
}

}  // namespace warpemu::frontend
