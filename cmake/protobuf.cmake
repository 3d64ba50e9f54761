# All the generated code. clang-tidy needs its headers, and no other part of a build.
add_custom_target(generated_protobuf)

# profscope_protobuf(LAYER FILE...)
#
# Gives a layer protobuf's code for these .proto files, on the lite runtime. The layer includes
# a/b.proto as "a/b.pb.h". That is a system header, so our warnings do not apply to it.
function(profscope_protobuf layer)
  set(folder ${PROJECT_BINARY_DIR}/protobuf/${layer})
  file(MAKE_DIRECTORY ${folder})
  set(generated "")
  foreach(proto IN LISTS ARGN)
    string(REGEX REPLACE "\\.proto$" "" stem ${folder}/${proto})
    add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h
      COMMAND ${PROTOC} --cpp_out=lite:${folder} ${proto}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DEPENDS ${PROJECT_SOURCE_DIR}/${proto} VERBATIM)
    list(APPEND generated ${stem}.pb.cc ${stem}.pb.h)
  endforeach()

  set(library profscope_${layer}_protobuf)
  if(NOT TARGET ${library})
    add_library(${library} STATIC)
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${library} PRIVATE -w)
    target_include_directories(${library} SYSTEM PUBLIC ${folder})
    target_link_libraries(${library} PUBLIC PkgConfig::PROTOBUF)
    target_link_libraries(profscope_${layer} PRIVATE ${library})
    add_dependencies(generated_protobuf ${library})
  endif()
  target_sources(${library} PRIVATE ${generated})
endfunction()
