# The targets are a library, so that the unit tests can replay findings without a sanitizer.
add_library(fuzz_targets STATIC parsers.cpp queries.cpp targets.cpp)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC profscope_api profscope_formats profscope_symbolize
                                          Boost::url)
# Optimizing the targets' own code would lengthen the build and gain nothing.
target_compile_options(fuzz_targets PRIVATE -O0)

# `./dev fuzz` builds this, with clang and the sanitizers. It takes only the server's parsers: the
# rest of the server would double its build time.
if(PROFSCOPE_SANITIZE MATCHES "fuzzer")
  set(server_parsers fetch/proxy.cpp fetch/url.cpp workspace/pprof_index.cpp)
  list(TRANSFORM server_parsers PREPEND ${PROJECT_SOURCE_DIR}/server/)
  add_executable(fuzzer main.cpp ${server_parsers})
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_link_libraries(fuzz_targets PUBLIC profscope_server)
  target_link_libraries(unit_robustness PRIVATE fuzz_targets)
  target_compile_definitions(unit_robustness PRIVATE CHECKOUT="${PROJECT_SOURCE_DIR}")
endif()
