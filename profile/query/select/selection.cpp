#include "profile/query/select/selection.h"

#include <algorithm>
#include <string>

#include "profile/base/text.h"
#include "profile/model/base_label.h"
#include "profile/model/edit.h"
#include "profile/query/select/pseudo_frames.h"
#include "profile/query/select/trials.h"

namespace profscope {
namespace {

// The profile with the labels and stacks that the options ask for.
struct LabelledProfile {
  Profile profile;
  ShownLabels shown_labels{};
  PseudoNames pseudo_names{};
  size_t own_bytes = 0;  // of what it does not share with the original

  size_t bytes() const { return own_bytes + shown_labels.bytes(); }
};

Result<LabelledProfile> apply_label_options(const Query& query, bool pprof_labels, bool averages) {
  LabelledProfile result{query.profile};
  Profile& profile = result.profile;
  if (averages) TRY(average_trials(profile, query.options));
  const Options& options = query.options;
  const std::optional<TimeLabel>& clock = profile.time_label;
  if (pprof_labels || (clock && groups_by(options, profile.text(clock->key)))) {
    restore_time_label(profile);
  }
  if (pprof_labels || groups_by(options, kBaseLabelKey)) show_base_labels(profile);
  TRY_ASSIGN(result.shown_labels, narrow_label_sets(profile, query));
  result.pseudo_names = add_label_frames(profile, query);
  if (profile.chunks != query.profile.chunks) {
    result.own_bytes = profile.stacks.bytes() + profile.label_sets.bytes();
    for (const auto& chunk : profile.chunks) result.own_bytes += chunk->bytes();
  }
  return result;
}

// pprof takes percentages of the base, if there is one. Its samples are negative there.
int64_t reference_total(const BySide<SideTotal>& sides, const Normalization& normalization) {
  const SideWeights magnitudes =
      normalization(SideWeights{{{sides.after.magnitude, sides.after.weight.divisor},
                                 {-sides.before.magnitude, sides.before.weight.divisor}}});
  return (sides.before.magnitude > 0 ? SideWeights{{{}, magnitudes.before}} : magnitudes)
      .net()
      .value();
}

double ratio_or_one(int64_t wanted, int64_t present) {
  return present == 0 ? 1 : static_cast<double>(wanted) / static_cast<double>(present);
}

// Makes a selection step by step. Each step is cached by what it reads, so a new frame filter
// keeps the sums by stack, and a new time range keeps the frames.
class Selector {
 public:
  Selector(const Query& query, const SelectionNeeds& needs)
      : query_(query), options_(query.options), needs_(needs) {}

  Result<Selection> select() && {
    if (options_.divide_by == 0) return fail("divide_by must not be 0");
    TRY(check_expression_count(options_));
    TRY(check_trial_options(query_.profile, options_));
    TRY_ASSIGN(result_.type_index, find_sample_type(query_.profile, options_.sample_index));
    result_.mean = options_.mean;
    result_.collapse_recursion = options_.collapse_recursion;
    TRY(label_profile());
    TRY(sum_samples_by_stack());
    TRY(filter_frames());
    TRY(total_up());
    if (needs_.nodes) TRY(find_nodes());
    return std::move(result_);
  }

 private:
  // Runs a step, and makes it a part of the selection.
  template <class Value, class Make>
  Result<Shared<Value>> step(const CacheKey& key, Make make) {
    TRY_ASSIGN(Shared<Value> value, cached<Value>(query_, key, make));
    result_.key.add(key);
    result_.bytes += value->bytes();
    return value;
  }

  Status label_profile() {
    const bool has_frames = !options_.tagroot.empty() || !options_.tagleaf.empty();
    profile_key_ = CacheKey("labelled", needs_.pprof_labels, options_.tagshow, options_.taghide,
                            options_.tagroot, options_.tagleaf, has_frames ? options_.unit : "");
    if (averages_) profile_key_.add(averaging_key(query_.profile, options_));
    TRY_ASSIGN(labelled_, step<LabelledProfile>(profile_key_, [&](const Query& query) {
                 return apply_label_options(query, needs_.pprof_labels, averages_);
               }));
    result_.profile = labelled_->profile;
    result_.shown_labels = labelled_->shown_labels;
    return {};
  }

  Status sum_samples_by_stack() {
    // Averaging has given the runs their sides, and has kept one census of each.
    const Query sided{averages_ ? result_.profile : query_.profile, options_, query_.environment};
    TRY_ASSIGN(const Sides sides,
               choose_sides(sided, result_.type_index, needs_.every_census || averages_));
    result_.range = sides.range;
    result_.census = sides.census;
    result_.base_census = sides.base_census;
    result_.is_comparison = sides.is_comparison;

    Query unfiltered{query_.profile, {}, query_.environment};
    TRY(sum_slices(unfiltered, sides.whole));
    whole_ = result_.sums->total;
    const bool was_normalized = query_.profile.normalized && !result_.type().is_gauge;
    if (was_normalized && !options_.compare_range) warn_of_rounding();
    if (options_.normalize && sides.is_comparison && !was_normalized) {
      result_.normalization = normalization_of(whole_);
      result_.normalized_by = result_.samples;
      result_.key.add("normalized");
    }
    return sum_slices(query_, sides.in_range);
  }

