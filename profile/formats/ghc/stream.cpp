#include "profile/formats/ghc/stream.h"

#include "profile/formats/readers.h"

namespace profscope {

Status GhcStream::feed(std::string_view bytes) {
  if (!rest_.empty()) bytes = rest_.append(bytes);
  TRY_ASSIGN(const size_t used, consume(bytes));
  rest_ = std::string(bytes.substr(used));
  return {};
}

Result<Profile> GhcStream::read_all(Input& input) {
  constexpr size_t kPieceSize = size_t{256} << 10;
  size_t left = 0;  // of a record that is not whole yet
  for (;;) {
    const std::string_view bytes = input.peek(2 * left + kPieceSize);
    if (bytes.size() == left) return finish_before(bytes);
    TRY_ASSIGN(const size_t used, consume(bytes));
    input.skip(used);
    left = bytes.size() - used;
  }
}

std::unique_ptr<GhcStream> make_ghc_stream(std::string_view head, const ReadOptions& options) {
  if (is_ghc_hp(head)) return make_hp_stream(options);
  if (is_ghc_eventlog(head)) return make_eventlog_stream(options);
  return nullptr;
}

}  // namespace profscope
