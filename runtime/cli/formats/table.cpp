#include "runtime/cli/formats/table.hpp"

#include <string>
#include <utility>
#include <vector>

#include "runtime/cli/error.hpp"
#include "runtime/cli/formats/dialect.hpp"
#include "runtime/cli/formats/fields.hpp"

namespace warpemu::cli {
namespace {

/// Turns fields into elements in a scratch file, and keeps track of the table's shape.
class TableBuilder {
 public:
  TableBuilder(const File& source, Type type, const Dialect& dialect)
      : type_(type), dialect_(dialect), elements_(File::scratch(source.name(), source.size())) {}

  void add(const Field& field) {
    const bool skipped = column_++ < dialect_.skipped_columns;
    if (!skipped && !field.text.empty()) add_value(field.text);
    if (field.ends_row) end_row();
  }

  [[nodiscard]] Array finish() {
    elements_.append(pending_);
    if (count_ == 0) refuse("'{}' holds no numbers", elements_.name());
    if (dialect_.separator == ',' && dialect_.header_columns == 1 && width_ == 2 && only_integers_ &&
        isa::is_float(type_)) {
      refuse(
          "'{}' names one column but has two; if its commas are decimal marks, save it with points, and if not, "
          "name both columns",
          elements_.name());
    }
    const bool is_table = even_ && width_ > 1 && count_ > width_;
    return file_array(type_, is_table ? Shape{count_ / width_, width_} : Shape{count_}, elements_);
  }

 private:
  void add_value(const std::string& text) {
    const std::size_t expected_column = dialect_.skipped_columns + ++in_row_;
    if (dialect_.separator != ' ' && column_ != expected_column) {
      refuse("column {} is empty; write nan or 0 for a missing value", expected_column);
    }
    only_integers_ = only_integers_ && classify_literal(text) == Literal::integer;
    const Bits bits = parse_element(type_, plain_number(text, dialect_));
    const auto bytes = std::as_bytes(std::span(&bits, 1)).first(isa::bytes_of(type_));
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
    ++count_;
    if (pending_.size() >= chunk_bytes) elements_.append(std::exchange(pending_, {}));
  }

  void end_row() {
    column_ = 0;
    const std::uint64_t values = std::exchange(in_row_, 0);
    if (width_ == 0) width_ = values;
    if (values == 0 || values == width_) return;
    // A list may be wrapped anywhere, but in a table a short row has lost a value.
    if (dialect_.separator != ' ') refuse("this row has {}, but the first has {}", counted(values, "value"), width_);
    even_ = false;
  }

  Type type_;
  Dialect dialect_;
  File elements_;
  std::vector<std::byte> pending_;
  std::uint64_t count_ = 0;
  std::uint64_t width_ = 0;
  std::uint64_t in_row_ = 0;
  std::uint64_t column_ = 0;
  bool even_ = true;
  bool only_integers_ = true;
};

}  // namespace

Array read_table(const File& file, Type type) {
  if (!is_text(file)) refuse("'{}' is not text; for raw values, put raw: before its name", file.name());
  const Utf8Text text = as_utf8(file);
  const Dialect dialect = detect_dialect(text);
  FieldReader reader(text, dialect.separator, text.file.size());
  TableBuilder table(file, type, dialect);
  while (const Field* field = reader.next()) {
    try {
      if (field->line >= dialect.first_line) table.add(*field);
    } catch (const InputError& error) {
      refuse("'{}', line {}: {}", file.name(), field->line, error.what());
    }
  }
  return table.finish();
}

void write_table(const Array& array, char separator, OutputFile& out) {
  const std::uint64_t width = array.shape.size() > 1 ? array.shape.back() : 1;
  std::string text;
  for_each_chunk(array, [&](std::uint64_t first, Elements elements) {
    text.clear();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      text += format_element(array.type, elements[i]);
      text += (first + i + 1) % width == 0 ? '\n' : separator;
    }
    out.write(text);
  });
}

}  // namespace warpemu::cli
