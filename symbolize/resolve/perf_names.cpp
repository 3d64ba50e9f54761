#include "symbolize/resolve/perf_names.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "symbolize/object/addresses.h"
#include "symbolize/object/elf_file.h"
#include "symbolize/support/demangle.h"
#include "symbolize/support/location_names.h"

namespace profscope {
namespace {

struct NamedAddress {
  uint64_t address = 0;  // in the binary
  std::string name;
};

// One spelling for a symbol and for perf's name of it. "parse.cold" is a part of "parse".
std::string comparable_name(std::string_view name) {
  for (const std::string_view part : {"@", ".cold", ".part.", ".isra.", ".constprop.", ".llvm."}) {
    name = name.substr(0, name.find(part));
  }
  return demangle(name, NameDetail::kTemplates).value_or(std::string(name));
}

std::vector<NamedAddress> named_addresses(const Profile& profile,
                                          std::span<const LocationId> locations,
                                          const AddressTranslator& translator) {
  std::vector<NamedAddress> named;
  for (const LocationId id : locations) {
    const std::span<const Line> lines = profile.lines_of(id);
    const std::optional<BinaryAddress> address =
        translator.translate(profile.locations[id].address);
    if (lines.empty() || !address) continue;
    const std::string_view name = profile.text(profile.functions[lines.back().function].name);
    if (is_placeholder_name(name) || name.ends_with("@plt")) continue;
    named.push_back({static_cast<uint64_t>(*address), comparable_name(name)});
  }
  return named;
}

}  // namespace

Status check_perf_names(const Profile& profile, MappingId mapping,
                        std::span<const LocationId> locations, const LocatedBinary& binary) {
  const AddressTranslator translator(MappedFile::of(profile, mapping), *binary.layout());
  std::vector<NamedAddress> named = named_addresses(profile, locations, translator);
  if (named.empty() || binary.debug->format != ObjectFile::Format::kElf) return {};
  const size_t total = named.size();
  // A few differ in the right binary too, as where the linker has merged equal functions.
  const auto are_few = [&] { return named.size() * 10 <= total; };

  // Most binaries pass here, and then their other symbols need no demangling.
  const std::vector<Symbol> symbols = read_elf_symbols(binary.debug->path);
  const SymbolTable table(symbols);
  std::erase_if(named, [&](const NamedAddress& one) {
    const Symbol* symbol = table.find(one.address);
    return symbol != nullptr && comparable_name(symbol->name) == one.name;
  });
  if (are_few()) return {};

  // perf may have chosen an alias, or spell a name otherwise. Only a name that is elsewhere counts.
  std::map<std::string, std::vector<const Symbol*>> by_name;
  for (const NamedAddress& one : named) by_name[one.name];
  for (const Symbol& symbol : symbols) {
    const auto found = by_name.find(comparable_name(symbol.name));
    if (found != by_name.end()) found->second.push_back(&symbol);
  }
  std::erase_if(named, [&](const NamedAddress& one) {
    const auto may_hold = [&](const Symbol* symbol) {
      return symbol->size == 0 || one.address - symbol->address < symbol->size;
    };
    return by_name[one.name].empty() || std::ranges::any_of(by_name[one.name], may_hold);
  });
  if (are_few()) return {};
  return fail(
      "does not match: {} of {} addresses are outside the functions that perf named, such "
      "as {}",
      named.size(), total, printable(named.front().name));
}

}  // namespace profscope
