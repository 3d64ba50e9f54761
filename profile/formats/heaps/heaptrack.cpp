// heaptrack's log. A line is a letter and hexadecimal numbers. Four kinds each add a row to a
// table:
//   s TEXT                                    a string, counted from 1
//   i ADDRESS BINARY [NAME [FILE LINE]]...    a frame with its inlined calls, counted from 1
//   t FRAME CALLER                            a stack, counted from 1
//   a BYTES STACK                             a kind of allocation, counted from 0
// "+ KIND" allocates, "- KIND" releases, and "c MILLISECONDS" gives the time.
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/heaps/allocation_log.h"
#include "profile/formats/native_frames.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/stack_tree.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

class HeaptrackReader {
 public:
  HeaptrackReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), skipped_(options), tree_(builder_, options.limits) {
    builder_.profile().drop_frames = R"(operator new(\[\])?)";
  }

  Result<Profile> read() && {
    Profile& profile = builder_.profile();
    TRY(read_lines(lines_, profile, [&](std::string_view line) { return add_line(line); }));
    TRY(skipped_.report(lines_.line_number(), profile));
    if (!is_whole_) profile.notes.emplace_back("the file is cut off, so what leaked is not known");
    log_.finish(is_whole_);
    return std::move(builder_).finish();
  }

 private:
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
    Scanner scan(line.substr(2));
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
        return check_row_counts(scan);
      case 'v':
        return set_version(scan);
      case 'X':
        frames_.set_command(scan.rest());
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

  Status set_version(Scanner scan) {
    if (version_ != 0) return fail("a second recording begins; name each as a source");
    uint64_t release = 0;
    // Just before release 1.0, version 1 was written as a release.
    if (scan.hex(release) && !scan.hex(version_) && release == 0x10200) version_ = 1;
    if (version_ >= 1 && version_ <= 3) return {};
    return fail("version {} of heaptrack's format is not supported, only 1 to 3", version_);
  }

  template <class Row>
  static bool read_row(Scanner& scan, const std::vector<Row>& rows, Row& row) {
    uint64_t index = 0;
    if (!scan.hex(index) || index >= rows.size()) return false;
    row = rows[index];
    return true;
  }

  Status add_string(Scanner scan, std::string_view line) {
    if (uint64_t size = 0; version_ >= 3 && !(scan.hex(size) && scan.at_word_end())) {
      return unexpected_line("a string after its length", line);
    }
    strings_.push_back(builder_.string(scan.rest()));
    return {};
  }

  Status add_frame(Scanner scan, std::string_view line) {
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

  Status add_stack(Scanner scan, std::string_view line) {
    LocationId frame{};
    TreeNode caller{};
    if (!read_row(scan, locations_, frame) || !read_row(scan, stacks_, caller) || !scan.at_end()) {
      return unexpected_line("an earlier frame and an earlier stack", line);
    }
    stacks_.push_back(frame == kNone<LocationId> ? caller : tree_.child(caller, frame));
    return {};
  }

  Status add_allocation(Scanner scan, std::string_view line) {
    uint64_t bytes = 0;
    TreeNode node{};
    if (!scan.hex(bytes) || bytes > INT64_MAX || !read_row(scan, stacks_, node) || !scan.at_end()) {
      return unexpected_line("a size and an earlier stack", line);
    }
    TRY_ASSIGN(const StackId stack, tree_.stack(node));
    allocations_.push_back({static_cast<int64_t>(bytes), stack});
    return {};
  }

  Status add_event(Scanner scan, std::string_view line) {
    uint64_t index = 0;
    if (!scan.hex(index) || index >= allocations_.size() || !scan.at_end()) {
      return skip("an earlier kind of allocation", line);
    }
    Allocation& kind = allocations_[index];
    if (line.front() == '+') {
      if (!log_.allocate(kind.stack, kind.bytes)) return fail("the sizes overflow 64 bits");
      ++kind.live;
      last_allocated_ = index;
      return {};
    }
    if (kind.live == 0) return skip("the release of something allocated", line);
    --kind.live;
    log_.release(kind.stack, kind.bytes, std::exchange(last_allocated_, UINT64_MAX) == index);
    return {};
  }

  Status set_time(Scanner scan, std::string_view line) {
    constexpr int64_t kMillisecond = 1'000'000;
    uint64_t time = 0;
    if (!scan.hex(time) || !scan.at_end() || time > INT64_MAX / 4 / kMillisecond ||
        static_cast<int64_t>(time) * kMillisecond < log_.time()) {
      return skip("a time that does not go back", line);
    }
    log_.advance_to(static_cast<int64_t>(time) * kMillisecond);
    return {};
  }

  Status add_resident_size(Scanner scan, std::string_view line) {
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
  StackTree tree_;
  uint64_t version_ = 0;
  uint64_t page_size_ = 4096;
  bool is_whole_ = false;
  std::vector<StringId> strings_ = {StringId::kEmpty};
  std::vector<LocationId> locations_ = {kNone<LocationId>};
  std::vector<TreeNode> stacks_ = {TreeNode::kRoot};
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
