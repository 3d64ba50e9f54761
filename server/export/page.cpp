#include "server/export/page.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "profile/base/json_writer.h"
#include "profile/base/limits.h"
#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/formats/compression.h"
#include "profile/formats/saved_page.h"
#include "profile/page/codec.h"
#include "profile/query/code/code_excerpts.h"
#include "profile/query/select/selection.h"
#include "server/assets.h"
#include "server/export/base85.h"
#include "server/export/document.h"
#include "server/workspace/status.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {
namespace {

std::string_view asset_text(std::string_view name) { return find_asset(name)->content; }

// As a Content-Security-Policy lists an inline script or style sheet.
std::string policy_hash(std::string_view text) {
  std::array<unsigned char, 32> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  return "'sha256-" + encode_base64(std::string(digest.begin(), digest.end())) + "'";
}

// It allows no address of the network, so a page cannot make a request whatever it holds.
std::string saved_page_policy() {
  return fmt::format(
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
      "script-src {} {} 'wasm-unsafe-eval'; worker-src blob:; style-src {}; img-src blob: data:; "
      "base-uri 'none'; form-action 'none'\">\n",
      policy_hash(asset_text("page/loader.js")), policy_hash(asset_text("web/app.js")),
      policy_hash(asset_text("web/app.css")));
}

std::string program_payload(std::string_view name, std::string_view asset) {
  return fmt::format("<script type=\"text/plain\" id=\"profscope-{}\">{}</script>\n", name,
                     encode_base85(gzip(asset_text(asset))));
}

std::string application_markup() {
  return program_payload("engine", "page/engine.wasm") +
         program_payload("worker.js", "page/worker.js") +
         program_payload("viz-global.js", "web/viz-global.js") +
         program_payload("app.js", "web/app.js") +
         fmt::format("<style>{}</style>\n<script type=\"module\">{}</script>\n",
                     asset_text("web/app.css"), asset_text("page/loader.js"));
}

std::string bundled_licences() {
  std::string text;
  for (const Asset& asset : all_assets()) {
    std::string_view name = asset.name;
    if (consume_prefix(name, "licences/")) text += fmt::format("{}\n\n{}\n", name, asset.content);
  }
  return text;
}

// The options that differ from the defaults, by their flags' names.
std::string changed_flags(Options options) {
  Options defaults;
  const std::vector<Option> table = option_table(options);
  const std::vector<Option> default_table = option_table(defaults);
  Parameters changed;
  for (size_t row = 0; row < table.size(); ++row) {
    const std::string value = table[row].value();
    if (value != default_table[row].value()) changed.entries.emplace_back(table[row].flag, value);
  }
  return changed.encode();
}

Result<std::string> opening_fragment(const Query& query, std::string_view given) {
  consume_prefix(given, "#");
  const size_t mark = std::min(given.find('?'), given.size());
  std::string view(given.substr(0, mark));
  if (view.empty()) view = "/";  // the page chooses the one that suits its profile

  Parameters parameters = to_parameters(query.options);
  if (!given.empty()) {
    TRY_ASSIGN(parameters, Parameters::parse(given.substr(std::min(mark + 1, given.size()))));
  }
  // A page opens on its first profile, which is the comparison if there was a baseline.
  std::erase_if(parameters.entries, [](const auto& entry) {
    return entry.first == "profile" || entry.first == "baseline";
  });
  TRY(with_parameters(query.options, parameters));
  return parameters.entries.empty() ? view : view + "?" + parameters.encode();
}

// The places that were tried come from environment variables, and a debuginfod URL may hold a
// password.
SymbolSearches without_search_paths(SymbolSearches searches) {
  for (BinarySearch& search : searches) {
    search.code_path = base_name(search.code_path);
    search.debug_path = base_name(search.debug_path);
    search.attempts.clear();
  }
  return searches;
}

std::string info_element(std::span<const ProfileToSave> profiles, const std::string& fragment,
                         const std::vector<std::string>& omitted) {
  std::vector<ProfileStatus> statuses;
  for (const auto& [loaded, query] : profiles) {
    statuses.push_back({.id = std::to_string(statuses.size() + 1),
                        .name = loaded.name,
                        .progress = 1,
                        .version = 1,
                        .opened = {},
                        .summed_snapshots = count_summed_snapshots(loaded)});
  }
  JsonWriter json;
  json.object([&] {
    json.field("fragment", fragment);
    json.column("omitted", omitted);
    json.key("workspace").raw(workspace_json(statuses, "", 1, false));
    json.array("profiles", [&] {
      for (const ProfileToSave& each : profiles) {
        json.object([&] {
          json.field("options", changed_flags(each.query.options));
          json.key("symbols").raw(
              symbols_json(each.query.profile, without_search_paths(each.loaded.symbols)));
        });
      }
    });
    json.field("licences", bundled_licences());
  });
  return fmt::format("<script type=\"application/json\" id=\"profscope-info\">{}</script>\n",
                     json.take());
}

// A page that would open on an error is refused here, where the user can still mend the option.
Status check_filters(const Query& query) {
  const Result<Selection> selection = select_samples(query, {.nodes = false});
  TRY(selection);
  return {};
}

struct PagePayloads {
  std::string profiles;
  std::string excerpts;
  std::set<std::string> source_files;
};

Result<PagePayloads> pack_profiles(std::span<const ProfileToSave> profiles, bool with_source) {
  PagePayloads packed;
  std::vector<std::string> names;
  for (const auto& [loaded, query] : profiles) {
    names.push_back(loaded.name);
    const std::string number = profiles.size() > 1 ? fmt::format("-{}", names.size()) : "";
    packed.profiles += saved_page_payload("profile" + number, encode_profile(query.profile));
    if (!with_source) continue;
    TRY_ASSIGN(const CodeExcerpts excerpts, collect_excerpts(query));
    if (excerpts.encoded.empty()) continue;
    packed.excerpts += saved_page_payload("excerpts" + number, excerpts.encoded);
    packed.source_files.insert(excerpts.files.begin(), excerpts.files.end());
  }
  if (profiles.size() > 1) packed.profiles.insert(0, saved_page_contents(names));
  return packed;
}

}  // namespace

