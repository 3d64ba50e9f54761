#include "server/load/fetched_copy.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/host/files.h"

namespace profscope {
namespace {

// "pprof.server.samples.cpu."
std::string stem_for_copy(const Profile& profile) {
  std::string stem = "pprof.";
  if (!profile.mappings.empty() && profile.mappings.begin()->file != StringId::kEmpty) {
    stem += fmt::format("{}.", base_name(profile.text(profile.mappings.begin()->file)));
  }
  for (const SampleType& type : profile.sample_types) stem += type.type + ".";
  // The server chose these names: they must not choose the folder too.
  const auto is_unsafe = [](unsigned char c) { return c == '/' || c <= ' ' || c >= 0x7F; };
  std::replace_if(stem.begin(), stem.end(), is_unsafe, '_');
  return stem.substr(0, 200);
}

}  // namespace

std::vector<std::string> folders_for_copies() {
  std::vector<std::string> folders;
  if (std::string chosen = environment_variable("PPROF_TMPDIR"); !chosen.empty()) {
    folders.push_back(chosen);
  }
  if (const std::string home = environment_variable("HOME"); !home.empty()) {
    folders.push_back(home + "/pprof");
  }
  folders.push_back(temporary_root());
  return folders;
}

std::string FetchedCopy::save_new(const std::string& stem, std::string_view suffix,
                                  std::string_view content) {
  for (const std::string& folder : folders_for_copies()) {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    const Result<std::string> path = write_numbered_file(folder + "/" + stem, suffix, content);
    observer_.inform(path ? "Saved profile in " + *path
                          : "Could not save profile: " + path.error().message);
    if (path) return *path;
  }
  return "";
}

void FetchedCopy::save(const Profile& profile) {
  const std::string content = gzip(encode_pprof(profile));
  if (path_.empty()) {
    path_ = save_new(stem_for_copy(profile), ".pb.gz", content);
  } else if (const Status replaced = write_file_atomically(path_, content); !replaced) {
    observer_.inform("Could not add symbols to the saved profile: " + replaced.error().message);
  }
}

void FetchedCopy::save_replies(SourceSpan sources) {
  for (const auto& source : sources) {
    const std::string_view body = source->reply();
    if (trim(body).empty() || trim(body).starts_with('<')) continue;  // a web page is no profile
    save_new("pprof.fetched.", body.starts_with("\x1F\x8B") ? ".pb.gz" : ".prof", body);
  }
}

}  // namespace profscope
