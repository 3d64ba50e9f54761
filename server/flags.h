// The options of the program, as opposed to those of a query. flags.cpp says what each means.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/limits.h"
#include "profile/query/options/option_table.h"
#include "profile/query/options/options.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

struct Flags {
  std::string output;
  bool no_source = false;
  std::string push;

  std::vector<std::string> base;
  std::vector<std::string> diff_base;
  bool runs = false;
  int64_t operations = 0;
  int64_t base_operations = 0;
  std::string add_comment;
  std::string buildid;
  bool all_frames = false;
  std::string format;
  bool strict = false;
  std::string time_label;
  std::string span_start = "START ";
  std::string span_stop = "STOP ";
  bool demo = false;

  std::string symbolize;
  SymbolOptions symbols;
  std::vector<std::string> source_map;
  std::string base_revision;

  int64_t seconds = -1;
  int64_t timeout = -1;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_ca;
  std::vector<std::string> header;
  std::string unix_socket;

  std::string http;
  bool no_browser = false;
  std::vector<std::string> allow_host;
  bool allow_remote_changes = false;

  bool follow = false;
  std::string every;
  bool snapshots = false;
  int64_t window = 0;
  int64_t window_seconds = 0;

  bool record = false;
  std::string recorder;
  int64_t pid = 0;

  bool gdb = false;
  bool gdb_script = false;
  std::vector<std::string> region;

  Limits limits;
  int64_t max_redirects = 10;
  int64_t max_store_requests = 1000;
  int64_t max_request_size = int64_t{1} << 20;
  int64_t max_upload_size = int64_t{2} << 30;
  int64_t max_connections = 1024;
  int64_t max_page_size = int64_t{100} << 20;
};

struct FlagGroup {
  std::string_view title;
  std::vector<Option> rows;
};

// The rows point into `flags`.
std::vector<FlagGroup> flag_groups(Flags& flags);
std::vector<Option> flag_table(Flags& flags);

// What the command line asked for.
struct Invocation {
  Flags flags;
  Options options;
  std::vector<std::string> sources;  // without the binary, which is flags.symbols.binary
  std::vector<std::string> program;  // what follows "--" for -gdb, -region and -record
};

}  // namespace profscope
