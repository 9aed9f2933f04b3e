#include "runtime/cli/formats/dialect.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "runtime/cli/arrays/element.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/formats/fields.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

constexpr std::uint64_t sample_bytes = std::uint64_t{1} << 20;
constexpr std::size_t sample_numbers = 200;
/// In the order in which they win a tie: `1,5;2,5` is two numbers.
constexpr std::string_view separators = ";\t|, ";

bool has_space(std::string_view field) { return field.find(' ') != std::string_view::npos; }

/// `field` read with the given decimal mark, if any other mark stands between groups of three digits.
std::optional<std::string> read_with(std::string_view field, char decimal_mark) {
  const char group_mark = has_space(field) ? ' ' : decimal_mark == '.' ? ',' : '.';
  const std::string_view whole = field.substr(0, field.find(decimal_mark));
  const auto groups = split(whole, group_mark);
  const std::string_view leading = groups[0].substr(std::min(groups[0].find_first_not_of("+-"), groups[0].size()));
  if (groups.size() > 1 && (leading.empty() || leading.size() > 3 || leading[0] == '0')) return std::nullopt;

  std::string plain(groups[0]);
  for (const std::string_view group : std::span(groups).subspan(1)) {
    if (group.size() != 3 || !std::ranges::all_of(group, is_digit)) return std::nullopt;
    plain += group;
  }
  if (whole.size() < field.size()) plain.append(".").append(field.substr(whole.size() + 1));
  return classify_literal(plain) == Literal::none ? std::nullopt : std::optional(plain);
}

struct Row {
  std::uint64_t line = 0;
  std::vector<std::string> fields;
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t quoted = 0;
  bool starts_quoted = false;
  bool is_whole = false;

  [[nodiscard]] std::size_t filled() const { return numbers + words; }
};

/// The first rows that are not empty; the last may be incomplete.
std::vector<Row> sample_rows(const Utf8Text& text, char separator) {
  FieldReader reader(text, separator, std::min(text.file.size(), sample_bytes));
  std::vector<Row> rows(1);
  std::size_t numbers = 0;
  for (const Field* field = reader.next(); field != nullptr && numbers < sample_numbers; field = reader.next()) {
    Row& row = rows.back();
    if (row.fields.empty()) row = {.line = field->line, .starts_quoted = field->is_quoted};
    row.quoted += field->is_quoted ? 1 : 0;
    row.fields.push_back(field->text);
    row.is_whole = field->ends_row;
    // `1,5 200,5` is far more likely two numbers than three, and the comma of `1,` is no decimal mark.
    if (is_number(field->text) && !field->text.ends_with(',') && !(separator == ',' && has_space(field->text))) {
      ++row.numbers;
      ++numbers;
    } else if (!field->text.empty()) {
      ++row.words;
    }
    if (field->ends_row && row.filled() == 0) row = {};
    if (field->ends_row && !row.fields.empty()) rows.emplace_back();
  }
  if (rows.back().filled() == 0) rows.pop_back();
  return rows;
}

/// Without what stands around an amount, as in `($5)`, `<=0.5` or `5 %`. A title such as `=== 2024 ===` has more.
std::string_view without_marks(std::string_view field) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"$", "€", "£", "¥", "₹", "¢", "(", ")", "<", ">", "=", "≤", "≥", "~", "≈", "±", "+", "-", "'"});
  constexpr int most_marks = 2;
  for (int count = 0; count < most_marks; ++count) {
    const auto* first = std::ranges::find_if(marks, [&](std::string_view mark) { return field.starts_with(mark); });
    if (first != marks.end()) field = trim(field.substr(first->size()));
    const auto* last = std::ranges::find_if(marks, [&](std::string_view mark) { return field.ends_with(mark); });
    if (last != marks.end()) field = trim(field.substr(0, field.size() - last->size()));
  }
  return field.ends_with('%') ? trim(field.substr(0, field.size() - 1)) : field;
}

/// A mistyped or missing number, which must be reported rather than skipped as a header.
bool is_spoilt_number(const std::string& field) {
  const std::string word = lower_case(field);
  if (word == "na" || word == "n/a" || word == "#n/a" || word == "null" || word == "none") return true;
  if (word.starts_with('#') && (word.ends_with('!') || word.ends_with('?'))) return true;
  if (word == "-" || word == "?") return true;
  const bool is_formula = word.size() > 1 && word[0] == '=' && word[1] >= 'a' && word[1] <= 'z';
  const std::string_view amount = without_marks(word);
  return is_formula || (!amount.empty() && (is_digit(amount[0]) || amount[0] == '.') &&
                        std::ranges::count_if(amount, is_digit) * 2 >= std::ssize(amount));
}

bool is_heading(const Row& row, char separator) {
  const auto first = std::ranges::find_if(row.fields, [](const std::string& field) { return !field.empty(); });
  if (first->starts_with('#') && !is_spoilt_number(*first)) return true;
  if (is_number(*first) || is_spoilt_number(*first)) return false;
  // Blanks also split an amount such as `$ 5`, and a title such as "Results for 2024".
  if (separator == ' ' && row.filled() == 2 && row.numbers == 1 && is_spoilt_number(*first + *std::next(first)))
    return false;
  return row.numbers == 0 || (separator == ' ' && row.words >= row.numbers);
}

std::size_t leading_empty_fields(const Row& row) {
  const auto first = std::ranges::find_if(row.fields, [](const std::string& field) { return !field.empty(); });
  return static_cast<std::size_t>(first - row.fields.begin());
}

