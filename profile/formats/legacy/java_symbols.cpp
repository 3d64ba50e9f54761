#include "profile/formats/legacy/java_symbols.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/text/scanner.h"

namespace profscope {

void JavaSymbols::add_line(std::string_view line) {
  Scanner scan(line);
  uint64_t address = 0;
  if (!scan.literal("0x") || !scan.hex(address) || !scan.at_word_end() || scan.at_end()) return;

  const std::string_view text = scan.rest();
  Symbol symbol{.function = std::string(text), .order = symbols_.size()};
  if (const size_t open = text.rfind(" ("); open != std::string_view::npos && text.ends_with(')')) {
    std::string_view place = text.substr(open + 2, text.size() - open - 3);
    const bool is_source = take_line_number(place, symbol.line);
    symbol.function = text.substr(0, open);
    symbol.file = is_source ? place : base_name(place);  // or else the path of a native library
    symbol.line = std::max<int64_t>(symbol.line, 0);
  } else if (contains(text, "generated stub/JIT")) {
    symbol.function = "STUB";
  }
  symbols_[address] = std::move(symbol);
}

Profile JavaSymbols::symbolize(AddressProfile profile) const {
  // A name is one function, in the file of its first entry that a sample uses.
  std::unordered_map<std::string_view, const Symbol*> first_entries;
  for (const AddressSample& sample : profile.samples) {
    for (const uint64_t address : sample.stack) {
      const auto found = symbols_.find(address);
      if (found == symbols_.end()) continue;
      const Symbol*& first = first_entries[found->second.function];
      if (first == nullptr || found->second.order < first->order) first = &found->second;
    }
  }

  ProfileBuilder& builder = profile.builder;
  return std::move(profile).finish([&](uint64_t address) {
    // Not interned: as in pprof, two keys stay two locations even if they name one line.
    Profile& result = builder.profile();
    const LocationId id = result.locations.add({.file_id = result.locations.size() + 1});
    if (const auto found = symbols_.find(address); found != symbols_.end()) {
      const Symbol& symbol = found->second;
      const StringId name = builder.string(symbol.function);
      const StringId file = builder.string(first_entries[symbol.function]->file);
      const FunctionId function =
          builder.function({.name = name, .system_name = name, .file = file});
      result.set_lines(id, std::array{Line{function, symbol.line}});
    } else {
      result.locations[id].mapping = find_or_add_mapping(builder, address);
    }
    return id;
  });
}

}  // namespace profscope
