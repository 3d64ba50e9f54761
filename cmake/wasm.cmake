# Compiles the engine a second time, to WebAssembly, for saved pages. CMake has one toolchain for
# each build, so these are custom commands.

set(wasm_folder ${PROJECT_BINARY_DIR}/wasm)

# /usr/include would bring the host's C library with it, so the libraries get links.
file(MAKE_DIRECTORY ${wasm_folder}/include)
find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
file(CREATE_LINK ${FMT_INCLUDE_DIR}/fmt ${wasm_folder}/include/fmt SYMBOLIC)
file(CREATE_LINK ${XXHASH_INCLUDE_DIR}/xxhash.h ${wasm_folder}/include/xxhash.h SYMBOLIC)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions.hpp HINTS ${Boost_INCLUDE_DIRS} REQUIRED)
file(CREATE_LINK ${BOOST_MATH_INCLUDE_DIR}/boost ${wasm_folder}/include/boost SYMBOLIC)
# fmt's own definitions, compiled once.
file(CONFIGURE OUTPUT ${wasm_folder}/fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl(locale_ref) -> char;
]])

set(wasm_compile_options --target=wasm32-wasi -std=c++20 -Os -flto -DNDEBUG -fno-exceptions -fno-rtti
    -fno-threadsafe-statics -mnontrapping-fptoint -msign-ext
    -I${PROJECT_SOURCE_DIR} -isystem ${wasm_folder}/include
    # Keeps libc++'s locales out, which are larger than the engine.
    "-DFMT_STATIC_THOUSANDS_SEPARATOR=','")
# With the stack first, an overflow traps instead of overwriting the data.
set(wasm_link_options --target=wasm32-wasi -mexec-model=reactor -fno-exceptions -Os -flto
    -Wl,--strip-all,--stack-first,-z,stack-size=1048576,--max-memory=4294967296)

set(wasm_objects "")
macro(profscope_wasm_object name source)
  set(object ${wasm_folder}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${WASM_CXX} ${wasm_compile_options}
            -MD -MF ${object}.d -o ${object} -c ${source}
    DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building WebAssembly object ${name}" VERBATIM)
  list(APPEND wasm_objects ${object})
endmacro()

profscope_wasm_object(fmt ${wasm_folder}/fmt.cpp)
foreach(layer base model query report api page)
  file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profile/${layer}/*.cpp)
  if(CMAKE_UNITY_BUILD)
    list(TRANSFORM layer_sources REPLACE ".+" "#include \"\\0\"\n")
    list(JOIN layer_sources "" includes)
    file(CONFIGURE OUTPUT ${wasm_folder}/${layer}.cpp CONTENT "${includes}")
    profscope_wasm_object(${layer} ${wasm_folder}/${layer}.cpp)
  else()
    foreach(source IN LISTS layer_sources)
      file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR}/profile ${source})
      string(MAKE_C_IDENTIFIER ${relative} object_name)
      profscope_wasm_object(${object_name} ${source})
    endforeach()
  endif()
endforeach()

add_custom_command(OUTPUT ${wasm_folder}/engine.wasm
  COMMAND ${WASM_CXX} ${wasm_link_options} -o ${wasm_folder}/engine.wasm ${wasm_objects}
  DEPENDS ${wasm_objects} COMMENT "Linking the WebAssembly engine" COMMAND_EXPAND_LISTS VERBATIM)
profscope_asset(page/engine.wasm ${wasm_folder}/engine.wasm)
