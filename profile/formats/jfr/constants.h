// Turns the constants of one chunk into stacks and labels, each only once.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "profile/formats/checks.h"
#include "profile/formats/jfr/value.h"
#include "profile/model/builder.h"

namespace profscope::jfr {

struct KnownStack {
  StackId id{};
  bool is_truncated = false;
};

class Constants {
 public:
  Constants(ProfileBuilder& builder, StackBudget& budget) : builder_(builder), budget_(budget) {}

  Result<KnownStack> stack(Value trace);
  // Each adds nothing for a null value.
  void add_thread(Value thread, std::vector<Label>& labels);
  void add_class(Value type, std::vector<Label>& labels);
  void add_state(Value state, std::vector<Label>& labels);

 private:
  struct Frame {
    Line line;
    MappingId library = kNone<MappingId>;
    bool is_inlined = false;
    LocationId alone = kNone<LocationId>;  // its location when nothing is inlined into it
  };

  Frame frame(Value recorded);
  Frame method(Value recorded);
  MappingId library(std::string_view name);
  template <class Make>
  void add_labels(Value constant, std::vector<Label>& labels, Make make);

  ProfileBuilder& builder_;
  StackBudget& budget_;
  // By the identity of the value, except that frames are no constants and go by their bytes.
  std::unordered_map<const char*, KnownStack> stacks_;
  std::unordered_map<std::string_view, Frame> frames_;
  std::unordered_map<const char*, Frame> methods_;
  std::unordered_map<const char*, std::vector<Label>> labels_;
};

}  // namespace profscope::jfr
