#include "symbolize/code/embedded_code.h"

#include <string>
#include <utility>

#include "symbolize/code/source_finder.h"

namespace profscope {
namespace {

class EmbeddedCode final : public CodeProvider {
 public:
  EmbeddedCode(EmbeddedSources sources, std::shared_ptr<CodeProvider> rest)
      : sources_(std::move(sources)), rest_(std::move(rest)) {}

  SourceText source(std::string_view path, std::string_view build_id) override {
    const auto found = sources_.find(std::string(path));
    if (found == sources_.end()) return rest_->source(path, build_id);
    std::vector<SourceLine> lines = split_source_lines(found->second->text);
    if (has_base_revision()) {
      // Only a file of the checkout has a diff, which holds if the text is the same.
      SourceText local = rest_->source(path, build_id);
      if (local.lines == lines) return local;
    }
    return {found->second->container, std::ssize(lines), std::move(lines)};
  }

  bool has_base_revision() const override { return rest_->has_base_revision(); }

  Result<std::vector<Routine>> routines(const MappedFile& mapping,
                                        std::span<const uint64_t> addresses,
                                        AssemblySyntax syntax) override {
    return rest_->routines(mapping, addresses, syntax);
  }

 private:
  const EmbeddedSources sources_;
  const std::shared_ptr<CodeProvider> rest_;
};

}  // namespace

std::shared_ptr<CodeProvider> with_embedded_sources(EmbeddedSources sources,
                                                    std::shared_ptr<CodeProvider> rest) {
  return std::make_shared<EmbeddedCode>(std::move(sources), std::move(rest));
}

}  // namespace profscope
