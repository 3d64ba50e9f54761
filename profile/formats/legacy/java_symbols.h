// The table that ends a legacy Java profile: "0x0000002b com.example.Main.run (Main.java:12)".
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "profile/formats/legacy/address_profile.h"

namespace profscope {

class JavaSymbols {
 public:
  // Ignores a line of another kind.
  void add_line(std::string_view line);

  // The addresses are only keys, which differ from run to run, so the result has none.
  Profile symbolize(AddressProfile profile) const;

 private:
  struct Symbol {
    std::string function{};
    std::string file{};
    int64_t line = 0;
    size_t order = 0;
  };

  std::unordered_map<uint64_t, Symbol> symbols_;
};

}  // namespace profscope
