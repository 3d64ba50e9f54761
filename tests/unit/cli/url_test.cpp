#include <string>

#include "server/fetch/fetch.h"
#include "server/fetch/proxy.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

std::string url_to_fetch(std::string_view source, int64_t seconds = -1) {
  return profile_url(source, {.seconds = seconds}).value_or("a file");
}

TEST_CASE("a source is a URL if it has a scheme or a port") {
  CHECK(url_to_fetch("host:6060/debug/pprof/heap") == "http://host:6060/debug/pprof/heap");
  CHECK(url_to_fetch(":6060") == "http://localhost:6060/debug/pprof/profile");
  CHECK(url_to_fetch("[::1]:80/a b?q=[1]") == "http://[::1]:80/a%20b?q=%5B1%5D");
  CHECK(url_to_fetch("HTTPS://host/p?seconds=1&x=2", 5) == "https://host/p?x=2&seconds=5");
  CHECK(url_to_fetch("folder/cpu.pb.gz") == "a file");
  CHECK(url_to_fetch("cpu-12:30:05.pb.gz") == "a file");
}

TEST_CASE("credentials are taken out of any URL") {
  CHECK(without_credentials("http://ann:p@ss@host:1/p?a=b@c") == "http://host:1/p?a=b@c");
  CHECK(without_credentials("ann:p/w@host:1/p") == "host:1/p");
  CHECK(without_credentials("http://h/p?seconds=5&access_token=x") ==
        "http://h/p?seconds=5&access_token=REDACTED");
}

TEST_CASE("the symbol endpoint is beside the profile's") {
  CHECK(symbol_endpoint("http://h/debug/pprof/heap?gc=1") == "http://h/debug/pprof/symbol");
  CHECK(symbol_endpoint("http://u:p@h/pprof/growth") == "http://u:p@h/pprof/symbol");
  CHECK(symbol_endpoint("http://h:1/heapz") == "http://h:1/symbolz");
}

TEST_CASE("NO_PROXY names hosts, domains, ports and networks") {
  const auto is_direct = [](std::string_view host, std::string_view port = "80") {
    return bypasses_proxy(host, port, "a.test, .b.test,c.test:8080,10.8.0.0/13,[fd00::1]:80");
  };
  CHECK(is_direct("A.test"));
  CHECK(is_direct("x.a.test"));
  CHECK_FALSE(is_direct("xa.test"));
  CHECK(is_direct("x.b.test"));
  CHECK_FALSE(is_direct("b.test"));
  CHECK(is_direct("c.test", "8080"));
  CHECK_FALSE(is_direct("c.test"));
  CHECK(is_direct("10.15.0.1"));
  CHECK_FALSE(is_direct("10.16.0.1"));
  CHECK(is_direct("fd00:0::1"));
  CHECK(is_direct("::1"));
  CHECK(bypasses_proxy("anything.test", "80", "*"));
  CHECK_FALSE(bypasses_proxy("anything.test", "80", ""));
}

}  // namespace
}  // namespace profscope
