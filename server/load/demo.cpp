#include "server/load/demo.h"

#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/read.h"
#include "profile/query/options/code_provider.h"
#include "server/assets.h"

namespace profscope {
namespace {

class DemoCode final : public CodeProvider {
 public:
  SourceText source(std::string_view path, std::string_view /*build_id*/) override {
    std::string_view name = path;
    const Asset* file =
        consume_prefix(name, "bookshop/") ? find_asset(fmt::format("demo/{}", name)) : nullptr;
    if (file == nullptr) return {};
    std::string_view content = file->content;
    consume_suffix(content, "\n");
    const std::vector<std::string_view> lines = split(content, '\n');
    SourceText text{std::string(path), static_cast<int64_t>(lines.size())};
    for (const std::string_view line : lines) {
      text.lines.push_back({std::ssize(text.lines) + 1, std::string(line)});
    }
    return text;
  }

  Result<std::vector<Routine>> routines(const MappedFile&, std::span<const uint64_t>,
                                        AssemblySyntax) override {
    return fail("the demo holds no machine code");
  }
};

}  // namespace

Result<SourceProfile> read_demo() {
  TRY_ASSIGN(Profile profile, read_profile(find_asset("demo/cpu.pb.gz")->content));
  return SourceProfile{std::move(profile), std::make_shared<DemoCode>()};
}

}  // namespace profscope
