// -follow: parses a GHC heap profile or eventlog as it is written.
#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/ghc/stream.h"
#include "server/live/growing_file.h"
#include "server/live/live.h"
#include "server/load/mappings.h"
#include "server/load/read_source.h"

namespace profscope {
namespace {

using FollowClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFollowPollInterval{50};
constexpr std::chrono::milliseconds kShortestUpdateInterval{100};
// A writer that we never catch up with still gets its updates.
constexpr std::chrono::seconds kLongestUpdateDelay{5};
// A file does not say whether its writer is still there, so after this long it is no longer "live".
constexpr std::chrono::seconds kLongestSilence{5};
constexpr const char* kNoBlockYet =
    "Waiting for the first events. GHC writes them in blocks of 2 MB, or each second with "
    "+RTS --eventlog-flush-interval=1";

class Follower {
 public:
  Follower(const LoadRequest& request, const LoadObserver& observer, const Publisher& publish,
           LiveReporter& reporter)
      : flags_(request.flags),
        observer_(observer),
        publish_(publish),
        reporter_(reporter),
        name_(name_in_messages(request.sources.front())),
        options_(read_options_for(request.sources.front(), request.flags)),
        file_(request.sources.front().location) {}

  Status run() {
    for (bool is_first = true; !observer_.cancelled(); is_first = false) {
      const Result<GrowingFile::Piece> piece = file_.read();
      if (!piece) return fail("{}: {}", name_, piece.error().message);
      if (is_first && !file_.exists()) observer_.inform("Waiting for " + name_);
      if (is_first) observer_.progress("Waiting for " + name_, -1);
      if (file_.has_ended()) return finish();

      const bool has_caught_up = piece->bytes.empty();
      TRY(take(*piece));
      const auto due = has_caught_up ? next_update_ : next_update_ + kLongestUpdateDelay;
      if (has_news_ && FollowClock::now() >= due) update();
      if (!has_news_) report_state();
      if (has_caught_up) {
        file_.wait(kFollowPollInterval);
      } else {
        observer_.progress("Reading " + name_, file_.progress());
      }
    }
    return {};
  }

 private:
  // After a break, a header begins a new run. Other bytes go on with the old one, as when a FIFO
  // is written in several parts.
  Status take(const GrowingFile::Piece& piece) {
    if (piece.follows_break) {
      is_at_break_ = true;
      head_.clear();
    }
    if (!is_at_break_) {
      feed(piece.bytes);
      return {};
    }
    head_ += piece.bytes;
    if (head_.size() < kGhcMagicSize) return {};
    is_at_break_ = false;
    if (std::unique_ptr<GhcStream> fresh = make_ghc_stream(head_, options_)) {
      if (stream_) {
        observer_.inform(name_ + " has begun again");
        reporter_.restarted();
      }
      is_published_ = false;
      stream_ = std::move(fresh);
      window_ = CensusWindow({static_cast<size_t>(flags_.window), flags_.window_seconds});
      damage_.clear();
    }
    if (!stream_) return not_followable();
    feed(std::exchange(head_, {}));
    return {};
  }

  void feed(std::string_view bytes) {
    if (bytes.empty() || !damage_.empty()) return;
    has_news_ = true;
    last_bytes_ = WallClock::now();
    if (const Status fed = stream_->feed(bytes); !fed) {
      damage_ = fmt::format("{}: {}; nothing more is read until it begins again", name_,
                            fed.error().message);
      observer_.inform(damage_);
    } else if (flags_.window > 0 || flags_.window_seconds > 0) {
      stream_->slide(window_);
    }
  }

  Error not_followable() const {
    return fail(
        "{}: -follow reads an uncompressed GHC .hp file or eventlog; -every=10s reads any other "
        "profile again and again",
        name_);
  }

  // An eventlog's header does not tell which views will suit it. That of a .hp file does.
  bool awaits_first_block(const Profile& profile) const {
    return !profile.has_times() && damage_.empty() && !stream_->has_ended() &&
           std::ranges::none_of(profile.sample_types, &SampleType::is_gauge);
  }

  void report_state() {
    using enum LiveStatus::State;
    if (!stream_) return;
    if (!damage_.empty()) return reporter_.set(kWaiting, damage_);
    if (stream_->has_ended()) return reporter_.set(kEnded, "The log is complete");
    if (file_.has_no_writer()) return reporter_.set(kEnded, "The writer has closed " + name_);
    if (!is_published_) return reporter_.set(kWaiting, kNoBlockYet);
    if (WallClock::now() - last_bytes_ < kLongestSilence) return reporter_.set(kLive);
    reporter_.set(kWaiting, name_ + " has not grown", last_bytes_);
  }

  void update() {
    const FollowClock::time_point start = FollowClock::now();
    Profile profile = stream_->snapshot();
    if (awaits_first_block(profile)) {
      observer_.progress(kNoBlockYet, -1);
    } else {
      publish(std::move(profile));
    }
    // However large the tables grow, copying them takes at most a tenth of the time.
    const FollowClock::time_point end = FollowClock::now();
    next_update_ =
        end + std::max<FollowClock::duration>(kShortestUpdateInterval, 9 * (end - start));
    has_news_ = false;
  }

  Status finish() {
    if (!stream_) return not_followable();
    Result<Profile> whole = damage_.empty() ? stream_->finish() : stream_->snapshot();
    if (!whole) return fail("{}: {}", name_, whole.error().message);
    publish(*std::move(whole));
    return {};
  }

  void publish(Profile profile) {
    is_published_ = true;
    ensure_main_mapping(profile, flags_.buildid);
    if (!flags_.add_comment.empty()) profile.comments.push_back(flags_.add_comment);
    if (!damage_.empty()) profile.notes.push_back(damage_);
    publish_({std::make_shared<const Profile>(std::move(profile)), std::string(base_name(name_))});
  }

  const Flags& flags_;
  const LoadObserver& observer_;
  const Publisher& publish_;
  LiveReporter& reporter_;
  std::string name_;
  ReadOptions options_;
  GrowingFile file_;

  bool is_at_break_ = true;
  std::string head_;  // the bytes since the break, until there are enough to tell
  std::unique_ptr<GhcStream> stream_;
  CensusWindow window_{WindowSize()};
  std::string damage_;
  bool has_news_ = false;
  bool is_published_ = false;  // any version of this run
  WallClock::time_point last_bytes_;
  FollowClock::time_point next_update_ = FollowClock::now();
};

}  // namespace

Status follow_file(const LoadRequest& request, const LoadObserver& observer,
                   const Publisher& publish, LiveReporter& reporter) {
  return Follower(request, observer, publish, reporter).run();
}

}  // namespace profscope
