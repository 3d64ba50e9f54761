#include "server/stores/push.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <span>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/model/edit.h"
#include "profile/model/importer.h"
#include "profile/model/merge.h"
#include "server/fetch/fetch.h"
#include "server/stores/store.h"

namespace profscope {
namespace {

// By default, Pyroscope refuses a profile of more samples, and a burst of 2 MB.
constexpr size_t kMostPushedSamples = 16'000;
constexpr size_t kMostPushedBytes = 1 << 20;

Result<StoreUrl> parse_push_url(const std::string& text) {
  TRY_ASSIGN(StoreUrl url, StoreUrl::parse(text));
  if (!url.until.empty() || !url.by.empty() || url.step > 0) {
    return fail("until=, by= and step= are for reading; from= sets the time of the profile");
  }
  bool has_service = false;
  for (const Matcher& matcher : url.selector.matchers) {
    if (matcher.relation != "=") return fail("{} does not give the label a value", matcher.text());
    has_service |= matcher.label == "service_name";
  }
  if (!has_service && url.kind == StoreUrl::Kind::kPyroscope) {
    return fail(R"(Pyroscope needs the name of a service: add ?query={{service_name="NAME"}})");
  }
  return url;
}

// A sample type may be part of a profile type's ID, where the stores allow few characters.
std::string as_identifier(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text;
}

// The name under which the stores' own agents send such a profile, unless `given` is another.
std::string series_name(const Profile& profile, std::string_view given) {
  std::string usual = profile.sample_types.back().type;
  bool is_sample_type = false;
  for (const SampleType& type : profile.sample_types) {
    if (type.type == "cpu") usual = "process_cpu";
    if (type.type.starts_with("inuse_") || type.type.starts_with("alloc_")) usual = "memory";
    is_sample_type |= type.type == given;
  }
  if (given.empty() || is_sample_type) return usual;
  return as_identifier(std::string(given.substr(0, given.find(':'))));
}

// The stores keep neither the times of samples nor numeric labels, so equal samples can add up.
Result<Profile> storable_profile(Profile profile) {
  edit_times(profile, [](int64_t) { return kNoTime; });
  edit_label_sets(profile, [](std::vector<Label>& labels) {
    std::erase_if(labels, [](const Label& label) { return label.is_number(); });
  });
  name_runs(profile, "");
  TRY_ASSIGN(profile, compact(profile));
  if (profile.sample_count() == 0) return fail("the profile has no samples");
  const auto is_negative = [](const Column<int64_t>& values) { return values.min() < 0; };
  for (const auto& chunk : profile.chunks) {
    if (profile.is_comparison() || std::ranges::any_of(chunk->values, is_negative)) {
      return fail("a store cannot hold a comparison or negative values");
    }
  }
  // Parca multiplies counts of samples by the period.
  if (profile.period <= 0 || profile.period_type.type.empty()) {
    profile.period_type = profile.sample_types[0];
    profile.period = 1;
  }
  // Parca takes a profile with no duration for a snapshot, and gives it a profile type of its own.
  const auto is_work = [](const SampleType& type) {
    return type.type == "cpu" || type.type == "samples";
  };
  if (profile.duration_nanos <= 0 && std::ranges::any_of(profile.sample_types, is_work)) {
    profile.duration_nanos = 1000 * kNanosPerMilli;
  }
  const auto tidy = [](SampleType& type) {
    type.type = as_identifier(type.type);
    type.unit = type.unit.empty() ? "count" : as_identifier(type.unit);
  };
  std::ranges::for_each(profile.sample_types, tidy);
  tidy(profile.period_type);
  return profile;
}

// Cuts a profile into pieces that a store accepts, and that add up to it.
class PieceEncoder {
 public:
  explicit PieceEncoder(const Profile& profile) : profile_(profile) {
    for (const auto& chunk : profile.chunks) {
      for (uint32_t row = 0; row < chunk->size(); ++row) rows_.emplace_back(chunk.get(), row);
    }
  }

