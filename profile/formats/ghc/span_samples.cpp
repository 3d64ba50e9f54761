#include "profile/formats/ghc/span_samples.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "profile/model/event_names.h"

namespace profscope {
namespace {

StackId with_renamed_spans(ProfileBuilder& builder, StackId stack,
                           std::span<const UnfinishedSpan> spans) {
  const std::span<const LocationId> old = builder.profile().stacks[stack];
  std::vector<LocationId> frames(old.begin(), old.end());
  for (auto frame = frames.rbegin(); frame != frames.rend() && !spans.empty(); ++frame) {
    if (*frame != spans.front().frame) continue;
    *frame = spans.front().renamed;
    spans = spans.subspan(1);
  }
  return builder.stack(frames);
}

}  // namespace

void SpanSamples::add(ProfileBuilder& builder, std::span<const LocationId> stack, LabelSetId labels,
                      int64_t start, int64_t end) {
  constexpr int64_t kMillisecond = 1'000'000;
  constexpr int64_t kMostPieces = 64;
  const int64_t length = end - start;
  if (length <= 0) return;
  // About a pixel of a timeline of the log so far.
  const int64_t grain = std::min(end / 2048, 10 * kMillisecond);
  if (length >= grain) {
    const int64_t pieces =
        std::clamp(length / std::max(2 * grain, kMillisecond), int64_t{1}, kMostPieces);
    for (int64_t left = pieces; left > 0; --left) {
      const int64_t value = (end - start) / left;
      builder.add_sample(stack, {&value, 1}, labels, start);
      start += value;
    }
    return;
  }
  if (!sums_.empty() && start - sums_.front().start >= grain) flush(builder);
  const uint32_t at = index_.find_or_add(
      hash_fields(hash_items(stack), labels),
      [&](uint32_t known) {
        return sums_[known].labels == labels && std::ranges::equal(sums_[known].stack, stack);
      },
      [&] {
        sums_.push_back({{stack.begin(), stack.end()}, labels, start});
        return static_cast<uint32_t>(sums_.size() - 1);
      });
  sums_[at].value += length;
}

void SpanSamples::flush(ProfileBuilder& builder) {
  for (const Sum& sum : sums_)
    builder.add_sample(sum.stack, {&sum.value, 1}, sum.labels, sum.start);
  sums_.clear();
  index_ = {};
}

void rename_unfinished_spans(ProfileBuilder& builder, const UnfinishedSpans& nests) {
  if (nests.empty()) return;
  builder.snapshot();  // seals the samples
  Profile& profile = builder.profile();
  const StringId thread_key = profile.strings.find(kThreadKey);
  int64_t earliest = INT64_MAX;
  for (const auto& [thread, spans] : nests) earliest = std::min(earliest, spans.front().start);
  std::map<std::pair<StackId, const UnfinishedSpan*>, StackId> known;  // by the last that has begun
  for (auto& chunk : profile.chunks) {
    if (chunk->times.max() < earliest) continue;
    auto copy = std::make_shared<SampleChunk>(*chunk);
    copy->stacks = chunk->stacks.map([&](StackId stack, size_t row) {
      if (chunk->values[0][row] == 0) return stack;
      const Label* thread = profile.label_sets.find(chunk->labels[row], thread_key);
      const auto has_begun = [&](const UnfinishedSpan& span) {
        return span.start <= chunk->times[row];
      };
      for (auto [nest, end] = nests.equal_range(thread == nullptr ? -1 : thread->number);
           nest != end; ++nest) {
        const std::span begun(nest->second.begin(),
                              std::ranges::partition_point(nest->second, has_begun));
        if (begun.empty()) continue;
        const auto [entry, is_new] = known.try_emplace({stack, &begun.back()});
        if (is_new) entry->second = with_renamed_spans(builder, stack, begun);
        stack = entry->second;
      }
      return stack;
    });
    chunk = std::move(copy);
  }
}

}  // namespace profscope
