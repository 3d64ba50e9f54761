// heaptrack's log. A line is a letter and hexadecimal numbers. Four kinds each add a row to a
// table:
//   s TEXT                                    a string, counted from 1
//   i ADDRESS BINARY [NAME [FILE LINE]]...    a frame with its inlined calls, counted from 1
//   t FRAME CALLER                            a stack, counted from 1
//   a BYTES STACK                             a kind of allocation, counted from 0
// "+ KIND" allocates, "- KIND" releases, and "c MILLISECONDS" gives the time.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/heaps/allocation_log.h"
#include "profile/formats/native_frames.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

// The value of each hexadecimal digit, and 16 for any other byte.
constexpr std::array<uint8_t, 256> kHexValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(16);
  for (uint8_t value = 0; value < 16; ++value) values["0123456789abcdef"[value]] = value;
  return values;
}();

// With Scanner, parsing took as long as all the rest.
class HexFields {
 public:
  explicit HexFields(std::string_view text) : rest_(text) {}

  bool hex(uint64_t& value) {
    if (at_end()) return false;
    uint64_t number = 0;
    size_t size = 0;
    for (uint8_t digit = 0;
         size < rest_.size() && (digit = kHexValues[static_cast<uint8_t>(rest_[size])]) < 16;
         ++size) {
      number = number << 4 | digit;
    }
    value = number;
    rest_.remove_prefix(size);
    return size > 0 && size <= 16 && (rest_.empty() || is_space(rest_.front()));
  }
  bool at_end() {
    while (!rest_.empty() && (rest_.front() == ' ' || rest_.front() == '\t'))
      rest_.remove_prefix(1);
    return rest_.empty();
  }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

class HeaptrackReader {
 public:
  HeaptrackReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), skipped_(options), budget_(options.limits) {
    builder_.profile().drop_frames = R"(operator new(\[\])?)";
  }

  Result<Profile> read() && {
    Profile& profile = builder_.profile();
    const auto parse = [&](std::string_view line) {
      Status added = add_line(line);
      if (added) add_events_ahead();
      return added;
    };
    TRY(read_lines(lines_, profile, parse));
    TRY(skipped_.report(lines_.line_number(), profile));
    if (!is_whole_) profile.notes.emplace_back("the file is cut off, so what leaked is not known");
    log_.finish(is_whole_);
    return std::move(builder_).finish();
  }

 private:
  struct Trace {
    LocationId frame = kNone<LocationId>;
    uint32_t caller = 0;
    StackId stack = kNone<StackId>;  // once something has been allocated there
  };
  struct Allocation {
    int64_t bytes;
    StackId stack;
    int64_t live = 0;
  };

  Status add_line(std::string_view line) {
    if (line.size() < 2 || line[1] != ' ') {
      return trim(line).empty() || trim(line) == "A" ? Status() : skip("a record", line);
    }
    // A number that is cut short would name another row.
    if (lines_.is_unterminated() && line.front() != '#') return Error{"it is cut off"};
    HexFields scan(line.substr(2));
    switch (line.front()) {
      case '+':
      case '-':
        return add_event(scan, line);
      case 'c':
        return set_time(scan, line);
      case 'R':
        return add_resident_size(scan, line);
      // After a row that is lost, every number would name the wrong one. So these are not skipped.
      case 's':
        return add_string(scan, line);
      case 'i':
        return add_frame(scan, line);
      case 't':
        return add_stack(scan, line);
      case 'a':
        return add_allocation(scan, line);
      case '#':
        return check_row_counts(Scanner(scan.rest()));
      case 'v':
        return set_version(scan);
      case 'X':
        frames_.set_command(scan.rest());
        skip_rest_of_command();
        return {};
      case 'I':
        return scan.hex(page_size_) ? Status() : skip("the size of a page", line);
      case 'S':  // a leak that the program asks to have suppressed
        return {};
      case 'x':
      case 'm':
        return fail("this is a raw recording; `heaptrack --interpret FILE` gives it its symbols");
      default:
        return skip("a record", line);
    }
  }

