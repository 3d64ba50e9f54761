#include "profile/formats/pprof/small_ids.h"

#include <algorithm>
#include <array>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace profscope {
namespace {

// The four bytes at `at`, the first the lowest.
uint32_t word_at(const char* at) {
  const auto byte = [at](int index) { return uint32_t{static_cast<uint8_t>(at[index])}; };
  return byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24;
}

// One bit for each of 64 bytes, set where a varint ends.
uint64_t varint_ends(const char* bytes) {
  uint64_t continues = 0;
  for (int at = 0; at < 64; at += 4) {
    // The product gathers the four top bits.
    continues |= uint64_t{(word_at(bytes + at) & 0x80808080) * 0x00204081 >> 28} << at;
  }
  return ~continues;
}

// Finds all the ends first.
LocationId* decode_portably(std::string_view packed, LocationId* out, uint32_t& highest) {
  constexpr uint32_t kMasks[] = {0x7F, 0x7F7F, 0x7F7F7F, 0x7F7F7F7F};
  size_t start = 0;
  size_t extra_bytes = 0;
  uint32_t top = highest;
  for (size_t block = 0; block < packed.size(); block += 64) {
    uint64_t ends = varint_ends(packed.data() + block);
    if (packed.size() - block < 64) ends &= (uint64_t{1} << (packed.size() - block)) - 1;
    for (; ends != 0; ends &= ends - 1) {
      const size_t last = block + std::countr_zero(ends);
      extra_bytes |= last - start;
      uint32_t word = word_at(packed.data() + start) & kMasks[(last - start) & 3];
      word -= (word & 0x7F007F00) >> 1;
      word = (word & 0x3FFF) | (word >> 16 << 14);
      top = std::max(top, word - 1);
      *out++ = id_at<LocationId>(word - 1);
      start = last + 1;
    }
  }
  if (start != packed.size() || extra_bytes > 3 || top == UINT32_MAX) return nullptr;
  highest = top;
  return out;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)

// For each set of starts among eight bytes, the shuffle that gives each lane the four bytes from
// one of them. Lanes that are left over repeat the last.
alignas(32) constexpr auto kLaneShuffles = [] {
  std::array<std::array<uint32_t, 8>, 256> shuffles{};
  for (uint32_t starts = 1; starts < shuffles.size(); ++starts) {
    uint32_t left = starts;
    for (uint32_t& lane : shuffles[starts]) {
      lane = 0x03020100 + 0x01010101 * std::countr_zero(left);
      if (!std::has_single_bit(left)) left &= left - 1;
    }
  }
  return shuffles;
}();

// The varint at the start of each lane; 0 if it is longer than the lane.
[[gnu::target("avx2")]] __m256i decode_lanes(__m256i bytes) {
  const __m256i ends = _mm256_andnot_si256(bytes, _mm256_set1_epi8(-128));
  const __m256i to_first_end = _mm256_xor_si256(ends, _mm256_sub_epi32(ends, _mm256_set1_epi32(1)));
  const __m256i sevens =
      _mm256_and_si256(_mm256_and_si256(bytes, to_first_end), _mm256_set1_epi8(127));
  const __m256i fourteens = _mm256_maddubs_epi16(_mm256_set1_epi32(INT32_MIN | 0x00018001), sevens);
  const __m256i numbers = _mm256_madd_epi16(fourteens, _mm256_set1_epi32(0x40000001));
  return _mm256_andnot_si256(_mm256_cmpeq_epi32(ends, _mm256_setzero_si256()), numbers);
}

// Decodes the IDs that start in eight bytes at once.
[[gnu::target("avx2")]] LocationId* decode_with_avx2(std::string_view packed, LocationId* out,
                                                     uint32_t& highest) {
  if (!packed.empty() && (packed.back() & 0x80) != 0) return nullptr;
  __m256i tops = _mm256_setzero_si256();
  uint32_t ends_before = 1;
  for (size_t at = 0; at < packed.size(); at += 8) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(packed.data() + at));
    const auto ends = static_cast<uint32_t>(~_mm_movemask_epi8(bytes));
    const uint32_t within = (1U << std::min<size_t>(packed.size() - at, 8)) - 1;
    const uint32_t starts = (ends << 1 | ends_before) & within;
    ends_before = ends >> 7 & 1;
    const auto* shuffle = reinterpret_cast<const __m256i*>(kLaneShuffles[starts].data());
    const __m256i lanes = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes), *shuffle);
    const __m256i ids = _mm256_sub_epi32(decode_lanes(lanes), _mm256_set1_epi32(1));
    tops = _mm256_max_epu32(tops, _mm256_and_si256(ids, _mm256_set1_epi32(starts == 0 ? 0 : -1)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), ids);
    out += std::popcount(starts);
  }
  __m128i top = _mm_max_epu32(_mm256_castsi256_si128(tops), _mm256_extracti128_si256(tops, 1));
  top = _mm_max_epu32(top, _mm_srli_si128(top, 8));
  top = _mm_max_epu32(top, _mm_srli_si128(top, 4));
  const auto largest = static_cast<uint32_t>(_mm_cvtsi128_si32(top));
  if (largest == UINT32_MAX) return nullptr;
  highest = std::max(highest, largest);
  return out;
}

// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

std::span<const SmallIdDecoder> small_id_decoders() {
#ifdef __x86_64__
  static constexpr SmallIdDecoder kWithAvx2[] = {decode_with_avx2, decode_portably};
  if (__builtin_cpu_supports("avx2")) return kWithAvx2;
#endif
  static constexpr SmallIdDecoder kPortable[] = {decode_portably};
  return kPortable;
}

}  // namespace profscope
