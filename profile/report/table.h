// One table, written as aligned text, Markdown, CSV or JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/query/options/options.h"
#include "profile/query/select/selection.h"

namespace profscope {

// `shown` is what aligned text prints. CSV and JSON carry the value itself, unscaled.
struct Cell {
  enum class Kind : uint8_t { kEmpty, kText, kDigits, kNumber, kList };
  Kind kind = Kind::kEmpty;
  std::string shown;
  std::string csv;   // for text, before quoting
  std::string json;  // for a number or a list

  static Cell text(std::string_view text);
  // A fixed-point value is written out in CSV. In JSON it stays an integer, as in the API.
  static Cell number(int64_t value, std::string shown = {}, int decimals = 0);
  static Cell real(double value, std::string shown);  // empty in CSV unless finite
  static Cell flag(bool value, std::string shown);
  // A number that JSON carries as a string, since it may not fit a double.
  static Cell digits(const std::string& number);
  static Cell list(std::span<const std::string> items, std::string_view separator);
};

class ReportTable {
 public:
  using JsonFields = std::function<void(JsonWriter&)>;

  explicit ReportTable(std::vector<std::string> columns);

  void add_row(std::vector<Cell> row);  // one cell for each column

  // Each has a header row. Numbers align to the right.
  std::string text() const;
  std::string markdown() const;
  std::string csv() const;
  // {...fields, "rows": [{column: value}], "row_count": N}
  std::string json(const JsonFields& fields = {}) const;
  // Whichever the options choose. `heading` is plain text, which CSV and JSON leave out.
  std::string render(const Options& options, std::string_view heading = {},
                     const JsonFields& fields = {}) const;

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<Cell>> rows_;
};

// Plain text, as Markdown if the options ask for that.
std::string render_heading(const Options& options, std::string_view heading);

inline bool wants_data(const Options& options) { return options.csv || options.json; }

// A value of the selection's sample type, for CSV and JSON.
Cell value_cell(const Selection& selection, int64_t value);

// total, unit, type and decimals; census and base_census for a gauge.
void write_value_fields(JsonWriter& json, const Selection& selection);

// `table` as CSV, or as JSON with those fields.
std::string render_data(const ReportTable& table, const Selection& selection,
                        const Options& options);

// These count characters, not bytes.
size_t character_count(std::string_view text);
std::string_view first_characters(std::string_view text, size_t count);
std::string pad_left(std::string_view text, size_t width);

}  // namespace profscope
