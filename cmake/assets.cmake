# Puts files inside the binary, for server/assets.h.

set(asset_names "")
macro(profscope_asset name path)
  list(APPEND asset_names ${name})
  set(asset_path_${name} ${path})
endmacro()

# Each file under `folder` that matches `pattern`, named PREFIX/its path there.
macro(profscope_asset_folder prefix folder pattern)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/${pattern})
  foreach(file IN LISTS found)
    profscope_asset(${prefix}/${file} ${folder}/${file})
  endforeach()
endmacro()

profscope_asset_folder(gdb ${PROJECT_SOURCE_DIR}/server/gdb *.py)
profscope_asset_folder(record ${PROJECT_SOURCE_DIR}/server/record/hooks *)
profscope_asset(pan_zoom.js ${PROJECT_SOURCE_DIR}/server/cli/pan_zoom.js)
profscope_asset_folder(demo ${PROJECT_SOURCE_DIR}/server/demo *)
include(${CMAKE_CURRENT_LIST_DIR}/web.cmake)

# The assembler's .incbin reads megabytes in no time; an array initializer takes seconds.
list(SORT asset_names)
set(asset_blobs "")
set(asset_rows "")
set(asset_paths "")
foreach(name IN LISTS asset_names)
  string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
  string(APPEND asset_blobs "EMBED(${symbol}, \"${asset_path_${name}}\");\n")
  string(APPEND asset_rows "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
  list(APPEND asset_paths ${asset_path_${name}})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/assets.cpp.in assets.cpp @ONLY)

add_library(profscope_assets STATIC ${PROJECT_BINARY_DIR}/assets.cpp)
# A compiler cache cannot see what .incbin reads.
set_target_properties(profscope_assets PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)
target_include_directories(profscope_assets PRIVATE ${PROJECT_SOURCE_DIR})
set_source_files_properties(${PROJECT_BINARY_DIR}/assets.cpp PROPERTIES
  OBJECT_DEPENDS "${asset_paths}")
