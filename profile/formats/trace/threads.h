// What a trace says of each thread. Events come in any order, and the names of threads often last,
// so they are kept in this compact form until the file ends. Times are nanoseconds of its clock.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profile/formats/json/document.h"
#include "profile/model/builder.h"

namespace profscope {

inline constexpr int64_t kUnfinished = INT64_MAX;

struct TraceSpan {
  int64_t start = 0;
  int64_t end = kUnfinished;
  LocationId frame{};
  LocationId detail = kNone<LocationId>;  // a frame inside it, such as the header that clang parses
};

// The beginning or the end of a span.
struct TraceEdge {
  int64_t time = 0;
  LocationId frame = kNone<LocationId>;  // none at an end
  LocationId detail = kNone<LocationId>;
};

// The same, of a span that may end on another thread, and overlap others.
struct AsyncEdge {
  int64_t time = 0;
  uint64_t operation = 0;  // a hash of what identifies it
  StringId name{};
  StringId detail{};
  bool is_end = false;
};

struct TraceThread {
  std::string pid;
  std::string tid;
  std::string name{};
  std::vector<Label> labels{};
  int64_t last_time = INT64_MIN;
  // A deque gives its memory back as the profile takes over its items.
  std::deque<TraceSpan> spans{};
  std::deque<TraceEdge> edges{};
  std::deque<Marker> markers{};
  bool is_sampled = false;
};

class TraceThreads {
 public:
  TraceThread& of(const json::Value& event);
  // Takes the name of a thread or a process from a metadata event.
  void add_metadata(const json::Value& event);
  // Gives each thread that has anything to show a name of its own, and its labels.
  void finish(ProfileBuilder& builder);

  auto begin() { return threads_.begin(); }
  auto end() { return threads_.end(); }

  std::map<std::string, std::deque<AsyncEdge>> async_edges;  // by process
  std::string process_name(const std::string& pid) const;

 private:
  std::deque<TraceThread> threads_;
  std::map<std::pair<std::string, std::string>, TraceThread*> index_;
  std::map<std::string, std::string> process_names_;
};

// An ID, which may be a number or a string, as text. Empty if the event has none.
std::string trace_id(const json::Value& event, std::string_view key);

}  // namespace profscope
