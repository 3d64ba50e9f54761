#include "profile/formats/perf/data_file.h"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "profile/base/limits.h"
#include "profile/formats/perf/host.h"
#include "profile/formats/perf/shared.h"

namespace profscope {
namespace {

class PerfFileOpener {
 public:
  PerfFileOpener(std::string_view bytes, const ReadOptions& options)
      : bytes_(bytes), options_(options) {}

  Result<PerfFile> open() && {
    constexpr uint64_t kMagic = 0x32454c4946524550, kPipeHeaderSize = 16;
    PerfFields header(bytes_);
    if (header.u64() != kMagic) return PerfFile{.left_to_perf = "the other byte order"};
    const bool is_pipe = header.u64() == kPipeHeaderSize;
    TRY(is_pipe ? read_stream(header.rest(), kPipeHeaderSize, "") : read_sections(header));
    if (!file_.left_to_perf.empty()) return std::move(file_);
    if (file_.events.all().empty()) return fail("the header names no event");
    if (PerfHost* host = options_.perf_host) {
      if (file_.is_folder) TRY(read_thread_files());
      file_.build_ids.try_emplace(kPerfKernelName, host->kernel_build_id(host_name_, release_));
    }
    // Each processor has its own buffer, and perf writes one after another.
    if (!std::ranges::is_sorted(file_.entries, {}, &PerfFile::Entry::time)) {
      std::ranges::stable_sort(file_.entries, {}, &PerfFile::Entry::time);
    }
    return std::move(file_);
  }

 private:
  enum Feature : uint8_t {
    kBuildIds = 2,
    kHostName = 3,
    kRelease = 4,
    kArchitecture = 6,
    kEventNames = 12,
    kFolder = 24
  };

  // Reads an offset and a size. Nothing if they reach past the end of the file.
  std::optional<std::string_view> section(PerfFields& place) const {
    PerfFields file(bytes_);
    file.bytes(place.u64());
    const std::string_view content = file.bytes(place.u64());
    return place.is_whole() && file.is_whole() ? std::optional(content) : std::nullopt;
  }

  Status read_sections(PerfFields header) {
    const uint64_t entry_size = header.u64();
    const std::optional<std::string_view> attributes = section(header);
    const uint64_t start = header.u64();
    const uint64_t size = header.u64();
    header.words(2);  // no longer used
    const uint64_t features = header.u64();
    if (!header.is_whole() || !attributes || start > bytes_.size()) {
      return fail("the header is cut off or damaged");
    }
    TRY(read_attributes(*attributes, entry_size));

    // perf fills in the size, and writes the tables that follow the records, as it ends.
    const std::string_view rest = bytes_.substr(start);
    const bool is_finished = size != 0 && size <= rest.size();
    if (!is_finished || !read_features(features, PerfFields(rest.substr(size)))) {
      file_.notes.emplace_back(
          "the recording is cut off or perf did not finish it, so samples and build IDs may be "
          "missing");
    }
    file_.is_folder = (features >> kFolder & 1) != 0;
    return read_stream(is_finished ? rest.substr(0, size) : rest, start, "");
  }

  // Each entry is an event's attributes, and then the section with its IDs.
  Status read_attributes(std::string_view entries, uint64_t entry_size) {
    constexpr size_t kSectionSize = 16;
    for (PerfFields in(entries); !in.at_end();) {
      const std::string_view attributes = in.bytes(entry_size - kSectionSize);
      const std::optional<std::string_view> ids = section(in);
      // Sections that overlap could list far more IDs than the file holds.
      if (!ids || (id_bytes_ += ids->size()) > bytes_.size()) {
        return fail("the header's table of events is damaged");
      }
      add_event(attributes, *ids);
    }
    return {};
  }

  void add_event(std::string_view attributes, std::string_view ids) {
    PerfEvent event = PerfEvent::parse(attributes);
    if (event.has_lbr_stacks) file_.left_to_perf = "LBR call stacks";
    if (event.has_deferred_chains) file_.left_to_perf = "deferred call chains";
    file_.events.add(std::move(event), ids);
  }

  // `places` has a section for each bit of `features`. False if one is missing.
  bool read_features(uint64_t features, PerfFields places) {
    for (uint64_t feature = 0; feature < 64; ++feature) {
      if ((features >> feature & 1) == 0) continue;
      const std::optional<std::string_view> content = section(places);
      if (!content) return false;
      read_feature(feature, PerfFields(*content));
    }
    return true;
  }

  void read_feature(uint64_t feature, PerfFields in) {
    const auto sized_text = [&] { return PerfFields(in.bytes(in.u32())).text(); };
    if (feature == kArchitecture) {
      file_.architecture = sized_text();
    } else if (feature == kHostName) {
      host_name_ = sized_text();
    } else if (feature == kRelease) {
      release_ = sized_text();
    } else if (feature == kBuildIds) {
      while (const std::optional<PerfRecord> record = PerfRecord::first_of(in.rest())) {
        add_build_id(*record);
        in.bytes(record->size());
      }
    } else if (feature == kEventNames) {
      const uint32_t count = in.u32();
      const uint32_t attributes_size = in.u32();
      for (uint32_t index = 0; index < count && !in.at_end(); ++index) {
        in.bytes(attributes_size);
        const uint32_t id_count = in.u32();
        const std::string_view name = sized_text();
        PerfFields ids(in.words(id_count));
        if (!ids.at_end() || index == 0) file_.events.rename(ids.u64(), name);
      }
    }
  }

