// The files inside the binary. cmake/assets.cmake lists them.
#pragma once

#include <span>
#include <string_view>

namespace profscope {

struct Asset {
  std::string_view name;  // "web/app.js", "gdb/regions.py", "demo/cpu.pb.gz"
  std::string_view content;
};

// Sorted by name.
std::span<const Asset> all_assets();

// Null if there is none of that name.
inline const Asset* find_asset(std::string_view name) {
  for (const Asset& asset : all_assets()) {
    if (asset.name == name) return &asset;
  }
  return nullptr;
}

}  // namespace profscope
