#include "server/export/proto.h"

#include <cmath>
#include <cstdint>

#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/model/edit.h"
#include "profile/query/select/selection.h"
#include "profile/report/legend.h"

namespace profscope {
namespace {

// As in pprof, this truncates where scale_values would round.
Status divide_values(Profile& profile, double divisor) {
  if (divisor <= 0 || divisor == 1) return {};
  const double ratio = 1 / divisor;
  bool overflowed = false;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (Column<int64_t>& column : chunk.values) {
      column = column.map([&](int64_t value, size_t) {
        const double scaled = static_cast<double>(value) * ratio;
        overflowed |= std::abs(scaled) >= 0x1p63;
        return overflowed ? value : static_cast<int64_t>(scaled);
      });
    }
  });
  if (overflowed) return fail("-divide_by={} makes a value overflow 64 bits", divisor);
  return {};
}

}  // namespace

Result<std::string> encode_selection(const Query& query) {
  Query whole = query;
  whole.options.granularity = "addresses";
  TRY_ASSIGN(const Selection selection,
             select_samples(whole, {.pprof_labels = true, .nodes = false}));
  Profile selected = to_profile(selection);
  if (selection.census) selected.comments.emplace_back(trim(census_legend(selection)));
  if (query.profile.time_label) {
    // The labels hold these times now, unless -taghide or -tagshow took them out.
    edit_times(selected, [](int64_t) { return kNoTime; });
  }
  aggregate(selected, whole.options, "addresses");
  TRY(divide_values(selected, query.options.divide_by));
  // Not compacted: samples that cancel out still count in pprof's total.
  return gzip(encode_pprof(std::move(selected)));
}

}  // namespace profscope