  void add_build_id(const PerfRecord& record) {
    constexpr int kHasSize = 15;
    PerfFields in(record.body);
    in.u32();  // the machine
    std::string_view id = in.bytes(20);
    const uint32_t size = in.u32() & 0xff;
    if (record.has_flag(kHasSize)) id = id.substr(0, size);
    // The kernel's entry has the path of vmlinux, if perf found that.
    const bool is_kernel = record.mode() == PerfRecord::Mode::kKernel &&
                           in.text().find("vmlinux") != std::string_view::npos;
    if (record.mode() <= PerfRecord::Mode::kUser) {
      file_.build_ids[is_kernel ? kPerfKernelName : in.text()] = perf_build_id(id);
    }
  }

  Status read_thread_files() {
    TRY_ASSIGN(const std::vector<std::string_view> files, options_.perf_host->thread_files());
    for (size_t index = 0; index < files.size(); ++index) {
      TRY(read_stream(files[index], 0, fmt::format(" of data.{}", index)));
    }
    return {};
  }

  // With -z, the compressed records of a file together are one zstd stream of further records.
  Status read_stream(std::string_view records, uint64_t offset, std::string_view place) {
    std::vector<std::string_view> compressed;
    TRY(read_records(records, offset, place, compressed));
    if (compressed.empty()) return {};
    TRY_ASSIGN(const std::string_view inner, decompress(compressed));
    return read_records(inner, 0, fmt::format(" of the decompressed records{}", place), compressed);
  }

  Status read_records(std::string_view records, uint64_t offset, std::string_view place,
                      std::vector<std::string_view>& compressed) {
    constexpr size_t kSmallSample = 40;
    if (file_.entries.empty()) file_.entries.reserve(records.size() / kSmallSample);
    for (PerfFields in(records); !in.at_end() && file_.left_to_perf.empty();) {
      const std::optional<PerfRecord> record = PerfRecord::first_of(in.rest());
      if (!record) return stop_at(in.rest(), offset + records.size() - in.rest().size(), place);
      const char* start = in.bytes(record->size()).data();
      // Each record's place depends on the one before, which leaves the processor waiting for
      // memory.
      __builtin_prefetch(in.rest().data() + std::min<size_t>(in.rest().size(), 2048));
      PerfFields body(record->body);
      if (record->type < PerfRecord::kAttributes) {
        last_time_ = file_.events.survey(*record).value_or(last_time_);
        file_.entries.push_back({last_time_, start});
      } else if (record->type == PerfRecord::kCompressed) {
        compressed.push_back(record->body);
      } else if (record->type == PerfRecord::kCompressedAndPadded) {
        compressed.push_back(body.bytes(body.u64()));
      } else if (record->type == PerfRecord::kTracingData) {
        in.bytes(body.u32());  // it follows its record
      } else {
        TRY(read_header_record(*record));
      }
    }
    return {};
  }

  // Nothing marks the start of a record, so those after a bad one cannot be found.
  Status stop_at(std::string_view rest, uint64_t offset, std::string_view place) {
    PerfFields header(rest);
    header.bytes(6);
    if (header.u16() < PerfRecord::kHeaderSize && header.is_whole()) {
      return fail("byte {}{}: a record is smaller than its header", offset, place);
    }
    file_.notes.push_back(fmt::format(
        "byte {}{}: a record is cut off; the records before it were read", offset, place));
    return {};
  }

  // In a pipe, these stand for the header and the tables.
  Status read_header_record(const PerfRecord& record) {
    constexpr uint64_t kNameUpdate = 2;
    PerfFields in(record.body);
    if (record.type == PerfRecord::kAttributes) {
      const uint64_t size = PerfFields(in.words(1)).u64() >> 32;
      if (size > record.body.size()) return fail("an event's attributes are cut off");
      add_event(record.body.substr(0, size), record.body.substr(size));
    } else if (record.type == PerfRecord::kFeature) {
      const uint64_t feature = in.u64();
      read_feature(feature, in);
    } else if (record.type == PerfRecord::kEventUpdate && in.u64() == kNameUpdate) {
      const uint64_t id = in.u64();
      file_.events.rename(id, in.text());
    } else if (record.type == PerfRecord::kBuildId) {
      add_build_id(record);
    } else if (record.type == PerfRecord::kHardwareTrace) {
      file_.left_to_perf = "a hardware trace";
    }
    return {};
  }

  // perf never ends the stream, so this cannot be left to Input.
  Result<std::string_view> decompress(std::span<const std::string_view> pieces) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                       ZSTD_freeDCtx);
    const int64_t limit = options_.limits.max_input_size;
    std::string& all = file_.decompressed.emplace_back();
    std::string block(ZSTD_DStreamOutSize(), '\0');
    for (const std::string_view piece : pieces) {
      ZSTD_inBuffer in{piece.data(), piece.size(), 0};
      for (bool is_full = false; in.pos < in.size || is_full;) {
        ZSTD_outBuffer out{block.data(), block.size(), 0};
        const size_t result = ZSTD_decompressStream(context.get(), &out, &in);
        if (ZSTD_isError(result) != 0) {
          return fail("the compressed records are damaged: {}", ZSTD_getErrorName(result));
        }
        if (std::cmp_greater(decompressed_size_ += out.pos, limit)) {
          return over_limit("the decompressed size", "max_input_size", limit);
        }
        all.append(block, 0, out.pos);
        is_full = out.pos == out.size;
      }
    }
    return std::string_view(all);
  }

  const std::string_view bytes_;
  const ReadOptions& options_;
  PerfFile file_;
  std::string_view host_name_;
  std::string_view release_;
  uint64_t last_time_ = 0;
  size_t id_bytes_ = 0;
  size_t decompressed_size_ = 0;
};

}  // namespace

Result<PerfFile> open_perf_file(std::string_view bytes, const ReadOptions& options) {
  return PerfFileOpener(bytes, options).open();
}

}  // namespace profscope
