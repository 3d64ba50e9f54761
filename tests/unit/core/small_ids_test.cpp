#include "profile/formats/pprof/small_ids.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <protozero/varint.hpp>
#include <random>
#include <string>
#include <vector>

#include "tests/unit/support/support.h"

namespace profscope {
namespace {

std::string packed_ids(const std::vector<uint64_t>& ids) {
  std::string bytes;
  for (const uint64_t id : ids) protozero::add_varint_to_buffer(&bytes, id);
  return bytes;
}

// The IDs, and then the highest of them. `beyond` fills the bytes that it may read past the end.
std::optional<std::vector<uint64_t>> decoded_ids(SmallIdDecoder decode, const std::string& bytes,
                                                 char beyond) {
  const std::string padded = bytes + std::string(kSmallIdsOverread, beyond);
  std::vector<LocationId> out(bytes.size() + kSmallIdsOverwrite);
  uint32_t highest = 0;
  const LocationId* end = decode({padded.data(), bytes.size()}, out.data(), highest);
  if (end == nullptr) return std::nullopt;
  std::vector<uint64_t> ids;
  for (const LocationId* id = out.data(); id != end; ++id) ids.push_back(index_of(*id) + 1);
  ids.push_back(highest + 1);
  return ids;
}

}  // namespace

TEST_CASE("every decoder of small IDs reads them, and refuses any others") {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    std::vector<uint64_t> ids(random() % 70);
    for (uint64_t& id : ids) id = 1 + random() % ((1U << 7 * (1 + random() % 4)) - 1);
    std::vector<uint64_t> expected = ids;
    expected.push_back(ids.empty() ? 1 : *std::max_element(ids.begin(), ids.end()));
    std::vector<uint64_t> with_other = ids;
    const uint64_t others[] = {0, 1U << 28, uint64_t{1} << 35, UINT64_MAX};
    const auto place = static_cast<ptrdiff_t>(random() % (ids.size() + 1));
    with_other.insert(with_other.begin() + place, others[random() % 4]);
    const auto beyond = static_cast<char>(random());

    for (const SmallIdDecoder decode : small_id_decoders()) {
      REQUIRE(decoded_ids(decode, packed_ids(ids), beyond) == expected);
      REQUIRE(!decoded_ids(decode, packed_ids(with_other), beyond));
      REQUIRE(!decoded_ids(decode, packed_ids(ids) + '\x81', beyond));
    }
  }
}

}  // namespace profscope