Result<SavedPage> export_page(std::span<const ProfileToSave> profiles, const Flags& flags,
                              std::string_view fragment) {
  if (find_asset("page/engine.wasm") == nullptr) {
    return fail("this build cannot save pages: it was configured with PROFSCOPE_PAGE_ENGINE off");
  }
  const ProfileToSave& first = profiles.front();
  TRY(check_saved_profile_count(profiles.size()));
  if (!first.query.profile.sample_types.empty()) TRY(check_filters(first.query));
  TRY_ASSIGN(const std::string opening, opening_fragment(first.query, fragment));
  TRY_ASSIGN(const PagePayloads packed, pack_profiles(profiles, !flags.no_source));
  const std::string application = application_markup();
  const auto assemble = [&](std::string_view code, const std::vector<std::string>& omitted) {
    return html_document(
        first.loaded.name,
        fmt::format("{}\n{}{}{}{}{}", kSavedPageMark, saved_page_policy(),
                    info_element(profiles, opening, omitted), code, packed.profiles, application));
  };
  const auto fits = [&](const SavedPage& page) {
    return std::cmp_less_equal(page.html.size(), flags.max_page_size);
  };

  SavedPage page;
  if (flags.no_source) {
    page.html = assemble("", {"Source code was left out of this page."});
  } else {
    page = {assemble(packed.excerpts, {}),
            {packed.source_files.begin(), packed.source_files.end()}};
    if (!fits(page))
      page = {assemble("", {"Source code was left out to keep this page small."}), {}};
  }
  if (fits(page)) return page;
  const std::string what = fmt::format("a page of {} bytes", page.html.size());
  return fail(
      "{}, or narrow the profile first: -proto -output=part.pb.gz with -focus, -tagfocus "
      "or -time_range, then -html part.pb.gz",
      over_limit(what, "max_page_size", flags.max_page_size).message);
}

}  // namespace profscope
