#include "profile/formats/v8/source_map.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/json/stream.h"

namespace profscope {
namespace {

std::string percent_decoded(std::string_view url) {
  std::string path;
  for (size_t at = 0; at < url.size(); ++at) {
    const bool is_escape = url[at] == '%' && at + 2 < url.size();
    const auto byte = is_escape ? parse_uint(url.substr(at + 1, 2), 16) : std::nullopt;
    path += byte ? static_cast<char>(*byte) : url[at];
    if (byte) at += 2;
  }
  return path;
}

// Takes a number from the front of `text`. Each base64 digit has five bits of it, the lowest first,
// and a sixth that says that more follow. The lowest bit of all is the sign.
int64_t take_vlq(std::string_view& text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  int64_t bits = 0;
  for (int shift = 0; shift <= 30 && !text.empty(); shift += 5) {
    const size_t digit = kDigits.find(text.front());
    if (digit == std::string_view::npos) break;
    text.remove_prefix(1);
    bits |= static_cast<int64_t>(digit % 32) << shift;
    if (digit < 32) return bits % 2 == 0 ? bits / 2 : -(bits / 2);
  }
  throw json::BadDocument({"\"mappings\" has a damaged number"});
}

int32_t map_index(int64_t value, std::string_view what, size_t end = INT32_MAX) {
  if (value >= 0 && std::cmp_less(value, end)) return static_cast<int32_t>(value);
  throw json::BadDocument(fail("the {} {} is out of range", what, value));
}

std::optional<std::string> text_item(const json::Value& map, std::string_view key, size_t index) {
  if (json::find(map, key) == nullptr) return std::nullopt;
  const json::Value& items = json::list(map, key);
  if (index >= items.size() || !items[index].is_string()) return std::nullopt;
  return items[index].get<std::string>();
}

}  // namespace

Result<SourceMap> SourceMap::parse(std::string_view text, std::string_view path, Limits limits) {
  // All of a bundle's mappings are one string.
  limits.max_string_length = std::max<int64_t>(limits.max_string_length, std::ssize(text));
  Input input(memory_source(text), limits);
  return json::attempt([&] {
    const json::Value document = json::stream(input, limits);
    SourceMap map;
    if (json::find(document, "sections") == nullptr) {
      map.add_section(document, path, {0, 0});
    } else {
      json::for_each(document, "sections", [&](const json::Value& section, size_t) {
        const auto offset = [&](std::string_view key) {
          return map_index(json::rounded(json::number(json::member(section, "offset"), key, 0)),
                           key);
        };
        map.add_section(json::member(section, "map"), path, {offset("line"), offset("column")});
      });
    }
    std::ranges::stable_sort(map.segments_, {}, &Segment::generated);
    return map;
  });
}

void SourceMap::add_section(const json::Value& map, std::string_view path, ScriptPosition offset) {
  const size_t first_source = sources.size();
  const size_t first_name = names.size();
  std::string root(json::text(map, "sourceRoot"));
  if (!root.empty() && !root.ends_with('/')) root += '/';
  for (size_t index = 0; index < json::list(map, "sources").size(); ++index) {
    const std::string source = text_item(map, "sources", index).value_or("(unknown)");
    sources.push_back(
        {resolve_script_url(root + source, path), text_item(map, "sourcesContent", index)});
  }
  if (json::find(map, "names") != nullptr) {
    for (size_t index = 0; index < json::list(map, "names").size(); ++index) {
      names.push_back(text_item(map, "names", index).value_or(""));
    }
  }

  // A segment has the first 1, 4 or 5 of these, each as its difference from the segment before.
  enum Field { kGeneratedColumn, kSource, kLine, kColumn, kName };
  std::array<int64_t, 5> fields{offset.column, static_cast<int64_t>(first_source), 0, 0,
                                static_cast<int64_t>(first_name)};
  int64_t line = offset.line;
  json::member(map, "mappings");
  for (std::string_view rest = json::text(map, "mappings"); !rest.empty();) {
    if (consume_prefix(rest, ",")) continue;
    if (consume_prefix(rest, ";")) {
      ++line;
      fields[kGeneratedColumn] = 0;
      continue;
    }
    size_t count = 0;
    for (; count < fields.size() && !rest.empty() && rest[0] != ',' && rest[0] != ';'; ++count) {
      fields[count] += take_vlq(rest);
    }
    if (count == 2 || count == 3 || (!rest.empty() && rest[0] != ',' && rest[0] != ';')) {
      throw json::BadDocument({"\"mappings\" has a segment of the wrong length"});
    }
    Segment& segment = segments_.emplace_back();
    segment.generated = {map_index(line, "line"), map_index(fields[kGeneratedColumn], "column")};
    if (count == 1) continue;
    segment.source = map_index(fields[kSource], "source", sources.size());
    segment.original = {map_index(fields[kLine], "line"), map_index(fields[kColumn], "column")};
    if (count == 5) segment.name = map_index(fields[kName], "name", names.size());
  }
}

const SourceMap::Segment* SourceMap::find(ScriptPosition generated) const {
  const auto after = std::ranges::upper_bound(segments_, generated, {}, &Segment::generated);
  if (after == segments_.begin()) return nullptr;
  const Segment& segment = after[-1];
  return segment.generated.line == generated.line && segment.source >= 0 ? &segment : nullptr;
}

std::span<const SourceMap::Segment> SourceMap::on_line(int32_t line) const {
  const auto is_before = [&](const Segment& segment) { return segment.generated.line < line; };
  const auto is_on = [&](const Segment& segment) { return segment.generated.line == line; };
  const auto first = std::partition_point(segments_.begin(), segments_.end(), is_before);
  return {first, std::partition_point(first, segments_.end(), is_on)};
}

std::string path_of_file_url(std::string_view url) {
  if (!consume_prefix(url, "file://")) return std::string(url);
  if (url.starts_with("localhost/")) consume_prefix(url, "localhost");
  url = url.substr(0, url.find_first_of("?#"));
  if (url.size() > 3 && url[0] == '/' && url[2] == ':') url.remove_prefix(1);  // "/C:/app.js"
  return percent_decoded(url);
}

std::string resolve_script_url(std::string_view reference, std::string_view base) {
  if (contains(reference, "://")) return path_of_file_url(reference);
  const std::string_view folder =
      reference.starts_with('/') ? "" : base.substr(0, base.rfind('/') + 1);
  return clean_path(std::string(folder) + percent_decoded(reference));
}

}  // namespace profscope
