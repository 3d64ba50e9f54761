#include "server/load/census_series.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/importer.h"

namespace profscope {
namespace {

void begin_series(Profile& series, const Profile& first) {
  series.sample_types = first.sample_types;
  for (SampleType& type : series.sample_types) type.is_gauge = true;
  series.default_sample_type = first.default_sample_type;
  series.period_type = first.period_type;
  series.period = first.period;
  series.comments = first.comments;
  series.doc_url = first.doc_url;
  series.drop_frames = first.drop_frames;
  series.keep_frames = first.keep_frames;
}

// A gperftools dump has just "space" until something is freed, and after that "alloc_space" and
// "inuse_space".
Result<size_t> find_series_column(const Profile& snapshot, const SampleType& wanted) {
  std::string_view plain = wanted.type;
  if (!consume_prefix(plain, "inuse_")) consume_prefix(plain, "alloc_");
  for (const std::string& name : {wanted.type, "inuse_" + wanted.type, std::string(plain)}) {
    const auto found = std::ranges::find_if(snapshot.sample_types, [&](const SampleType& type) {
      return type.type == name && type.unit == wanted.unit && type.decimals == wanted.decimals;
    });
    if (found != snapshot.sample_types.end()) {
      return static_cast<size_t>(found - snapshot.sample_types.begin());
    }
  }
  return fail("it has no {}/{}, as the first snapshot has", wanted.type, wanted.unit);
}

}  // namespace

Status add_snapshot(ProfileBuilder& series, const Profile& snapshot, int64_t time) {
  if (!snapshot.censuses.empty())
    return fail("it is a series already; open it alone, or -follow it");
  if (snapshot.sample_types.empty()) return fail("it has no sample types");
  if (series.profile().sample_types.empty()) begin_series(series.profile(), snapshot);
  std::vector<size_t> columns;
  for (const SampleType& type : series.profile().sample_types) {
    TRY_ASSIGN(columns.emplace_back(), find_series_column(snapshot, type));
  }

  time = series.add_census(time);
  Importer importer(snapshot, series);
  if (!snapshot.mappings.empty()) importer.mapping(MappingId{0});  // the main binary stays first
  std::vector<int64_t> values;
  for (const auto& chunk : snapshot.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      values.clear();
      for (const size_t column : columns) values.push_back(chunk->values[column][row]);
      if (std::ranges::all_of(values, [](int64_t value) { return value == 0; })) continue;
      SampleKey key = importer.sample(chunk->key(row));
      key.time = time;
      series.add_sample(key, values);
    }
  }
  return {};
}

}  // namespace profscope
