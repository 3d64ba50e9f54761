#include "profile/formats/jfr/constants.h"

#include <algorithm>
#include <string>

#include "profile/base/text.h"
#include "profile/formats/jfr/class_names.h"

namespace profscope::jfr {

Result<KnownStack> Constants::stack(Value trace) {
  if (const auto known = stacks_.find(trace.identity()); known != stacks_.end()) {
    return known->second;
  }
  std::vector<LocationId> locations;
  std::vector<Line> lines;  // of a compiled method and those inlined into it
  const auto end_location = [&](MappingId mapping) {
    if (!lines.empty()) locations.push_back(builder_.location(mapping, 0, lines));
    lines.clear();
  };
  size_t depth = 0;
  trace.for_each("frames", [&](Value recorded, std::string_view bytes) {
    const auto [known, is_new] = frames_.try_emplace(bytes);
    if (is_new) known->second = frame(recorded);
    Frame& next = known->second;
    if (next.library != kNone<MappingId>) end_location(kNone<MappingId>);
    if (next.is_inlined || !lines.empty()) {
      lines.push_back(next.line);
      if (!next.is_inlined) end_location(next.library);
    } else {
      if (next.alone == kNone<LocationId>) {
        next.alone = builder_.location(next.library, 0, {&next.line, 1});
      }
      locations.push_back(next.alone);
    }
    ++depth;
  });
  end_location(kNone<MappingId>);
  TRY(budget_.spend(depth));

  const bool is_truncated = trace["truncated"].number() != 0;
  if (is_truncated) locations.push_back(builder_.frame("(truncated)"));
  if (locations.empty()) locations.push_back(builder_.frame("(no stack)"));
  return stacks_[trace.identity()] = {builder_.stack(locations), is_truncated};
}

Constants::Frame Constants::frame(Value recorded) {
  const Value called = recorded["method"];
  const auto [known, is_new] = methods_.try_emplace(called.identity());
  if (is_new) known->second = method(called);
  Frame found = known->second;
  found.line.line = std::max<int64_t>(recorded["lineNumber"].number(), 0);
  found.is_inlined = recorded["type"].text() == "Inlined";
  return found;
}

Constants::Frame Constants::method(Value recorded) {
  const std::string name = recorded["name"].text();
  const std::string owner = recorded["type"]["name"].text();
  // async-profiler writes a native function as a method of its library, with an impossible type.
  const std::string descriptor = recorded["descriptor"].text();
  if (descriptor == "(Lk;)L;") return {{builder_.function(name)}, library("[kernel]")};
  if (owner.empty()) return {{builder_.function(name.empty() ? "(unknown)" : name)}};
  if (descriptor == "()L;" && !name.empty()) return {{builder_.function(name)}, library(owner)};
  const ClassName type = class_name(owner);
  return {{builder_.function(name.empty() ? type.name : type.name + "." + name, type.file)}};
}

MappingId Constants::library(std::string_view name) {
  const StringId file = builder_.string(name);
  const auto& mappings = builder_.profile().mappings;
  // The first mapping is taken for the program, which none of these is.
  if (mappings.empty()) builder_.add_mapping({.has_functions = true});
  for (const MappingId id : mappings.ids()) {
    if (mappings[id].file == file) return id;
  }
  return builder_.add_mapping({.file = file, .has_functions = true});
}

template <class Make>
void Constants::add_labels(Value constant, std::vector<Label>& labels, Make make) {
  if (!constant) return;
  const auto [known, is_new] = labels_.try_emplace(constant.identity());
  if (is_new) known->second = make();
  labels.insert(labels.end(), known->second.begin(), known->second.end());
}

void Constants::add_thread(Value thread, std::vector<Label>& labels) {
  add_labels(thread, labels, [&] {
    // A virtual thread has no ID in the system, and one of the JVM's own has no name in Java.
    const int64_t tid = thread["osThreadId"].number();
    std::vector<Label> made = {
        tid > 0 ? builder_.number_label("tid", tid)
                : builder_.number_label("thread_id", thread["javaThreadId"].number())};
    std::string name = thread["javaName"].text();
    if (name.empty()) name = thread["osName"].text();
    if (!name.empty()) made.push_back(builder_.text_label("thread_name", name));
    return made;
  });
}

void Constants::add_class(Value type, std::vector<Label>& labels) {
  add_labels(type, labels, [&] {
    return std::vector{builder_.text_label("class", class_name(type["name"].text()).name)};
  });
}

void Constants::add_state(Value state, std::vector<Label>& labels) {
  add_labels(state, labels, [&] {
    const std::string name = to_lower(state.text());
    std::string_view word = name;
    consume_prefix(word, "state_");
    return std::vector{builder_.text_label("state", word)};
  });
}

}  // namespace profscope::jfr
