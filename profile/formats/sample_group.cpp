#include "profile/formats/sample_group.h"

#include <algorithm>
#include <memory>

#include "profile/model/edit.h"

namespace profscope {

void SampleGroup::add(const SampleKey& key, std::span<const int64_t> values) {
  constexpr size_t kGroupChunkRows = 8192;
  rows_.add(key, values);
  if (rows_.size() == kGroupChunkRows) chunks_.push_back(rows_.take(types_.size()));
}

void SampleGroup::move_to(Profile& profile) && {
  if (rows_.size() > 0) chunks_.push_back(rows_.take(types_.size()));
  std::vector<SampleType>& all = profile.sample_types;
  std::vector<size_t> columns;
  for (const SampleType& type : types_) {
    columns.push_back(std::ranges::find(all, type.type, &SampleType::type) - all.begin());
    if (columns.back() == all.size()) all.push_back(type);
  }
  const auto widen = [&](SampleChunk& chunk) {
    chunk.values.resize(all.size(), Column<int64_t>(chunk.size(), 0));
  };
  edit_chunks(profile, widen);
  for (SampleChunk& chunk : chunks_) {
    std::vector<Column<int64_t>> own = std::exchange(chunk.values, {});
    widen(chunk);
    for (size_t type = 0; type < columns.size(); ++type) {
      chunk.values[columns[type]] = std::move(own[type]);
    }
    profile.chunks.push_back(std::make_shared<SampleChunk>(std::move(chunk)));
  }
}

}  // namespace profscope
