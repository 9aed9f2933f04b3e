// Runs the stages of the front end: decoding, parsing and resolution.
#include "frontend/frontend.hpp"

#include <utility>

#include "frontend/resolution/resolver.hpp"
#include "frontend/source/foreign.hpp"
#include "frontend/source/reporter.hpp"
#include "frontend/source/source.hpp"
#include "frontend/syntax/parser.hpp"

namespace warpemu::frontend {

LoadResult load_module(std::string_view bytes, std::string name, const isa::DeviceProfile& device) {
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

}  // namespace warpemu::frontend
