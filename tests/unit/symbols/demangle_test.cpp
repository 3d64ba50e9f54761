#include "symbolize/support/demangle.h"

#include <string>
#include <string_view>

#include "profile/model/builder.h"
#include "symbolize/resolve/symbolize.h"
#include "symbolize/support/llvm_demangle.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

std::string named(std::string_view symbol, std::string_view mode = "") {
  ProfileBuilder builder;
  const StringId name = builder.string(symbol);
  const FunctionId id = builder.function({.name = name, .system_name = name});
  demangle_names(builder.profile(), mode, false);
  return std::string(builder.profile().text(builder.profile().functions[id].name));
}

TEST_CASE("C++ names have three levels of detail") {
  const std::string_view symbol = "_ZNSt6vectorIiSaIiEE9push_backERKi";
  CHECK(named(symbol) == "std::vector::push_back");
  CHECK(named(symbol, "templates") == "std::vector<int, std::allocator<int> >::push_back");
  CHECK(named(symbol, "full") == "std::vector<int, std::allocator<int> >::push_back(int const&)");
  CHECK(named(symbol, "none") == symbol);
}

TEST_CASE("simplifying keeps operators, lambdas and anonymous namespaces") {
  CHECK(named("_ZN3BoxIiElsEi") == "Box::operator<<");
  CHECK(named("_ZltIiEbRK3BoxIT_ES4_") == "operator<");
  CHECK(named("_ZN3BoxIiEclEv") == "Box::operator()");
  CHECK(named("_ZN3BoxIiEptEv") == "Box::operator->");
  CHECK(named("_ZZ3runiENKUliE_clEi") == "run()::{lambda(int)#1}::operator()");
  CHECK(named("_ZN12_GLOBAL__N_14workEv") == "(anonymous namespace)::work");
}

TEST_CASE("the compiler's clones, and Mach-O's underscore, do not change a name") {
  CHECK(named("_ZN3app4workEv.cold") == "app::work");
  CHECK(named("_ZN3app4workEv.constprop.0.isra.0", "full") == "app::work()");
  CHECK(named("__ZN3app4workEv") == "app::work");
  CHECK(named("_ZN3app4workEv@plt") == "app::work@plt");
}

TEST_CASE("recent Clang's names are spelled like any other") {
  const std::string_view pair =
      "_ZNSt4pairImN4llvm10DILineInfoEEC2IRS1_TnNSt9enable_ifIXclsr5_PCCPE13_CopyMovePairILb1EmT_"
      "EEEbE4typeELb1EEERKmOS6_";
  CHECK(named(pair) == "std::pair::pair");
  CHECK(named(pair, "templates") ==
        "std::pair<unsigned long, llvm::DILineInfo>::pair<llvm::DILineInfo&, true>");
  CHECK(named("_Z3runITk5Small3BoxIiEEvT_.cold", "full") == "void run<Box<int> >(Box<int>)");
  CHECK(named("_Z3runITnDaLi3EEvv@plt") == "run@plt");
  CHECK(named("_ZZ3runITk5SmalliEvT_ENKUlT_E0_clIiEEDaS1_") ==
        "run()::{lambda(auto:1)#2}::operator()");
  CHECK(named("_ZZ3runITk5SmalliEvT_ENUlvE_D2Ev") == "run()::{lambda()#1}::~{lambda()#1}");
  CHECK(named("_ZZ3runITk5SmalliEvT_EN5Local4workE_0v") == "run()::Local::work");
  CHECK(named("_Z4callITnDaXadL_ZN3Box4openEiEEEvv", "templates") == "call<&Box::open>");
}

TEST_CASE("a symbol that nests without bound stays mangled") {
  for (const std::string_view step : {"P", "Z", "J", "Tp", "Tt", "U1a", "Xng", "L_Z", "N1aI"}) {
    std::string symbol = "_Z1fITk1Ci";
    while (symbol.size() < 16'000) symbol += step;
    CHECK(!demangle(symbol, NameDetail::kFull));
  }
}

TEST_CASE("Rust names lose their hashes in both schemes") {
  CHECK(named("_ZN3app5parse17h0123456789abcdefE") == "app::parse");
  CHECK(named("_ZN3app5parse17h0123456789abcdefE.llvm.1234") == "app::parse");
  CHECK(named("_ZN3app5parse28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE") ==
        "app::parse::{{closure}}");
  CHECK(named("_RNvCs1234_3app5parse") == "app::parse");
  CHECK(named("_RNvCs1234_3app5parse.llvm.1234") == "app::parse");
  CHECK(named("_RINvCs1234_3app5parsehEB2_") == "app::parse");
  CHECK(named("_RINvCs1234_3app5parsehEB2_", "templates") == "app::parse::<u8>");
}

TEST_CASE("names that come demangled are shortened only if they are C++") {
  CHECK(named("app::Box<int>::open(char const*)") == "app::Box::open");
  for (const char* name : {"main.(*Box[...]).Open", "main.(*Box).Open", "java.Box.<init>",
                           "<module>", "_Z", "_Rest", "_ZN3app", ""}) {
    CHECK(named(name) == name);
  }
}

TEST_CASE("a symbol that expands without bound stays mangled") {
  // Each parameter is a template of the one before it, twice.
  std::string symbol = "_Z1f1AIiiE";
  for (const char previous : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
    symbol += fmt::format("S_IS{0}_S{0}_E", previous);
  }
  CHECK(demangle(symbol.substr(0, 20), NameDetail::kFull) ==
        "f(A<int, int>, A<A<int, int>, A<int, int> >)");
  CHECK(!demangle(symbol, NameDetail::kFull));
  CHECK(demangle_with_llvm(symbol.substr(0, 20), NameDetail::kFull) ==
        "f(A<int, int>, A<A<int, int>, A<int, int> >)");
  CHECK(!demangle_with_llvm(symbol, NameDetail::kFull));
}

}  // namespace
}  // namespace profscope
