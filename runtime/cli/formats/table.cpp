#include "runtime/cli/formats/table.hpp"

#include <string>
#include <utility>
#include <vector>

#include "runtime/cli/error.hpp"
#include "runtime/cli/formats/dialect.hpp"
#include "runtime/cli/formats/fields.hpp"

namespace warpemu::cli {
namespace {

/// Of three digits, in a number of 64 bits.
constexpr std::uint64_t most_groups = 7;

/// Turns fields into elements in a scratch file, and keeps track of the table's shape.
class TableBuilder {
 public:
  TableBuilder(const File& source, Type type, const Dialect& dialect)
      : type_(type), dialect_(dialect), elements_(File::scratch(source.name(), source.size())) {}

  void add(const Field& field) {
    const bool skipped = column_++ < dialect_.skipped_columns;
    if (!field.text.empty()) row_is_empty_ = false;
    if (!skipped && !field.text.empty()) add_value(field.text);
    if (!skipped && field.text.empty() && lacks_value(field)) refuse_empty(column_);
    if (field.ends_row) end_row();
  }

  [[nodiscard]] Array finish() {
    elements_.append(pending_);
    if (count_ == 0) refuse("'{}' holds no numbers", elements_.name());
    if (width_ > 1 && rows_are_numbers_) {
      refuse(
          "'{}' names one column but has {}; if its commas are decimal marks or stand between thousands, save it "
          "without them, and if not, name each column",
          elements_.name(), width_);
    }
    if (even_ && dialect_.may_have_labels) {
      refuse(
          "'{}' names {} but has {}; if the first holds the rows' labels, save it without them, and if not, name "
          "each column or put '# ' before the title",
          elements_.name(), counted(dialect_.header_columns, "column"), width_);
    }
    const bool is_table = even_ && width_ > 1 && count_ > width_;
    return file_array(type_, is_table ? Shape{count_ / width_, width_} : Shape{count_}, elements_);
  }

 private:
  [[noreturn]] static void refuse_empty(std::uint64_t column) {
    refuse("column {} is empty; write nan or 0 for a missing value", column);
  }

  /// For an empty field, which may also be a part of an empty row or follow a last separator.
  [[nodiscard]] bool lacks_value(const Field& field) const {
    // This is how pandas writes a missing value in a single column.
    if (field.is_quoted && field.ends_row && column_ == 1 && width_ == 1) return true;
    return dialect_.separator != ' ' && !row_is_empty_ && column_ <= dialect_.last_named_column;
  }

  void add_value(const std::string& text) {
    const std::size_t expected_column = dialect_.skipped_columns + ++in_row_;
    if (dialect_.separator != ' ' && column_ != expected_column) refuse_empty(expected_column);
    rows_are_numbers_ = rows_are_numbers_ && in_row_ <= most_groups;
    if (rows_are_numbers_) row_text_.append(in_row_ > 1 ? "," : "").append(text);
    const Bits bits = parse_element(type_, plain_number(text, dialect_));
    const auto bytes = std::as_bytes(std::span(&bits, 1)).first(isa::bytes_of(type_));
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
    ++count_;
    if (pending_.size() >= chunk_bytes) elements_.append(std::exchange(pending_, {}));
  }

  void end_row() {
    column_ = 0;
    row_is_empty_ = true;
    if (!row_text_.empty() && !is_number(std::exchange(row_text_, {}))) rows_are_numbers_ = false;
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
  bool row_is_empty_ = true;
  /// Under a single name, each row so far could be one number that its commas have split.
  bool rows_are_numbers_ = dialect_.separator == ',' && dialect_.header_columns == 1;
  std::string row_text_;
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
