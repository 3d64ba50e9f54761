#include "symbolize/resolve/perf_addresses.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "profile/model/perf_marks.h"
#include "symbolize/object/addresses.h"
#include "symbolize/object/call_sites.h"
#include "symbolize/resolve/locate.h"

namespace profscope {
namespace {

struct PrintedAddresses {
  std::vector<uint64_t> all;
  std::vector<uint64_t> callers;

  // How many lie in the binary's code, and then how many callers are at a call.
  std::pair<ptrdiff_t, size_t> fit(const MappedFile& mapping, const ObjectFile& object) const {
    const AddressTranslator translator(mapping, object);
    const auto is_code = [&](uint64_t address) {
      return translator.translate(address).has_value();
    };
    return {std::ranges::count_if(all, is_code), weigh_callers(mapping, object, callers).hits};
  }
};

}  // namespace

void settle_perf_addresses(Profile& profile, std::span<const BinaryJob> jobs,
                           const Table<LocationId, uint8_t>& is_caller,
                           const SymbolOptions& options) {
  Table<MappingId, PrintedAddresses> printed(profile.mappings.size());
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = std::as_const(profile).locations[id];
    if (location.mapping == kNone<MappingId>) continue;
    const Mapping& mapping = profile.mappings[location.mapping];
    if (!has_perf_offsets(mapping)) continue;
    printed[location.mapping].all.push_back(location.address);
    if (is_caller[id] != 0) {
      printed[location.mapping].callers.push_back(address_as_printed(mapping, location.address));
    }
  }
  for (const BinaryJob& job : jobs) {
    for (const MappingId id : job.mappings) {
      if (printed[id].all.empty()) continue;
      const MappedFile as_offsets = MappedFile::of(profile, id);
      BinaryWanted wanted{.mapping = as_offsets};
      if (!job.argument.empty()) wanted.given = {job.argument};
      std::vector<BinarySearch::Attempt> attempts;
      const LocatedBinary binary = locate_binary(wanted, options, attempts);
      if (binary.layout() == nullptr || !binary.layout()->has_fixed_address) continue;
      MappedFile as_absolute = as_offsets;
      as_absolute.limit = UINT64_MAX;
      if (printed[id].fit(as_absolute, *binary.layout()) >
          printed[id].fit(as_offsets, *binary.layout())) {
        profile.mappings[id].limit = as_absolute.limit;
      }
    }
  }
}

}  // namespace profscope
