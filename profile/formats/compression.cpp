#include "profile/formats/compression.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <lz4frame.h>
#include <zstd.h>

#include <algorithm>
#include <span>
#include <utility>

namespace profscope {
namespace {

// Feeds a library's streaming decoder. Frames may follow one another, as `cat` joins them.
class StreamDecoder : public ByteSource {
 public:
  explicit StreamDecoder(std::unique_ptr<ByteSource> encoded) : encoded_(std::move(encoded)) {}

  Result<size_t> read(char* buffer, size_t size) final {
    std::span<char> room(buffer, std::min<size_t>(size, INT32_MAX));
    while (room.data() == buffer) {
      const bool starved = pending_.empty();
      if (starved) {
        TRY_ASSIGN(const size_t count, encoded_->read(buffer_, sizeof buffer_));
        pending_ = {buffer_, count};
      }
      const bool at_end = pending_.empty();
      if (at_end && between_frames_) return size_t{0};
      TRY_ASSIGN(between_frames_, decode(pending_, room));
      if (at_end && room.data() == buffer && !between_frames_) {
        return Error{std::string(kCutOffMessage)};
      }
    }
    return static_cast<size_t>(room.data() - buffer);
  }

 protected:
  // Moves both spans past what it used, and says whether a frame just ended.
  virtual Result<bool> decode(std::span<char>& in, std::span<char>& out) = 0;

 private:
  std::unique_ptr<ByteSource> encoded_;
  char buffer_[size_t{1} << 16];
  std::span<char> pending_;
  bool between_frames_ = false;
};

// ISA-L, because it streams, at the speed of libdeflate, which does not.
class GzipDecoder final : public StreamDecoder {
 public:
  explicit GzipDecoder(std::unique_ptr<ByteSource> encoded) : StreamDecoder(std::move(encoded)) {
    isal_inflate_init(&state_);
    begin_member();
  }

 private:
  Result<bool> decode(std::span<char>& in, std::span<char>& out) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      while (!in.empty() && in[0] == '\0') in = in.subspan(1);  // padding, as from a tape or dd
      if (in.empty()) return true;
      begin_member();
    }
    state_.next_in = reinterpret_cast<uint8_t*>(in.data());
    state_.avail_in = static_cast<uint32_t>(in.size());
    state_.next_out = reinterpret_cast<uint8_t*>(out.data());
    state_.avail_out = static_cast<uint32_t>(out.size());
    const int outcome = inflate_some();
    if (outcome == ISAL_INCORRECT_CHECKSUM) return fail("the gzip data fails its checksum");
    if (outcome < 0 || outcome == ISAL_NEED_DICT) return fail("the gzip data is corrupt");
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

  void begin_member() {
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    has_header_ = false;
  }

  // Left to itself, ISA-L forgets a header's flags when the header spans two reads.
  int inflate_some() {
    if (!has_header_) {
      const int outcome = isal_read_gzip_header(&state_, &header_);
      if (outcome != ISAL_DECOMP_OK) return outcome == ISAL_END_INPUT ? ISAL_DECOMP_OK : outcome;
      has_header_ = true;
    }
    return isal_inflate(&state_);
  }

  inflate_state state_;
  isal_gzip_header header_{};
  bool has_header_ = false;
};

class ZstdDecoder final : public StreamDecoder {
 public:
  using StreamDecoder::StreamDecoder;

 private:
  Result<bool> decode(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context_.get(), &target, &source);
    if (ZSTD_isError(wanted) != 0) {
      return fail("the zstd data is corrupt: {}", ZSTD_getErrorName(wanted));
    }
    in = in.subspan(source.pos);
    out = out.subspan(target.pos);
    return wanted == 0;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Lz4Decoder final : public StreamDecoder {
 public:
  explicit Lz4Decoder(std::unique_ptr<ByteSource> encoded) : StreamDecoder(std::move(encoded)) {
    LZ4F_createDecompressionContext(&context_, LZ4F_VERSION);
  }
  Lz4Decoder(const Lz4Decoder&) = delete;
  ~Lz4Decoder() override { LZ4F_freeDecompressionContext(context_); }

 private:
  Result<bool> decode(std::span<char>& in, std::span<char>& out) override {
    size_t consumed = in.size();
    size_t produced = out.size();
    const size_t wanted =
        LZ4F_decompress(context_, out.data(), &produced, in.data(), &consumed, nullptr);
    if (LZ4F_isError(wanted) != 0) {
      return fail("the lz4 data is corrupt: {}", LZ4F_getErrorName(wanted));
    }
    in = in.subspan(consumed);
    out = out.subspan(produced);
    return wanted == 0;
  }

  LZ4F_dctx* context_ = nullptr;
};

template <class Kind>
std::unique_ptr<ByteSource> make_decoder(std::unique_ptr<ByteSource> encoded) {
  return std::make_unique<Kind>(std::move(encoded));
}

}  // namespace

std::string gzip(std::string_view bytes, int level) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(),
                                         packed.data(), packed.size()));
  return packed;
}

Decoder find_decompressor(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return make_decoder<GzipDecoder>;
  // pzstd begins with a frame to be skipped.
  if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18")) {
    return make_decoder<ZstdDecoder>;
  }
  if (head.starts_with("\x04\x22\x4D\x18")) return make_decoder<Lz4Decoder>;
  return nullptr;
}

}  // namespace profscope
