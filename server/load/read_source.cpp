#include "server/load/read_source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/read.h"
#include "profile/formats/readers.h"
#include "profile/formats/saved_page.h"
#include "profile/host/files.h"
#include "profile/host/native.h"
#include "profile/query/code/code_excerpts.h"
#include "server/load/demo.h"
#include "server/load/local_scripts.h"
#include "server/load/naming.h"
#include "server/load/perf_data.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(FileDescriptor file, std::string path, std::optional<int64_t> size,
             const std::string& name, const LoadObserver& observer)
      : file_(std::move(file)),
        path_(std::move(path)),
        size_(size),
        activity_("Reading " + name),
        observer_(observer) {}

  Result<size_t> read(char* buffer, size_t size) override {
    while (!observer_.cancelled()) {
      observer_.progress(activity_, size_ > 0 ? position_ / static_cast<double>(*size_) : -1);
      // A pipe may stay silent for ever, and the load must still be cancellable.
      if (pollfd readable{file_.get(), POLLIN, 0}; !size_ && poll(&readable, 1, 100) <= 0) continue;
      const ssize_t count = ::read(file_.get(), buffer, size);
      if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      if (count < 0) return system_failure("cannot read", errno);
      position_ += static_cast<double>(count);
      return static_cast<size_t>(count);
    }
    return cancelled_error();
  }

  std::optional<std::string_view> whole() override {
    if (path_ == "-") return std::nullopt;
    Result<MappedBytes> mapped = MappedBytes::open(path_);
    if (!mapped) return std::nullopt;
    return mapped_.emplace(*std::move(mapped)).bytes();
  }

 private:
  FileDescriptor file_;
  std::string path_;
  std::optional<MappedBytes> mapped_;
  std::optional<int64_t> size_;  // of a regular file
  double position_ = 0;
  std::string activity_;
  const LoadObserver& observer_;
};

Result<std::unique_ptr<ByteSource>> open_bytes(const Source& source, const std::string& path,
                                               const LoadObserver& observer) {
  if (source.content) return memory_source(*source.content);
  const std::string name = name_in_messages(source);
  FileDescriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return system_failure(name, errno);
  if (S_ISDIR(status.st_mode)) return fail("{}: is a folder; name the files in it", name);
  std::optional<int64_t> size;
  if (S_ISREG(status.st_mode)) size = status.st_size;
  return std::unique_ptr<ByteSource>(
      std::make_unique<FileSource>(std::move(file), path, size, name, observer));
}

std::optional<std::string> read_sibling_file(std::string_view path, std::string_view extension,
                                             const Limits& limits) {
  for (const std::string_view compression : {".gz", ".zst", ".lz4"}) {
    consume_suffix(path, compression);
  }
  auto content =
      read_file(std::filesystem::path(path).replace_extension(extension), limits.max_input_size);
  return content ? std::optional(*std::move(content)) : std::nullopt;
}

// Null unless the input is a saved page with source text.
Result<std::shared_ptr<CodeProvider>> code_in_page(Input& input, const Limits& limits) {
  if (!input.peek(1).starts_with('<') || !is_saved_page(input.peek(64 << 10))) {
    return std::shared_ptr<CodeProvider>();
  }
  const std::string_view html = input.peek_all();
  TRY(input.status());
  TRY_ASSIGN(const std::string excerpts, saved_page_excerpts(html, limits));
  if (excerpts.empty()) return std::shared_ptr<CodeProvider>();
  return open_excerpts(excerpts);
}

Result<SourceProfile> read_input(Input& input, const ReadOptions& options) {
  SourceProfile read;
  TRY_ASSIGN(read.bundled_code, code_in_page(input, options.limits));
  TRY_ASSIGN(read.profile, read_profile(input, options));
  return read;
}

}  // namespace

std::string name_in_messages(const Source& source) {
  return source.location == "-" ? "standard input" : source.location;
}

ReadOptions read_options_for(const Source& source, const Flags& flags) {
  const Result<SymbolizeMode> mode = parse_symbolize_mode(flags.symbolize);
  // A binary or a server that was asked for names more frames than a profile's comments do.
  const bool asks_others = mode && (!mode->local || mode->force || !flags.symbols.binary.empty());
  ReadOptions options{.limits = flags.limits,
                      .executor = &thread_pool(),
                      .time_label = flags.time_label,
                      .span_start = flags.span_start,
                      .span_stop = flags.span_stop,
                      .format = flags.format,
                      .strict = flags.strict,
                      .symbolize = !asks_others};
  if (!source.content && source.location != "-") {
    options.read_sibling = [&](std::string_view extension) {
      return read_sibling_file(source.location, extension, flags.limits);
    };
    if (mode && mode->local) {
      options.read_script = [&](std::string_view name) { return read_local_script(name, flags); };
    }
  }
  return options;
}

Result<SourceProfile> read_source(const Source& source, const Flags& flags,
                                  const LoadObserver& observer) {
  if (!source.content && source.location == kDemoSource) return read_demo();
  const std::string path = source.content ? "" : file_in_perf_folder(source.location);
  TRY_ASSIGN(std::unique_ptr<ByteSource> bytes, open_bytes(source, path, observer));
  Input input(std::move(bytes), flags.limits);
  LocalPerfHost perf_host(path, flags.symbols);
  ReadOptions options = read_options_for(source, flags);
  options.perf_host = &perf_host;
  Result<SourceProfile> read = read_input(input, options);
  if (!read) return fail("{}: {}", name_in_messages(source), read.error().message);
  perf_host.warn_of_changed_binaries(read->profile);
  return read;
}

}  // namespace profscope
