#include "profile/query/names/names.h"

#include <string>
#include <utility>

#include "tests/unit/support/support.h"

namespace profscope {

TEST_CASE("a short name keeps what tells a function apart") {
  const auto [name, expected] = GENERATE(table<std::string, std::string>({
      {"main", "main"},
      {"", ""},
      // Go
      {"net/http.(*conn).serve", "http.(*conn).serve"},
      {"main.run.func1.2", "main.run.func1.2"},
      {"main.run.Sort.func1", "main.run.Sort.func1"},
      {"github.com/go-redis/redis/v8.(*Client).Do", "redis.(*Client).Do"},
      {"gopkg.in/yaml%2ev3.Unmarshal", "yaml.v3.Unmarshal"},
      {"slices.SortFunc[go.shape.[]struct { a/b.ks string }]", "slices.SortFunc[…]"},
      {"a/b.(*Map[go.shape.string,go.shape.func(int)]).Load.func1", "b.(*Map[…]).Load.func1"},
      // C++
      {"std::vector<int, std::allocator<int> >::push_back(int const&)", "vector::push_back"},
      {"std::pair<int, int> const* ns::find<char const*>(char const*) const", "ns::find"},
      {"void sort<int>(int*)", "sort"},
      {"(anonymous namespace)::parse(int) [clone .cold]", "parse"},
      {"ns::Box::run(int) const::{lambda(int, char)#1}::operator()(int, char) const",
       "run::{lambda#1}"},
      {"main::$_0::operator()", "main::$_0"},
      {"std::function<void ()>::operator()() const", "function::operator()"},
      {"std::ostream& ns::operator<<(std::ostream&, Box<int> const&)", "ns::operator<<"},
      {"bool ns::operator< <int>(A<int>, A<int>)", "ns::operator<"},
      {"std::operator>><char, std::allocator<char> >", "std::operator>>"},
      {"std::operator<<<std::char_traits<char> >", "std::operator<<"},
      {"ns::Sorter<&ns::Key::operator<, 4>::run()", "Sorter::run"},
      {"ns::Box<(3>2), int>::get()", "Box::get"},
      {"ns::Box::operator[](int)", "Box::operator[]"},
      {"operator new(unsigned long)", "operator new"},
      {"ns::Box::~Box()", "Box::~Box"},
      {"ns::name[abi:cxx11](int)", "ns::name"},
      // Rust
      {"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "Vec::drop"},
      {"<&mut app::Job as core::ops::FnMut<(fn() -> u8,)>>::call_mut", "Job::call_mut"},
      {"app::index::build::{{closure}}::h0123456789abcdef", "build::{{closure}}"},
      {"core::iter::range::<impl core::iter::Iterator for core::ops::Range<A>>::next",
       "Range::next"},
      {"app::index::{impl#3}::insert<u32>", "index::insert"},
      {"core::ptr::drop_in_place::<app::Job>", "ptr::drop_in_place"},
      // Java
      {"java.util.HashMap.putVal(int, java.lang.Object)", "HashMap.putVal"},
      {"org.example.Shop$Cart.lambda$add$0", "Shop$Cart.lambda$add$0"},
      {"java/util/HashMap.<init>", "HashMap.<init>"},
      {"Ljava/util/HashMap;::putVal", "HashMap::putVal"},
      // Others
      {"Data.Map.Internal.insert", "Data.Map.Internal.insert"},
      {"run (lib/jobs/queue.py:12)", "run (queue.py:12)"},
      {"(garbage collector)", "(garbage collector)"},
      {"do_syscall_64_[k]", "do_syscall_64_[k]"},
      {"GET /api/orders", "GET /api/orders"},
  }));
  CHECK(short_name(name) == expected);
}

TEST_CASE("a package is a function's import path, namespace, module or folder") {
  CHECK(package_of("net/http.(*conn).serve", "") == "net/http");
  CHECK(package_of("std::vector<int> shop::list<std::string>()", "") == "shop");
  CHECK(package_of("<app::Job as core::ops::Drop>::drop", "") == "app");
  CHECK(package_of("java.util.HashMap.get", "") == "java.util");
  CHECK(package_of("Data.Map.Internal.insert", "") == "Data.Map.Internal");
  CHECK(package_of("parse.cold", "src/json/parse.c") == "src/json");
}

TEST_CASE("library code is told by its place, or else by its name") {
  CHECK(is_library_code("runtime.mallocgc", "/usr/local/go/src/runtime/malloc.go", ""));
  CHECK(is_library_code("encoding/json.Marshal", "", ""));
  CHECK(is_library_code("a.com/lib.F", "/home/a/go/pkg/mod/a.com/lib@v1.0.0/f.go", ""));
  CHECK(is_library_code("std::sort", "", "/srv/app"));
  CHECK(is_library_code("regex::find", "/home/a/.cargo/registry/src/regex/lib.rs", ""));
  CHECK(is_library_code("", "", "/usr/lib/x86_64-linux-gnu/libz.so.1"));
  CHECK(is_library_code("get (site-packages/requests/api.py:7)", "", ""));

  CHECK_FALSE(is_library_code("bookshop/catalog.Find", "bookshop/catalog/find.go", ""));
  CHECK_FALSE(is_library_code("main.main", "a.com/tool@v1.0.0/main.go", ""));
  CHECK_FALSE(
      is_library_code("void shop::add<std::string>(int)", "shop.cpp", "/usr/lib/shop/shop"));
  CHECK_FALSE(is_library_code("__init__", "shop/cart.py", ""));
  CHECK_FALSE(is_library_code("time.sleep", "shop/time.py", ""));
}

TEST_CASE("a function's file and binary count for more than its name") {
  for (const char* name : {"clone", "free", "__awaiter", "System.start", "_int_parse"}) {
    CHECK_FALSE(is_library_code(name, "/srv/shop/app.js", ""));
    CHECK_FALSE(is_library_code(name, "https://shop.example/app?v=2", ""));
  }
  CHECK_FALSE(is_library_code("free", "/srv/shop/pool.c", "/srv/shop/shop"));
  CHECK_FALSE(is_library_code("core::Engine::run", "/srv/shop/core/engine.cpp", ""));
  CHECK_FALSE(is_library_code("read", "./io/reader.js", ""));
  CHECK_FALSE(is_library_code("sum", "math/sum.c", ""));

  CHECK(is_library_code("clone", "/srv/shop/node_modules/lodash/clone.js", ""));
  CHECK(is_library_code("free", "", "/srv/shop/shop"));
  CHECK(is_library_code("free", "src/jemalloc.c", "/srv/shop/shop"));
  CHECK(is_library_code("core::fmt::write", "", ""));
  CHECK(is_library_code("tcache_get", "/srv/malloc.c", "/lib/x86_64-linux-gnu/libc.so.6"));
  CHECK(is_library_code("__GI___libc_malloc", "", ""));
  CHECK(is_library_code("____strtod_l_internal", "", ""));
  for (const char* file : {"./stdlib/./stdlib/strtod_l.c", "stdlib/stdlib/strtod_l.c",
                           "/build/glibc-a1b2/glibc-2.31/stdlib/strtod_l.c"}) {
    CHECK(is_library_code("str_to_mpn", file, ""));
  }
}

TEST_CASE("deeply nested brackets are no danger") {
  const std::string name = std::string(30'000, '<') + "a::b" + std::string(30'000, '>') + "::c";
  CHECK(short_name(name).ends_with("c"));
}

}  // namespace profscope
