#include "profile/report/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "profile/base/escape.h"
#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/report/markdown.h"

namespace profscope {
namespace {

struct TextColumn {
  size_t width = 0;
  bool is_numeric = false;
};

void append_aligned_row(std::string& out, std::span<const TextColumn> layout,
                        std::span<const Cell> row) {
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) line += "  ";
    const size_t room = layout[i].width - character_count(row[i].shown);
    if (layout[i].is_numeric) line.append(room, ' ');
    line += row[i].shown;
    if (!layout[i].is_numeric && i + 1 < row.size()) line.append(room, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  out += line + '\n';
}

void append_csv_row(std::string& out, std::span<const Cell> row) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) out += ',';
    const bool is_text = row[i].kind == Cell::Kind::kText || row[i].kind == Cell::Kind::kList;
    out += is_text ? csv_cell(row[i].csv) : row[i].csv;
  }
  out += '\n';
}

void write_json_cell(JsonWriter& json, const Cell& cell) {
  if (cell.kind == Cell::Kind::kText || cell.kind == Cell::Kind::kDigits) {
    json.value(cell.csv);
  } else {
    json.raw(cell.kind == Cell::Kind::kEmpty ? "null" : std::string_view(cell.json));
  }
}

std::vector<Cell> header_cells(std::span<const std::string> columns) {
  std::vector<Cell> cells;
  for (const std::string& column : columns) cells.push_back(Cell::text(column));
  return cells;
}

}  // namespace

Cell Cell::text(std::string_view text) {
  return {Kind::kText, std::string(text), std::string(text), {}};
}

Cell Cell::number(int64_t value, std::string shown, int decimals) {
  std::string written = format_fixed(value, decimals);
  if (shown.empty()) shown = written;
  return {Kind::kNumber, std::move(shown), std::move(written), std::to_string(value)};
}

Cell Cell::real(double value, std::string shown) {
  if (!std::isfinite(value)) return {Kind::kNumber, std::move(shown), {}, "null"};
  const std::string written = fmt::format("{}", value);
  return {Kind::kNumber, std::move(shown), written, written};
}

Cell Cell::flag(bool value, std::string shown) {
  const std::string written = value ? "true" : "false";
  return {Kind::kNumber, std::move(shown), written, written};
}

Cell Cell::digits(const std::string& number) { return {Kind::kDigits, number, number, {}}; }

Cell Cell::list(std::span<const std::string> items, std::string_view separator) {
  JsonWriter json;
  json.array([&] {
    for (const std::string& item : items) json.value(item);
  });
  const std::string joined = join(items, separator);
  return {Kind::kList, joined, joined, json.take()};
}

ReportTable::ReportTable(std::vector<std::string> columns) : columns_(std::move(columns)) {}

void ReportTable::add_row(std::vector<Cell> row) {
  row.resize(columns_.size());
  rows_.push_back(std::move(row));
}

std::string ReportTable::text() const {
  std::vector<TextColumn> layout(columns_.size());
  const auto measure = [&](std::span<const Cell> row) {
    for (size_t i = 0; i < row.size(); ++i) {
      layout[i].width = std::max(layout[i].width, character_count(row[i].shown));
      layout[i].is_numeric |= row[i].kind == Cell::Kind::kNumber;
    }
  };
  const std::vector<Cell> header = header_cells(columns_);
  measure(header);
  for (const auto& row : rows_) measure(row);

  std::string out;
  append_aligned_row(out, layout, header);
  for (const auto& row : rows_) append_aligned_row(out, layout, row);
  return out;
}

std::string ReportTable::markdown() const {
  std::string head = "|";
  std::string rule = "|";
  for (size_t i = 0; i < columns_.size(); ++i) {
    const auto is_numeric = [&](const auto& row) { return row[i].kind == Cell::Kind::kNumber; };
    head += fmt::format(" {} |", markdown_text(columns_[i]));
    rule += std::any_of(rows_.begin(), rows_.end(), is_numeric) ? "--:|" : "---|";
  }
  std::string out = head + '\n' + rule + '\n';
  for (const auto& row : rows_) {
    out += '|';
    for (const Cell& cell : row) {
      out +=
          fmt::format(" {} |", cell.kind == Cell::Kind::kNumber ? markdown_text(cell.shown)
                                                                : markdown_code_cell(cell.shown));
    }
    out += '\n';
  }
  return out;
}

std::string ReportTable::csv() const {
  std::string out;
  append_csv_row(out, header_cells(columns_));
  for (const auto& row : rows_) append_csv_row(out, row);
  return out;
}

std::string ReportTable::json(const JsonFields& fields) const {
  JsonWriter json;
  json.object([&] {
    if (fields) fields(json);
    json.array("rows", [&] {
      for (const auto& row : rows_) {
        json.object([&] {
          for (size_t i = 0; i < row.size(); ++i) write_json_cell(json.key(columns_[i]), row[i]);
        });
      }
    });
    json.field("row_count", rows_.size());
  });
  return json.take() + '\n';
}

std::string ReportTable::render(const Options& options, std::string_view heading,
                                const JsonFields& fields) const {
  if (options.json) return json(fields);
  if (options.csv) return csv();
  return render_heading(options, heading) + (options.markdown ? markdown() : text());
}

std::string render_heading(const Options& options, std::string_view heading) {
  return options.markdown ? markdown_paragraph(heading) : std::string(heading);
}

Cell value_cell(const Selection& selection, int64_t value) {
  return Cell::number(value, {}, selection.type().decimals);
}

void write_value_fields(JsonWriter& json, const Selection& selection) {
  json.field("total", selection.totals.reference);
  json.field("unit", selection.type().unit);
  json.field("type", selection.type().type);
  json.field("decimals", selection.type().decimals);
  for (const auto& [name, census] :
       {std::pair{"census", selection.census}, std::pair{"base_census", selection.base_census}}) {
    if (!census) continue;
    const size_t index = *census;
    json.object(name, [&] {
      json.field("index", index);
      json.field("time", selection.profile.censuses[index].time);
    });
  }
}

std::string render_data(const ReportTable& table, const Selection& selection,
                        const Options& options) {
  return table.render(options, {}, [&](JsonWriter& json) { write_value_fields(json, selection); });
}

size_t character_count(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count)
    text.remove_prefix(std::max<size_t>(utf8_sequence_length(text), 1));
  return count;
}

std::string_view first_characters(std::string_view text, size_t count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) {
    size += std::max<size_t>(utf8_sequence_length(text.substr(size)), 1);
  }
  return text.substr(0, size);
}

std::string pad_left(std::string_view text, size_t width) {
  return std::string(width - std::min(width, character_count(text)), ' ').append(text);
}

}  // namespace profscope
