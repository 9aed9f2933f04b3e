#include "runtime/playground/worker/memory_view.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/cli/arrays/element.hpp"
#include "runtime/playground/worker/warp_view.hpp"

namespace warpemu::playground {
namespace {

using debugger::Range;
using debugger::Session;
using debugger::Symbol;

constexpr std::uint64_t most_values = 1024;
constexpr std::uint64_t longest_side = 640;

/// What no buffer can hold is shown as bytes.
isa::Type type_of(const Symbol& symbol) {
  return cli::find_element_type(isa::name_of(symbol.type)).value_or(isa::Type::b8);
}

std::uint64_t count_of(const Symbol& symbol) { return symbol.range.bytes / isa::bytes_of(type_of(symbol)); }

Range range_of(const Symbol& symbol, std::uint64_t first, std::uint64_t count) {
  Range range = symbol.range;
  range.address += first * isa::bytes_of(type_of(symbol));
  range.bytes = count * isa::bytes_of(type_of(symbol));
  return range;
}

Json describe_symbol(const Symbol& symbol) {
  return Json::object({{"name", symbol.name},
                       {"type", isa::name_of(type_of(symbol))},
                       {"shape", Json::array(symbol.shape)},
                       {"count", count_of(symbol)},
                       {"space", isa::name_of(symbol.range.space)}});
}

Json describe_values(const Session& session, const Symbol& symbol, std::uint64_t first, std::uint64_t count) {
  Json values = Json::array();
  if (count == 0) return values;
  std::vector<std::byte> bytes = session.read(range_of(symbol, first, count));
  const cli::Elements elements(type_of(symbol), bytes);
  for (std::size_t i = 0; i < elements.size(); ++i) values.push(cli::format_element(type_of(symbol), elements[i]));
  return values;
}

struct Layout {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t channels = 1;
};

/// Rows of the last extent, or of pixels when that is 3 or 4 bytes of colour. A flat buffer gets rows of a warp or
/// more.
Layout layout_of(const Symbol& symbol) {
  const std::vector<std::uint64_t>& shape = symbol.shape;
  const std::uint64_t count = count_of(symbol);
  if (shape.size() == 3 && type_of(symbol) == isa::Type::u8 && (shape[2] == 3 || shape[2] == 4)) {
    return {shape[1], shape[0], shape[2]};
  }
  std::uint64_t width = isa::warp_size;
  while (4 * width * width < count) width *= 2;
  if (shape.size() > 1) width = shape.back();
  return {width, (count + width - 1) / width};
}

/// In hexadecimal: red, green and blue, or else a level from 0 for `low` to 254 for `high`, and 255 for no number.
Json describe_image(const Session& session, const Symbol& symbol) {
  const isa::Type type = type_of(symbol);
  const auto [width, height, channels] = layout_of(symbol);
  const std::uint64_t x_step = (width + longest_side - 1) / longest_side;
  const std::uint64_t y_step = std::max((height + longest_side - 1) / longest_side, height > longest_side ? x_step : 1);
  const std::uint64_t shown_channels = std::min<std::uint64_t>(channels, 3);

  std::vector<double> samples;
  for (std::uint64_t y = 0; y < height; y += y_step) {
    const std::uint64_t first = y * width * channels;
    std::vector<std::byte> bytes =
        session.read(range_of(symbol, first, std::min(width * channels, count_of(symbol) - first)));
    const cli::Elements row(type, bytes);
    for (std::uint64_t x = 0; x < width; x += x_step) {
      for (std::uint64_t at = x * channels; at < (x * channels) + shown_channels; ++at) {
        samples.push_back(
            at >= row.size() ? NAN : static_cast<double>(channels > 1 ? row[at] : cli::value_of(type, row[at])));
      }
    }
  }

  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double sample : samples) {
    if (std::isfinite(sample)) std::tie(low, high) = std::pair(std::min(low, sample), std::max(high, sample));
  }
  const auto level_of = [&](double sample) -> unsigned {
    if (channels > 1) return static_cast<unsigned>(sample);
    if (!std::isfinite(sample)) return 255;
    // Halves, so that the widest range of doubles does not overflow.
    return high / 2 > low / 2 ? static_cast<unsigned>(254 * ((sample / 2 - low / 2) / (high / 2 - low / 2))) : 0;
  };
  std::string levels;
  for (const double sample : samples) {
    const unsigned level = level_of(sample);
    levels.append({"0123456789abcdef"[level / 16], "0123456789abcdef"[level % 16]});
  }
  return Json::object({{"width", (width + x_step - 1) / x_step},
                       {"height", (height + y_step - 1) / y_step},
                       {"channels", shown_channels},
                       {"levels", levels},
                       {"low", low},
                       {"high", high}});
}

Json describe_write(const std::optional<debugger::Write>& write) {
  if (!write) return {};
  Json view = Json::object({{"moment", write->moment}, {"lanes", write->lanes}});
  if (write->event) {
    view.add("warp", describe_id(write->event->warp));
    view.add("line", write->event->site.instruction->position.line);
  }
  return view;
}

}  // namespace

std::optional<Range> find_element(const Session& session, const Fields& element) {
  const std::vector<Symbol> symbols = session.symbols();
  const auto symbol = std::ranges::find(symbols, element.text("symbol"), &Symbol::name);
  if (symbol == symbols.end() || !element.has("index") || element.count("index") >= count_of(*symbol)) return {};
  return range_of(*symbol, element.count("index"), 1);
}

Json describe_memory(Session& session, const Fields& request) {
  const std::vector<Symbol> symbols = session.symbols();
  Json view = Json::object({{"symbols", Json::array(symbols, describe_symbol)}});
  if (symbols.empty()) return view;
  const auto named = std::ranges::find(symbols, request.text("symbol"), &Symbol::name);
  const Symbol& symbol = named != symbols.end() ? *named : symbols.front();
  const std::uint64_t count = count_of(symbol);
  const std::uint64_t first = request.count("first") < count ? request.count("first") : 0;
  view.add("symbol", describe_symbol(symbol));
  view.add("first", first);
  if (request.flag("asImage") && count > 0) {
    view.add("image", describe_image(session, symbol));
    return view;
  }
  // Whole rows, so that a column stays one from page to page.
  const std::uint64_t row = symbol.shape.size() > 1 && symbol.shape.back() <= most_values ? symbol.shape.back() : 1;
  const std::uint64_t page = most_values - (most_values % std::max<std::uint64_t>(row, 1));
  view.add("page", page);
  view.add("values", describe_values(session, symbol, first, std::min(page, count - first)));
  if (const auto element = find_element(session, request)) {
    view.add("write", describe_write(session.last_write({debugger::OnMemory{*element}})));
  }
  return view;
}

}  // namespace warpemu::playground
