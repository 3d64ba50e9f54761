// Gathers the samples and pauses of all chunks, and makes a profile of them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/formats/sample_group.h"
#include "profile/model/builder.h"

namespace profscope::jfr {

// In the order of their sample types. The first that a recording has is shown by default.
enum class Measure : uint8_t { kCpu, kWall, kAllocation, kContention, kMalloc, kNative };

// A kind of event that gives samples. Where two kinds measure the same thing, their sum would count
// it twice, so only those of the lowest rank are kept.
struct Source {
  std::string_view event;
  Measure measure;
  int rank = 0;
};

class Recording {
 public:
  ProfileBuilder& builder() { return builder_; }

  // `amount` is the sample's time or size, if that is known.
  void add_sample(const Source& source, const SampleKey& key, std::optional<int64_t> amount);
  void add_malloc(int64_t address, const SampleKey& key, int64_t size);
  void add_free(int64_t address, int64_t time);
  void add_pause(int64_t collection, int64_t start, int64_t end);
  void name_collection(int64_t collection, std::string name);

  Profile finish() &&;

 private:
  struct Group {
    SampleGroup samples;
    std::string_view event;
    bool has_amounts = true;
  };
  // A malloc, or with no size a free.
  struct Block {
    int64_t address;
    SampleKey key;
    std::optional<int64_t> size;
  };
  struct Pause {
    int64_t start;
    int64_t end;
    int64_t collection;
  };

  void draw_pauses();
  void add_unfreed_blocks(Profile& profile);

  ProfileBuilder builder_;
  std::map<std::pair<Measure, int>, Group> groups_;  // by measure and rank
  std::vector<Block> blocks_;
  std::vector<Pause> pauses_;
  std::map<int64_t, std::string> collection_names_;
};

}  // namespace profscope::jfr
