# Bundles the browser application into assets.

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/web/*.ts ${PROJECT_SOURCE_DIR}/web/*.css ${PROJECT_SOURCE_DIR}/third_party/*.js)

# profscope_bundle(ENTRY SCRIPT [STYLE_SHEET]) makes the assets SCRIPT and STYLE_SHEET.
macro(profscope_bundle entry script)
  set(bundle_outputs "")
  foreach(bundle_output ${script} ${ARGN})
    list(APPEND bundle_outputs ${PROJECT_BINARY_DIR}/${bundle_output})
    profscope_asset(${bundle_output} ${PROJECT_BINARY_DIR}/${bundle_output})
  endforeach()
  add_custom_command(OUTPUT ${bundle_outputs}
    COMMAND ${ESBUILD} ${PROJECT_SOURCE_DIR}/${entry} --bundle --minify --target=es2022
            --log-level=warning --outfile=${PROJECT_BINARY_DIR}/${script}
    DEPENDS ${web_sources} VERBATIM)
endmacro()

profscope_bundle(web/main.ts web/app.js web/app.css)
profscope_asset(web/viz-global.js ${PROJECT_SOURCE_DIR}/third_party/viz/viz-global.js)
profscope_asset_folder(licences ${PROJECT_SOURCE_DIR}/third_party LICENSE*)
profscope_asset_folder(licences ${PROJECT_SOURCE_DIR}/third_party/notices/page *)

if(PROFSCOPE_PAGE_ENGINE)
  profscope_bundle(web/page/loader.ts page/loader.js)
  profscope_bundle(web/page/worker.ts page/worker.js)
  include(${CMAKE_CURRENT_LIST_DIR}/wasm.cmake)
endif()