  Status sum_slices(const Query& filters, const std::vector<Slice>& slices) {
    const Profile& profile = result_.profile;
    const Options& options = filters.options;
    const CacheKey labels_key("label filter", profile_key_, options.tagfocus, options.tagignore,
                              options.span);
    TRY_ASSIGN(auto labels, step<LabelFilter>(labels_key, [&](const Query& query) {
                 return make_label_filter(profile, {query.profile, options, query.environment});
               }));
    result_.samples = SampleFilter(profile, slices, std::move(labels));
    CacheKey key("sums", labels_key, result_.type_index, result_.mean);
    for (const auto& [recorded, times, side] : slices) {
      key.add(CacheKey("slice", recorded, times.start, times.end, side));
    }
    if (result_.sums && key == sums_key_) return {};  // no filter changes them
    sums_key_ = key;
    TRY_ASSIGN(result_.sums, step<StackSums>(key, [&](const Query& query) {
                 return sum_by_stack(profile, result_.samples, result_.type_index, result_.mean,
                                     query.environment);
               }));
    return {};
  }

  void warn_of_rounding() const {
    const int64_t drift = whole_.after.weight.sum - whole_.before.weight.sum;
    const int64_t total = std::max(whole_.after.magnitude, whole_.before.magnitude);
    if (std::abs(drift) <= total / 100) return;
    query_.environment.warn(
        fmt::format("-normalize rounded each sample, as pprof does, which left the totals of {} "
                    "{} apart; -compare with -diff_base scales sums instead",
                    result_.type().type, std::abs(drift)));
  }

  Status filter_frames() {
    Profile& profile = result_.profile;
    frames_key_ =
        CacheKey("frames", profile_key_, options_.hide, options_.show, options_.show_from,
                 options_.prune_from, options_.own_code, options_.source_path, options_.trim_path);
    TRY_ASSIGN(result_.visible, step<VisibleFrames>(frames_key_, [&](const Query& query) {
                 return find_visible_frames(profile, labelled_->pseudo_names, query);
               }));
    const CacheKey key("cuts", frames_key_, options_.focus, options_.ignore);
    TRY_ASSIGN(result_.cuts, step<StackCuts>(key, [&](const Query& query) {
                 return cut_stacks(profile, *result_.visible, query);
               }));
    const Profile& narrowed = result_.visible->tables;
    profile.strings = narrowed.strings;
    profile.functions = narrowed.functions;
    profile.locations = narrowed.locations;
    profile.lines = narrowed.lines;
    return {};
  }

  Status total_up() {
    const CacheKey key("totals", result_.key, options_.relative_percentages);
    TRY_ASSIGN(const auto totals, cached<SelectionTotals>(query_, key, [&](const Query&) {
                 const BySide<SideTotal> kept = total_of_stacks(result_, query_.environment);
                 const Normalization& scale = result_.normalization;
                 return SelectionTotals{
                     reference_total(options_.relative_percentages ? kept : whole_, scale),
                     scale(whole_.after.weight.sum) - whole_.before.weight.sum,
                     scale(SideWeights{{kept.after.weight, kept.before.weight}}),
                     {kept.after.magnitude, kept.before.magnitude}};
               }));
    result_.totals = *totals;
    return {};
  }

  Status find_nodes() {
    Options options = options_;
    if (options.granularity.empty()) options.granularity = needs_.granularity;
    const CacheKey key("nodes", frames_key_, options.granularity, options.noinlines,
                       options.showcolumns, options.readable_pseudo_frames, needs_.objects);
    TRY_ASSIGN(result_.node_table, step<NodeTable>(key, [&](const Query&) {
                 return build_nodes(result_.profile, options, needs_.objects,
                                    result_.visible->hidden,
                                    options.readable_pseudo_frames ? result_.visible->pseudo_names
                                                                   : PseudoNames());
               }));
    result_.key.add(options.collapse_recursion);
    return {};
  }

  const Query& query_;
  const Options& options_;
  const SelectionNeeds& needs_;
  const bool averages_ = needs_.run_means && query_.profile.has_trials();
  Selection result_;
  Shared<LabelledProfile> labelled_;
  BySide<SideTotal> whole_;  // before any filter but the choice of census
  CacheKey profile_key_;
  CacheKey sums_key_;
  CacheKey frames_key_;
};

}  // namespace

Normalization normalization_of(const BySide<SideTotal>& totals) {
  return {ratio_or_one(totals.before.magnitude, totals.after.magnitude),
          std::abs(ratio_or_one(totals.before.weight.divisor, totals.after.weight.divisor))};
}

BySide<SideTotal> total_of_stacks(const Selection& selection, const Environment& environment) {
  if (selection.cuts->empty()) return selection.sums->total;
  const auto add = [&](BySide<SideTotal>& total, StackId stack) {
    for (const Side side : kSides) total[side] += selection.sums->at(stack, side);
  };
  BySide<SideTotal> total;
  for (const auto& part : selection.for_each_stack(
           environment, [] { return BySide<SideTotal>(); }, add)) {
    total += part;
  }
  return total;
}

Result<size_t> find_sample_type(const Profile& profile, std::string_view sample_index) {
  const std::vector<SampleType>& types = profile.sample_types;
  if (types.empty()) return fail("the profile has no sample types");
  if (const std::optional<int64_t> index = parse_int(sample_index)) {
    if (*index >= 0 && *index < std::ssize(types)) return static_cast<size_t>(*index);
    return fail("sample_index {} is outside the range [0..{}]", *index, types.size() - 1);
  }
  const std::string_view name = sample_index.empty() ? profile.default_sample_type : sample_index;
  std::string_view legacy_name = name;  // old heap profiles call inuse_space "space"
  if (!sample_index.empty()) consume_prefix(legacy_name, "inuse_");
  std::vector<std::string> names;
  for (const SampleType& type : types) {
    if (!name.empty() && (type.type == name || type.type == legacy_name)) return names.size();
    names.push_back(type.type);
  }
  if (sample_index.empty()) return types.size() - 1;
  return fail("sample_index {} must be one of: [{}]", quote(sample_index), join(names, " "));
}

Result<Selection> select_samples(const Query& query, const SelectionNeeds& needs) {
  return Selector(query, needs).select();
}

}  // namespace profscope
