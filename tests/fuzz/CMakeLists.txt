# The targets are a library, so that the unit tests can replay findings without a sanitizer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(fuzz_targets STATIC ${sources})
profscope_group_by_folder(fuzz_targets)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC profscope_server)

# `./dev fuzz` builds this, with clang and the sanitizers.
if(PROFSCOPE_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer main.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # Not in the fuzzer, where the linker would give all the code these slow copies of templates.
  target_compile_options(fuzz_targets PRIVATE -O0)
  target_link_libraries(unit_robustness PRIVATE fuzz_targets)
  target_compile_definitions(unit_robustness PRIVATE CHECKOUT="${PROJECT_SOURCE_DIR}")
endif()
