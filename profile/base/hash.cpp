#include "profile/base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace profscope {

uint64_t hash_bytes(const void* data, size_t size) { return XXH3_64bits(data, size); }

Fingerprint fingerprint_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace profscope
