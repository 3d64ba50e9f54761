// The JVM's names of classes, as Java writes them.
#pragma once

#include <string>
#include <string_view>

namespace profscope::jfr {

struct ClassName {
  // "java.util.Map$Entry", "byte[]". A generated class loses the numbers that differ between runs.
  std::string name;
  // "java/util/Map.java", as JFR records no file. Empty for a generated class.
  std::string file;
};

// From "java/util/Map$Entry" or "[B".
ClassName class_name(std::string_view internal);

}  // namespace profscope::jfr