  std::vector<std::string> encode() && {
    add_pieces(rows_);
    return std::move(pieces_);
  }

 private:
  using Row = std::pair<const SampleChunk*, uint32_t>;

  void add_pieces(std::span<const Row> rows) {
    if (rows.size() <= kMostPushedSamples) {
      const std::string piece = encode_pprof(piece_of(rows));
      if (piece.size() <= kMostPushedBytes || rows.size() == 1)
        return pieces_.push_back(gzip(piece));
    }
    add_pieces(rows.first(rows.size() / 2));
    add_pieces(rows.subspan(rows.size() / 2));
  }

  Profile piece_of(std::span<const Row> rows) const {
    ProfileBuilder builder;
    Profile& piece = builder.profile();
    piece.sample_types = profile_.sample_types;
    piece.period_type = profile_.period_type;
    piece.period = profile_.period;
    piece.duration_nanos = profile_.duration_nanos;
    // Pyroscope takes profiles with the same labels and time for copies of one.
    piece.time_nanos = profile_.time_nanos + std::ssize(pieces_);
    Importer importer(profile_, builder);
    if (!profile_.mappings.empty()) importer.mapping(MappingId{0});  // the main binary stays first
    std::vector<int64_t> values;
    for (const auto& [chunk, row] : rows) {
      chunk->read_values(row, values);
      builder.add_sample(importer.sample(chunk->key(row)), values);
    }
    return std::move(builder).finish();
  }

  const Profile& profile_;
  std::vector<Row> rows_;
  std::vector<std::string> pieces_;
};

int64_t time_to_store(const Profile& profile, const StoreUrl& url) {
  if (url.from.empty() && profile.time_nanos > 0) return profile.time_nanos;
  if (!url.from.empty() && url.from != "now") return url.window.from * kNanosPerMilli;
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

Result<std::string> send_pieces(const Profile& original, const Flags& flags,
                                const LoadObserver& observer) {
  TRY_ASSIGN(const StoreUrl url, parse_push_url(flags.push));
  TRY_ASSIGN(Profile profile, storable_profile(original));
  profile.time_nanos = time_to_store(profile, url);
  const Selector labels{series_name(profile, url.selector.type), url.selector.matchers};
  // Go's mutex and block profiles have the same types, and would add up under one name.
  if (labels.type == "delay" && url.selector.type.empty()) {
    return fail("say which profile this is: query=mutex{{...}} or query=block{{...}}");
  }
  const std::vector<std::string> pieces = PieceEncoder(profile).encode();
  Store store(url, flags, observer);
  for (size_t sent = 0; sent < pieces.size(); ++sent) {
    observer.progress("Sending to " + url.address,
                      static_cast<double>(sent) / static_cast<double>(pieces.size()));
    const Status pushed = store.push(labels, pieces[sent]);
    if (pushed) continue;
    std::string message = pushed.error().message;
    if (contains(message, "ingestion window")) message += "; from=now stores it as a new profile";
    if (sent > 0) message += fmt::format("; {} of its {} pieces were stored", sent, pieces.size());
    return Error{message};
  }
  return fmt::format("Stored {} at {} in {}", labels.text(),
                     format_instant(profile.time_nanos / kNanosPerMilli), url.address);
}

Error push_failure(const std::string& url, const Error& cause) {
  return fail("-push: {}: {}", without_credentials(url), cause.message);
}

}  // namespace

Status check_push_url(const std::string& url) {
  if (const Result<StoreUrl> parsed = parse_push_url(url); !parsed) {
    return push_failure(url, parsed.error());
  }
  return {};
}

Result<std::string> push_profile(const Profile& profile, const Flags& flags,
                                 const LoadObserver& observer) {
  Result<std::string> stored = send_pieces(profile, flags, observer);
  if (!stored) return push_failure(flags.push, stored.error());
  return stored;
}

}  // namespace profscope