std::optional<char> find_decimal_mark(std::span<const Row> rows, char separator) {
  for (const Row& row : rows) {
    for (const std::string& field : row.fields) {
      const bool with_point = read_with(field, '.').has_value();
      if (with_point != read_with(field, ',').has_value()) return with_point ? '.' : ',';
    }
  }
  // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
  const auto has_comma = [](const Row& row) {
    return row.numbers > 1 && std::ranges::any_of(row.fields, [](const std::string& field) {
             return field.find(',') != std::string::npos;
           });
  };
  return separator == ';' && std::ranges::any_of(rows, has_comma) ? std::optional(',') : std::nullopt;
}

std::size_t last_filled_column(const Row& row) {
  const auto last = std::find_if(row.fields.rbegin(), row.fields.rend(), std::not_fn(&std::string::empty));
  return static_cast<std::size_t>(row.fields.rend() - last);
}

bool counts_rows(std::span<const Row> body) {
  std::uint64_t number = 0;
  return body.size() > 1 && std::ranges::all_of(body, [&](const Row& row) {
           return !row.is_whole || to_count(row.fields.front()) == ++number;
         });
}

/// R's `write.table` gives the labels of the rows no place in the header. Unless told not to, it quotes both.
void note_short_header(const Row& header, std::span<const Row> body, Dialect& dialect) {
  if (header.fields.front().starts_with('#')) return;
  const auto has_label = [](const Row& row) { return row.starts_quoted && (!row.is_whole || row.quoted == 1); };
  if (header.quoted == header.words && std::ranges::all_of(body, has_label)) {
    dialect.skipped_columns = 1;
    ++dialect.last_named_column;
    return;
  }
  const bool is_numbered =
      std::ranges::all_of(body, [](const Row& row) { return !row.is_whole || to_count(row.fields.front()); });
  // One name, or several between blanks, may well be a title.
  dialect.may_have_labels = dialect.separator != ' ' && header.words > 1 ? is_numbered : counts_rows(body);
}

void note_header(const Row& header, std::span<const Row> body, Dialect& dialect) {
  const Row& first = body.front();
  dialect.header_columns = header.words;
  dialect.last_named_column = last_filled_column(header);
  const std::size_t unnamed = leading_empty_fields(header);
  // An empty column that has a name has lost its values.
  if (header.words > first.filled()) dialect.skipped_columns = std::min(dialect.skipped_columns, unnamed);
  if (header.words + 1 != first.filled()) return;
  // pandas and R's `write.csv` label the rows in a column without a name.
  if (unnamed == dialect.skipped_columns + 1) {
    dialect.skipped_columns = unnamed;
  } else if (unnamed == 0 && dialect.skipped_columns == 0 && header.fields.size() < first.fields.size()) {
    note_short_header(header, body, dialect);
  }
}

struct Candidate {
  Dialect dialect;
  /// How well the separator explains the text: more numbers in a row, and less of anything else.
  double score = -std::numeric_limits<double>::infinity();
  /// All its rows hold the same count of numbers, more than one, and nothing else.
  bool is_regular = false;
};

Candidate try_separator(const Utf8Text& text, char separator) {
  const std::vector<Row> rows = sample_rows(text, separator);
  const auto first = std::ranges::find_if(rows, [&](const Row& row) { return !is_heading(row, separator); });
  Candidate candidate{.dialect = {.separator = separator}};
  if (first == rows.end()) return candidate;

  const std::span body(first, rows.end());
  Dialect& dialect = candidate.dialect;
  dialect.first_line = first->line;
  dialect.decimal_mark = find_decimal_mark(body, separator);
  if (separator != ' ')
    dialect.skipped_columns = leading_empty_fields(std::ranges::min(body, {}, leading_empty_fields));
  if (first != rows.begin()) note_header(*(first - 1), body, dialect);
  double balance = 0;
  for (const Row& row : body) balance += static_cast<double>(row.numbers) - static_cast<double>(row.words);
  // Headings count as rows, or a wrong separator could win by taking most of the table for them.
  candidate.score = balance / static_cast<double>(rows.size());
  candidate.is_regular = first->numbers > 1 && std::ranges::all_of(body, [&](const Row& row) {
                           return row.words == 0 && (!row.is_whole || row.numbers == first->numbers);
                         });
  return candidate;
}

}  // namespace

bool is_number(std::string_view field) { return read_with(field, '.') || read_with(field, ','); }

Dialect detect_dialect(const Utf8Text& text) {
  Candidate best;
  for (const char separator : separators) {
    const Candidate candidate = try_separator(text, separator);
    // Blanks find more numbers than tabs do where spaces stand between thousands, but in ragged rows.
    const bool splits_thousands = separator == ' ' && best.is_regular && !candidate.is_regular;
    if (candidate.score > best.score && !splits_thousands) best = candidate;
  }
  return best.dialect;
}

std::string plain_number(std::string_view field, const Dialect& dialect) {
  if (dialect.decimal_mark != ',' && field.find_first_of(", ") == std::string_view::npos) return std::string(field);
  if (dialect.decimal_mark) {
    if (const auto plain = read_with(field, *dialect.decimal_mark)) return *plain;
    if (is_number(field))
      refuse("{} does not have the decimal mark of the others, '{}'", quote(field), *dialect.decimal_mark);
    return std::string(field);
  }
  const auto with_point = read_with(field, '.');
  const auto with_comma = read_with(field, ',');
  if (with_point && with_comma && with_point != with_comma) {
    refuse("{} could be {} or {}; save it as one of these", quote(field), *with_point, *with_comma);
  }
  return with_point.value_or(with_comma.value_or(std::string(field)));
}

}  // namespace warpemu::cli
