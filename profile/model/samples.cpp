#include "profile/model/samples.h"

namespace profscope {
namespace {

template <class Value>
Column<Value> take_column(std::vector<Value>& values) {
  Column<Value> column(values);
  values.clear();
  return column;
}

}  // namespace

void SampleChunk::read_values(size_t row, std::vector<int64_t>& out) const {
  out.clear();
  for (const Column<int64_t>& column : values) out.push_back(column[row]);
}

size_t SampleChunk::bytes() const {
  size_t sum = stacks.bytes() + labels.bytes() + times.bytes() + runs.bytes();
  for (const Column<int64_t>& column : values) sum += column.bytes();
  return sum;
}

void SampleRows::add(const SampleKey& key, std::span<const int64_t> values) {
  if (values_.size() < values.size()) values_.resize(values.size());
  for (size_t type = 0; type < values.size(); ++type) {
    values_[type].resize(size());
    values_[type].push_back(values[type]);
  }
  stacks_.push_back(key.stack);
  labels_.push_back(key.labels);
  times_.push_back(key.time);
  runs_.push_back(key.run);
}

SampleChunk SampleRows::take(size_t type_count) {
  SampleChunk chunk{take_column(stacks_), take_column(labels_), take_column(times_),
                    take_column(runs_)};
  values_.resize(type_count);
  for (std::vector<int64_t>& column : values_) {
    column.resize(chunk.size());
    chunk.values.push_back(take_column(column));
  }
  return chunk;
}

}  // namespace profscope
