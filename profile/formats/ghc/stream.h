// GHC's heap profiles and eventlogs, parsed as their bytes arrive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "profile/formats/read.h"
#include "profile/model/census_window.h"

namespace profscope {

// More than any machine has. Refusing such a size keeps a live profile's sums from overflowing.
inline constexpr uint64_t kMaxHeapBytes = uint64_t{1} << 48;

class GhcStream {
 public:
  virtual ~GhcStream() = default;

  // The bytes may end anywhere. After a failure only snapshot() may be called.
  Status feed(std::string_view bytes);
  // All the whole records so far.
  virtual Profile snapshot() = 0;
  virtual void slide(CensusWindow& window) = 0;
  // Whether the data says that no more will come.
  virtual bool has_ended() const { return false; }
  // Call last. Notes whether the data was cut off.
  Result<Profile> finish() { return finish_before(rest_); }
  // Feeds the whole input, and finishes.
  Result<Profile> read_all(Input& input);

 private:
  // Parses the whole records that `bytes` begins with, and returns their size.
  virtual Result<size_t> consume(std::string_view bytes) = 0;
  virtual Result<Profile> finish_before(std::string_view rest) = 0;

  std::string rest_;
};

std::unique_ptr<GhcStream> make_hp_stream(const ReadOptions& options);
std::unique_ptr<GhcStream> make_eventlog_stream(const ReadOptions& options);

// How many bytes make_ghc_stream needs.
inline constexpr size_t kGhcMagicSize = 8;
// The parser of data that begins so, or null.
std::unique_ptr<GhcStream> make_ghc_stream(std::string_view head, const ReadOptions& options);

}  // namespace profscope
