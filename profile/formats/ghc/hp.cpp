// The .hp file of +RTS -h: a header of quoted strings, then censuses of "band<tab>bytes" lines.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/ghc/bands.h"
#include "profile/formats/ghc/eventlog_decoder.h"
#include "profile/formats/ghc/names.h"
#include "profile/formats/ghc/stream.h"
#include "profile/formats/readers.h"
#include "profile/formats/text/text_cache.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

// GHC doubles the quotes inside a string; old versions left them alone.
std::string unquote_hp(std::string_view text) {
  text = trim(text);
  consume_prefix(text, "\"");
  consume_suffix(text, "\"");
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    plain += text[at];
    if (text.substr(at, 2) == "\"\"") ++at;
  }
  return plain;
}

bool consume_hp_keyword(std::string_view& line, std::string_view keyword) {
  if (!line.starts_with(keyword) || line.size() == keyword.size() ||
      !is_space(line[keyword.size()])) {
    return false;
  }
  line = trim(line.substr(keyword.size()));
  return true;
}

class HpStream : public GhcStream {
 public:
  explicit HpStream(ReadOptions options) : options_(std::move(options)) {
    builder_.add_sample_type({std::string(kGhcHeapType), "bytes", true});
  }

  Profile snapshot() override { return builder_.snapshot(); }

  void slide(CensusWindow& window) override {
    window.slide(builder_, [&](Importer&) { bands_ = {}; });
  }

 private:
  enum class Place { kStart, kJob, kBetweenCensuses, kCensus };

  // A line of the census that is being read. Its name is in `names_`.
  struct Row {
    size_t name_size;
    int64_t value;
  };

  template <class... Args>
  Error error(fmt::format_string<Args...> format, Args&&... args) const {
    return fail("line {}: {}", line_number_, fmt::format(format, std::forward<Args>(args)...));
  }

  Status check_length(size_t length) const {
    const int64_t limit = options_.limits.max_string_length;
    if (static_cast<int64_t>(length) <= limit) return {};
    return over_limit(fmt::format("line {}", line_number_ + 1), "max_string_length", limit);
  }

  Result<size_t> consume(std::string_view bytes) override {
    for (size_t used = 0;;) {
      const size_t end = bytes.find('\n', used);
      TRY(check_length(std::min(end, bytes.size()) - used));
      if (end == std::string_view::npos) return used;
      TRY(read_line(bytes.substr(used, end - used)));
      used = end + 1;
    }
  }

  Result<Profile> finish_before(std::string_view rest) override {
    // A last line with no ending may be cut anywhere; only END_SAMPLE loses nothing by it.
    if (place_ == Place::kCensus && trim(rest).starts_with("END_SAMPLE")) {
      end_census();
      note("the last line has no ending, so the file may be cut off; its census was kept");
    } else if (place_ == Place::kCensus) {
      note("the file is cut off; its last census is half written and is left out");
    } else if (!trim(rest).empty() || place_ != Place::kBetweenCensuses) {
      note(fmt::format("the file is cut off in line {}", line_number_ + 1));
    }
    return std::move(builder_).finish();
  }

  void note(std::string text) {
    std::vector<std::string>& notes = builder_.profile().notes;
    if (std::find(notes.begin(), notes.end(), text) == notes.end())
      notes.push_back(std::move(text));
  }

  Status read_line(std::string_view line) {
    ++line_number_;
    if (place_ == Place::kJob) return read_job(line);
    const bool is_indented = line.starts_with('\t');
    line = trim(line);
    if (line.empty()) return {};
    if (place_ == Place::kStart) {
      if (!consume_hp_keyword(line, "JOB")) return error("expected JOB, not {}", quote(line));
      place_ = Place::kJob;
      job_ = line;
      return {};
    }
    if (consume_hp_keyword(line, "BEGIN_SAMPLE")) return begin_census(line);
    // A constructor may be called MARK too, but a tab follows a band's name.
    const bool in_census = place_ == Place::kCensus;
    if ((!in_census || !line.starts_with("MARK\t")) && consume_hp_keyword(line, "MARK")) {
      return read_mark(line);
    }
    if (!in_census) return read_header(line);
    if (!consume_hp_keyword(line, "END_SAMPLE")) return read_band(line, is_indented);
    end_census();
    return {};
  }

  // The command line may hold any text, so it ends only where the next field begins.
  Status read_job(std::string_view line) {
    const std::string_view next = trim(line);
    const bool is_closed = trim(job_).size() > 1 && trim(job_).ends_with('"');
    if (!is_closed || !(next.starts_with("DATE \"") || next.starts_with("SAMPLE_UNIT \"") ||
                        next.starts_with("BEGIN_SAMPLE"))) {
      consume_suffix(line, "\r");
      job_.append("\n").append(line);
      return check_length(job_.size());
    }
    job_ = unquote_hp(job_);
    builder_.profile().comments.push_back(std::string(kJobComment) + job_);
    read_siblings();
    place_ = Place::kBetweenCensuses;
    --line_number_;
    return read_line(line);
  }

