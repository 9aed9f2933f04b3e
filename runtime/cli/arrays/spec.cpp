#include "runtime/cli/arrays/spec.hpp"

#include <array>
#include <utility>

#include "runtime/cli/arrays/fills.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto fill_names = std::to_array<std::string_view>({"zeros", "iota", "random"});

/// `1000` or `480x640x3`.
std::optional<Shape> to_shape(std::string_view text) {
  if (const auto count = to_count(text)) return Shape{*count};
  Shape shape;
  for (const std::string_view part : split(text, 'x')) {
    const auto extent = to_count(part);
    if (!extent) return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
}

Iota parse_iota(const Cut& fill) {
  if (!fill.found) return {};
  const auto numbers = split(fill.tail, ',');
  if (numbers.size() > 2) refuse("iota takes a start and a step, as in iota:1,2");
  return {std::string(numbers[0]), std::string(numbers.size() == 2 ? numbers[1] : "1")};
}

Random parse_random(const Cut& fill) {
  if (!fill.found) return {};
  const auto numbers = split(fill.tail, ',');
  if (numbers.size() != 2 || numbers[0].empty()) refuse("random takes a lowest and a highest value, as in random:-1,1");
  return {std::string(numbers[0]), std::string(numbers[1])};
}

bool exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

/// Text that names no file, and does not look as if it were meant to, holds some other mistake.
bool could_be_file(std::string_view text, const fs::path& folder) {
  return (text.find_first_of("./") != std::string_view::npos && text.find(':') == std::string_view::npos) ||
         cli::exists(parse_data_file(text, folder).path) || parse_data_file(text, folder).format;
}

Type required_type(const ArraySpec& spec, const ArrayContext& context) {
  if (spec.type) return *spec.type;
  if (!context.default_type) refuse("a type is missing: write TYPE:COUNT[:FILL], as in f32:1000:iota");
  return *context.default_type;
}

Shape required_shape(const ArraySpec& spec, const ArrayContext& context) {
  if (spec.shape) return *spec.shape;
  if (!context.default_shape)
    refuse("a count is missing: write TYPE:COUNT[:FILL] with the count in digits, as in f32:1000:iota");
  return *context.default_shape;
}

Array make_list(const List& list, const ArraySpec& spec, const ArrayContext& context) {
  const std::uint64_t given = list.values.size();
  // `f32:1e6` is more likely meant as a count than as the value of a lone element.
  const Shape shape = given == 1 ? required_shape(spec, context) : spec.shape.value_or(Shape{given});
  if (given != 1 && given != count_of(shape)) {
    refuse("{} for {}: give one for each, or one for all", counted(given, "value"),
           counted(count_of(shape), "element"));
  }
  return listed_array(required_type(spec, context), shape, list.values);
}

Array make_from_file(const DataFile& file, const ArraySpec& spec, const ArrayContext& context) {
  Array array = read_array(file, spec.type ? spec.type : context.default_type);
  if (!spec.shape) return array;
  if (count_of(*spec.shape) != array.count()) {
    refuse("'{}' holds {}, not {}", file.path.string(), counted(array.count(), "value"), count_of(*spec.shape));
  }
  array.shape = *spec.shape;
  return array;
}

}  // namespace

Fill parse_fill(std::string_view text, const fs::path& folder) {
  if (text.empty()) refuse("the values are missing: give zeros, iota, random, a list or a file");
  const Cut fill = cut(text, ':');
  if (text == "zeros") return Zeros{};
  if (fill.head == "iota") return parse_iota(fill);
  if (fill.head == "random") return parse_random(fill);

  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  const auto values = split(bracketed ? text.substr(1, text.size() - 2) : text, ',');
  if (classify_literal(values[0]) != Literal::none) return List{{values.begin(), values.end()}};
  if (!could_be_file(text, folder)) {
    if (fill.head == "zeros") refuse("zeros takes no numbers");
    if (is_digit(text[0]) || text[0] == '-') refuse("{} is not a count or a number", quote(cut(values[0], ':').head));
    refuse_unknown("fill", fill.head, fill_names);
  }
  return parse_data_file(text, folder);
}

ArraySpec parse_array_spec(std::string_view text, const fs::path& folder) {
  ArraySpec spec;
  Cut field = cut(text, ':');
  spec.type = find_element_type(field.head);
  if (!spec.type) {
    const bool is_fill = std::ranges::find(fill_names, field.head) != fill_names.end();
    if (field.found && !is_fill && !could_be_file(text, folder)) spec.type = element_type(field.head);
    spec.fill = parse_fill(trim(text), folder);
    return spec;
  }
  if (!field.found) return spec;
  const Cut next = cut(field.tail, ':');
  spec.shape = to_shape(next.head);
  if (spec.shape) field = next;
  if (field.found) spec.fill = parse_fill(field.tail, folder);
  return spec;
}

Array make_array(const ArraySpec& spec, const ArrayContext& context) {
  if (spec.shape && spec.shape->size() > most_dimensions) {
    refuse("a shape has at most {} dimensions, not {}", most_dimensions, spec.shape->size());
  }
  const Fill* fill = spec.fill ? &*spec.fill : nullptr;
  if (const auto* file = std::get_if<DataFile>(fill)) return make_from_file(*file, spec, context);
  if (const auto* list = std::get_if<List>(fill)) return make_list(*list, spec, context);

  const Type type = required_type(spec, context);
  const Shape shape = required_shape(spec, context);
  if (const auto* iota = std::get_if<Iota>(fill)) return iota_array(type, shape, iota->start, iota->step);
  if (const auto* random = std::get_if<Random>(fill)) {
    const RandomStream stream(context.seed, context.name);
    return random->low.empty() ? random_array(type, shape, stream)
                               : random_array(type, shape, stream, random->low, random->high);
  }
  return generated_array(type, shape, [](std::uint64_t) { return Bits{0}; });
}

}  // namespace warpemu::cli