  Status skip(std::string_view expected, std::string_view line) {
    return skipped_.add_line(lines_, unexpected_line(expected, line));
  }

  // A command may have line breaks, as after `python -c`. The line "I" comes next.
  void skip_rest_of_command() {
    const std::string_view ahead = lines_.ahead();
    const size_t end = ahead.find("\nI ");
    if (ahead.starts_with("I ") || end == std::string_view::npos) return;
    lines_.skip(end + 1, 1 + std::ranges::count(ahead.substr(0, end), '\n'));
  }

  Status set_version(HexFields scan) {
    if (version_ != 0) return fail("a second recording begins; name each as a source");
    uint64_t release = 0;
    // Just before release 1.0, version 1 was written as a release.
    if (scan.hex(release) && scan.at_end() && release == 0x10200) version_ = 1;
    scan.hex(version_);
    if (version_ >= 1 && version_ <= 3) return {};
    return fail("version {} of heaptrack's format is not supported, only 1 to 3", version_);
  }

  template <class Row>
  static bool read_row(HexFields& scan, const std::vector<Row>& rows, Row& row) {
    uint64_t index = 0;
    if (!scan.hex(index) || index >= rows.size()) return false;
    row = rows[index];
    return true;
  }

  Status add_string(HexFields scan, std::string_view line) {
    if (uint64_t size = 0; version_ >= 3 && !scan.hex(size)) {
      return unexpected_line("a string after its length", line);
    }
    strings_.push_back(builder_.string(trim(scan.rest())));
    return {};
  }

  Status add_frame(HexFields scan, std::string_view line) {
    uint64_t address = 0;
    StringId path{};
    bool is_valid = scan.hex(address) && read_row(scan, strings_, path);
    const MappingId binary = frames_.binary(path);
    std::vector<Line> lines;
    while (is_valid && (lines.empty() || !scan.at_end())) {
      StringId name{};
      StringId file{};
      uint64_t number = 0;
      is_valid = (scan.at_end() || read_row(scan, strings_, name)) &&
                 (scan.at_end() || (read_row(scan, strings_, file) && scan.hex(number)));
      lines.push_back({frames_.function(name, file, binary), static_cast<int32_t>(number)});
    }
    if (!is_valid) return unexpected_line("a frame, named by earlier strings", line);
    // The log does not say where a binary was loaded, so its addresses are of no use.
    locations_.push_back(builder_.location(binary, 0, lines));
    return {};
  }

  // heaptrack writes each stack once, so it needs no StackTree, whose hashing took a fifth of the
  // time.
  Status add_stack(HexFields scan, std::string_view line) {
    LocationId frame{};
    uint64_t caller = 0;
    if (!read_row(scan, locations_, frame) || !scan.hex(caller) || caller >= traces_.size() ||
        !scan.at_end()) {
      return unexpected_line("an earlier frame and an earlier stack", line);
    }
    traces_.push_back(frame == kNone<LocationId> ? traces_[caller]
                                                 : Trace{frame, static_cast<uint32_t>(caller)});
    return {};
  }

  Status add_allocation(HexFields scan, std::string_view line) {
    uint64_t bytes = 0;
    uint64_t index = 0;
    if (!scan.hex(bytes) || bytes > INT64_MAX || !scan.hex(index) || index >= traces_.size() ||
        !scan.at_end()) {
      return unexpected_line("a size and an earlier stack", line);
    }
    Trace& trace = traces_[index];
    if (trace.stack == kNone<StackId>) {
      stack_.clear();
      for (Trace at = trace; at.frame != kNone<LocationId>; at = traces_[at.caller]) {
        stack_.push_back(at.frame);
      }
      TRY(budget_.spend(stack_.size()));
      trace.stack = builder_.stack(stack_);
    }
    allocations_.push_back({static_cast<int64_t>(bytes), trace.stack});
    return {};
  }