  void read_siblings() {
    const std::vector<std::string_view> words = split_fields(job_);
    const auto ran_with = [&](std::string_view flag) {
      return std::find(words.begin(), words.end(), flag) != words.end();
    };
    context_ = {ran_with("-hr"), &retainer_sets_, &info_tables_};
    if (!options_.read_sibling) return;
    // Old versions of GHC leave their flags out of the JOB.
    if (ran_with("-hr") || !ran_with("+RTS")) {
      retainer_sets_ = parse_retainer_sets(options_.read_sibling(".prof").value_or(""));
    }
    if (ran_with("-hi")) {
      info_tables_ = find_info_tables(options_.read_sibling(".eventlog").value_or(""));
    }
  }

  Status read_header(std::string_view line) {
    if (consume_hp_keyword(line, "DATE")) {
      builder_.profile().time_nanos = parse_ghc_date(unquote_hp(line));
    } else if (consume_hp_keyword(line, "VALUE_UNIT")) {
      builder_.profile().sample_types[0].unit = unquote_hp(line);
    } else if (consume_hp_keyword(line, "SAMPLE_UNIT")) {
      if (unquote_hp(line) != "seconds") return error("times are in {}, not seconds", quote(line));
    } else {
      return error("expected BEGIN_SAMPLE, not {}", quote(line));
    }
    return {};
  }

  Result<int64_t> read_time(std::string_view text) const {
    if (const auto time = parse_billionths(text)) return *time;
    return error("{} is not a time in seconds", quote(text));
  }

  Status read_mark(std::string_view line) {
    const size_t space = std::min(line.find_first_of(" \t"), line.size());
    TRY_ASSIGN(const int64_t time, read_time(line.substr(0, space)));
    const std::string name = unquote_hp(line.substr(space));
    builder_.add_marker({time, kNone<TrackId>, builder_.string(name.empty() ? "MARK" : name)});
    return {};
  }

  Status begin_census(std::string_view time) {
    if (place_ == Place::kCensus) note("a census with no END_SAMPLE is left out");
    TRY_ASSIGN(time_, read_time(time));
    place_ = Place::kCensus;
    rows_.clear();
    names_.clear();
    return {};
  }

  Status read_band(std::string_view line, bool may_be_unnamed) {
    size_t digits = line.size();
    while (digits > 0 && is_digit(line[digits - 1])) --digits;
    const auto value = parse_uint(line.substr(digits));
    if (!value || !(digits == 0 ? may_be_unnamed : is_space(line[digits - 1]))) {
      return error("expected a band and its size, not {}", quote(line));
    }
    if (*value > kMaxHeapBytes) return error("the size {} is too large for a heap", *value);
    const std::string_view name = digits == 0 ? "(unnamed)" : trim(line.substr(0, digits));
    names_ += name;
    rows_.push_back({name.size(), static_cast<int64_t>(*value)});
    return {};
  }

  void end_census() {
    if (time_ < latest_time_)
      note("some censuses go back in time; each is drawn after the one before");
    latest_time_ = std::max(latest_time_, time_);
    const int64_t time = builder_.add_census(time_);
    std::string_view names = names_;
    for (const Row& row : rows_) {
      const BandStack& band =
          bands_.get(names.substr(0, row.name_size),
                     [&](std::string_view name) { return parse_band(builder_, name, context_); });
      builder_.add_sample(band.frames, {&row.value, 1}, band.labels, time);
      names.remove_prefix(row.name_size);
    }
    builder_.profile().duration_nanos = time;
    place_ = Place::kBetweenCensuses;
  }

  ReadOptions options_;
  ProfileBuilder builder_;
  RetainerSets retainer_sets_;
  InfoTables info_tables_;
  BandContext context_;
  TextCache<BandStack> bands_;

  Place place_ = Place::kStart;
  int64_t line_number_ = 0;
  std::string job_;
  int64_t time_ = 0;
  int64_t latest_time_ = 0;
  std::vector<Row> rows_;
  std::string names_;
};

}  // namespace

std::unique_ptr<GhcStream> make_hp_stream(const ReadOptions& options) {
  return std::make_unique<HpStream>(options);
}

bool is_ghc_hp(std::string_view head) {
  head = trim(head);
  return consume_hp_keyword(head, "JOB") && head.starts_with('"');
}

Result<Profile> read_ghc_hp(Input& input, const ReadOptions& options) {
  return HpStream(options).read_all(input);
}

}  // namespace profscope
