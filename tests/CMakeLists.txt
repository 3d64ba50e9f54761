add_compile_options(-Wno-error)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.cpp)
add_library(unit_support STATIC unit/main.cpp ${support_sources})
set_target_properties(unit_support PROPERTIES UNITY_BUILD OFF)
target_include_directories(unit_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(unit_support PUBLIC profscope_api profscope_formats profscope_symbolize)
# Optimizing the tests' own code would double their build time and gain nothing.
target_compile_options(unit_support PUBLIC -O0)
set_source_files_properties(${support_sources} PROPERTIES
  COMPILE_DEFINITIONS FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# One program for each folder under unit/.
file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.cpp)
list(TRANSFORM unit_sources REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
list(REMOVE_ITEM suites support)
foreach(suite IN LISTS suites)
  file(GLOB sources unit/${suite}/*.cpp)
  add_executable(unit_${suite} ${sources})
  target_link_libraries(unit_${suite} PRIVATE unit_support profscope_server)
  profscope_group_by_folder(unit_${suite})
  add_test(NAME ${suite} COMMAND unit_${suite})
endforeach()

add_executable(make_profile bench/make_profile.cpp)
add_subdirectory(fuzz)