  // False if it cannot have happened.
  bool apply_event(char sign, uint64_t index) {
    if (index >= allocations_.size()) return false;
    Allocation& kind = allocations_[index];
    if (sign == '+') {
      if (!log_.allocate(kind.stack, kind.bytes)) return false;
      ++kind.live;
      last_allocated_ = index;
    } else {
      if (kind.live == 0) return false;
      --kind.live;
      log_.release(kind.stack, kind.bytes, std::exchange(last_allocated_, UINT64_MAX) == index);
    }
    return true;
  }

  Status add_event(HexFields scan, std::string_view line) {
    uint64_t index = 0;
    const bool is_known = scan.hex(index) && scan.at_end() && index < allocations_.size();
    if (is_known && apply_event(line.front(), index)) return {};
    if (is_known && line.front() == '+') return fail("the sizes overflow 64 bits");
    return skip(is_known ? "the release of something allocated" : "an earlier kind of allocation",
                line);
  }

  // Most lines are events, so a run of good ones is read straight from the buffer.
  void add_events_ahead() {
    const std::string_view ahead = lines_.ahead();
    std::string_view rest = ahead;
    size_t count = 0;
    for (; rest.size() > 2 && (rest[0] == '+' || rest[0] == '-') && rest[1] == ' '; ++count) {
      HexFields scan(rest.substr(2));
      uint64_t index = 0;
      if (!scan.hex(index) || !scan.rest().starts_with('\n') || !apply_event(rest[0], index)) break;
      rest = scan.rest().substr(1);
    }
    lines_.skip(ahead.size() - rest.size(), count);
  }

  Status set_time(HexFields scan, std::string_view line) {
    constexpr int64_t kMillisecond = 1'000'000;
    uint64_t time = 0;
    if (!scan.hex(time) || !scan.at_end() || time > INT64_MAX / 4 / kMillisecond ||
        static_cast<int64_t>(time) * kMillisecond < log_.time()) {
      return skip("a time that does not go back", line);
    }
    log_.advance_to(static_cast<int64_t>(time) * kMillisecond);
    return {};
  }

  Status add_resident_size(HexFields scan, std::string_view line) {
    uint64_t pages = 0;
    int64_t bytes = 0;
    if (!scan.hex(pages) || __builtin_mul_overflow(pages, page_size_, &bytes)) {
      return skip("a number of pages", line);
    }
    builder_.add_reading(
        {log_.time(), bytes, builder_.string("resident"), builder_.string("bytes")});
    return {};
  }

  // The log ends with "# strings: 38" and "# ips: 14".
  Status check_row_counts(Scanner scan) {
    const bool is_strings = scan.literal("strings:");
    int64_t stated = 0;
    if (!(is_strings || scan.literal("ips:")) || !scan.number(stated)) return {};
    is_whole_ = true;
    const int64_t count = (is_strings ? std::ssize(strings_) : std::ssize(locations_)) - 1;
    if (count == stated) return {};
    return fail("the file should have {} {}, but has {}", stated, is_strings ? "strings" : "frames",
                count);
  }

  LineReader lines_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  NativeFrames frames_{builder_};
  AllocationLog log_{builder_};
  StackBudget budget_;
  uint64_t version_ = 0;
  uint64_t page_size_ = 4096;
  bool is_whole_ = false;
  std::vector<StringId> strings_ = {StringId::kEmpty};
  std::vector<LocationId> locations_ = {kNone<LocationId>};
  std::vector<Trace> traces_ = {Trace()};
  std::vector<LocationId> stack_;
  std::vector<Allocation> allocations_;
  uint64_t last_allocated_ = UINT64_MAX;
};

}  // namespace

// "v 10400 3", and then a line that only a log has.
bool is_heaptrack(std::string_view head) {
  Scanner scan(take_content_line(head));
  uint64_t release = 0;
  if (scan.word() != "v" || !scan.hex(release) || release < 0x10000) return false;
  const std::string_view next = Scanner(head).word();
  return next.empty() || (next.size() == 1 && contains("XxIAsm", next));
}

Result<Profile> read_heaptrack(Input& input, const ReadOptions& options) {
  return HeaptrackReader(input, options).read();
}

}  // namespace profscope
