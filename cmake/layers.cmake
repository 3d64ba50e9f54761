# In a unity build, compiles the target's sources as one file for each folder.
function(profscope_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# profscope_layer(NAME FOLDER [ON layer...] [LIBRARIES library...])
#
# Makes the library profscope_NAME of the sources under FOLDER. Its include path holds a link to
# that folder and to those of the layers below, and nothing else, so a wrong-way include fails.
function(profscope_layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "ON;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/(main|wasm_main)\\.cpp$")

  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)

  add_library(profscope_${name} STATIC ${sources})
  set_target_properties(profscope_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(profscope_${name} PUBLIC ${root})
  list(TRANSFORM layer_ON PREPEND profscope_)
  target_link_libraries(profscope_${name} PUBLIC ${layer_ON} ${layer_LIBRARIES})
  profscope_group_by_folder(profscope_${name})
endfunction()
