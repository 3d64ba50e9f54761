#include "symbolize/code/local_code.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "profile/base/text.h"
#include "profile/query/options/code_provider.h"
#include "symbolize/code/base_revision.h"
#include "symbolize/code/disassemble.h"
#include "symbolize/code/source_finder.h"
#include "symbolize/object/addresses.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/resolve/resolve.h"
#include "symbolize/support/demangle.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

std::vector<Routine> routines_holding(std::span<const uint64_t> addresses,
                                      const AddressTranslator& translator,
                                      const SymbolTable& symbols) {
  std::map<uint64_t, Routine> by_start;
  for (const uint64_t sampled : addresses) {
    const std::optional<BinaryAddress> address = translator.translate(sampled);
    const Symbol* symbol = address ? symbols.find(static_cast<uint64_t>(*address)) : nullptr;
    if (symbol == nullptr || by_start.contains(symbol->address)) continue;
    by_start[symbol->address] = {
        .name = demangle(symbol->name, NameDetail::kSimple).value_or(symbol->name),
        .start = symbol->address,
        .end = symbol->address + symbol->size,
        .bias = sampled - static_cast<uint64_t>(*address)};
  }
  std::vector<Routine> routines;
  routines.reserve(by_start.size());
  for (auto& [start, routine] : by_start) routines.push_back(std::move(routine));
  return routines;
}

class LocalCode final : public CodeProvider {
 public:
  LocalCode(SourceSearchOptions options, SymbolSearches searches, std::optional<BaseRevision> base)
      : options_(std::move(options)), searches_(std::move(searches)), base_(std::move(base)) {}

  SourceText source(std::string_view path, std::string_view build_id) override {
    std::call_once(finder_made_, [&] { finder_.emplace(options_); });
    SourceText text = finder_->find(path, build_id);
    if (base_) base_->compare(path, text);
    return text;
  }

  bool has_base_revision() const override { return base_.has_value(); }

  Result<std::vector<Routine>> routines(const MappedFile& mapping,
                                        std::span<const uint64_t> addresses,
                                        AssemblySyntax syntax) override {
    const std::string name = mapping.file.empty() ? "the binary" : printable(mapping.file);
    TRY_ASSIGN(const LocatedBinary binary, locate(mapping, addresses, name));
    const Tools tools(options_.symbols.tools);
    std::vector<Routine> found = routines_holding(
        addresses, AddressTranslator(mapping, *binary.code), load_symbols(binary, tools));
    if (found.empty()) return fail("{} has no symbol for that code; see -symbols", name);
    if (const Status status = disassemble(binary, tools, syntax, found); !status) {
      return fail("{}: {}", name, status.error().message);
    }
    return found;
  }

 private:
  // The files are checked again, since they may have been rebuilt while the server ran.
  Result<LocatedBinary> locate(const MappedFile& mapping, std::span<const uint64_t> addresses,
                               std::string_view name) const {
    BinaryWanted wanted{.mapping = mapping, .addresses = addresses, .may_download = true};
    for (const BinarySearch& search : searches_) {
      if (search.file != mapping.file || search.build_id != mapping.build_id) continue;
      for (const std::string& path : {search.code_path, search.debug_path}) {
        if (!path.empty()) wanted.given.push_back(path);
      }
      // Without a build ID, it was refused on evidence that is not at hand here.
      const auto refused = std::ranges::find_if(search.attempts, &BinarySearch::Attempt::refused);
      if (search.build_id.empty() && wanted.given.empty() && refused != search.attempts.end()) {
        return fail("{}: {}", printable(refused->path), refused->outcome);
      }
    }
    std::vector<BinarySearch::Attempt> attempts;
    LocatedBinary binary = locate_binary(wanted, options_.symbols, attempts);
    if (binary.code) return binary;
    for (const BinarySearch::Attempt& attempt : attempts) {
      if (attempt.refused) return fail("{}: {}", printable(attempt.path), attempt.outcome);
    }
    if (!options_.symbols.binary.empty())
      return fail("no file has the code of {}; see -symbols", name);
    return fail("{} was not found; pass it as the first argument", name);
  }

  const SourceSearchOptions options_;
  const SymbolSearches searches_;
  const std::optional<BaseRevision> base_;
  std::once_flag finder_made_;
  std::optional<SourceFinder> finder_;
};

}  // namespace

Result<std::shared_ptr<CodeProvider>> local_code(const SourceSearchOptions& options,
                                                 SymbolSearches searches) {
  for (const std::string& rule : options.source_map) {
    if (rule.starts_with('=') || !contains(rule, "=")) {
      return fail("-source_map: {} is not FROM=TO", quote(rule));
    }
  }
  std::optional<BaseRevision> base;
  if (!options.base_revision.empty()) {
    TRY_ASSIGN(base, BaseRevision::open(options.base_revision,
                                        split_path_list(options.source_path + ":.")));
  }
  return std::shared_ptr<CodeProvider>(
      std::make_shared<LocalCode>(options, std::move(searches), std::move(base)));
}

}  // namespace profscope
