cmake_minimum_required(VERSION 3.22)
project(profscope VERSION 0.1.0 LANGUAGES CXX)

option(PROFSCOPE_TESTS "Build the tests and the benchmarks' tools" OFF)
option(PROFSCOPE_PAGE_ENGINE "Build the WebAssembly engine, without which no page can be saved" ON)
option(PROFSCOPE_WERROR "Treat warnings as errors" OFF)
set(PROFSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
option(CMAKE_UNITY_BUILD "Compile each folder as one file: a fresh build is much faster" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${PROFSCOPE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # The first mistakes a unity file's sources for headers; the second misfires on std::string.
  add_compile_options(-Wno-subobject-linkage -Wno-restrict)
endif()
if(PROFSCOPE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer")
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${PROFSCOPE_SANITIZE} -fno-sanitize-recover=all")
endif()

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/protobuf.cmake)

# A layer may include only the layers that it names, and theirs.
profscope_layer(base profile/base LIBRARIES fmt::fmt)
profscope_layer(model profile/model ON base)
profscope_layer(query profile/query ON model)
profscope_layer(report profile/report ON query)
profscope_layer(api profile/api ON report)
profscope_layer(page profile/page ON model)
profscope_layer(formats profile/formats ON model page LIBRARIES
  PkgConfig::ISAL PkgConfig::DEFLATE PkgConfig::ZSTD PkgConfig::LZ4 PkgConfig::RE2
  PkgConfig::DW PkgConfig::ELF)
profscope_protobuf(formats profile/formats/otlp/profiles.proto)
profscope_layer(host profile/host ON query LIBRARIES PkgConfig::RE2 Threads::Threads)
profscope_layer(symbolize symbolize ON host LIBRARIES
  PkgConfig::ELF PkgConfig::LZMA ZLIB::ZLIB ${IBERTY_LIBRARY})
# LLVM's demangler includes LLVM's configuration, but needs nothing from it.
file(CONFIGURE OUTPUT llvm-demangle/llvm/Config/llvm-config.h CONTENT "")
target_include_directories(profscope_symbolize SYSTEM PRIVATE
  third_party/llvm-demangle ${PROJECT_BINARY_DIR}/llvm-demangle)
profscope_layer(server server ON api formats symbolize LIBRARIES
  Boost::context Boost::url OpenSSL::SSL PkgConfig::EDIT)
profscope_protobuf(server server/stores/pyroscope.proto)

include(cmake/assets.cmake)
target_link_libraries(profscope_server INTERFACE profscope_assets)

add_executable(profscope server/main.cpp)
target_compile_definitions(profscope PRIVATE PROFSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(profscope PRIVATE profscope_server)

include(cmake/package.cmake)

if(PROFSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
