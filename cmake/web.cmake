# Bundles the browser application into assets.

set(web_output ${PROJECT_BINARY_DIR}/web)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/web/*.ts ${PROJECT_SOURCE_DIR}/web/*.css)

add_custom_command(OUTPUT ${web_output}/app.js ${web_output}/app.css
  COMMAND ${ESBUILD} ${PROJECT_SOURCE_DIR}/web/main.ts --bundle --minify --target=es2022
          --log-level=warning --outfile=${web_output}/app.js
  DEPENDS ${web_sources} VERBATIM)
profscope_asset(web/app.js ${web_output}/app.js)
profscope_asset(web/app.css ${web_output}/app.css)
profscope_asset(web/viz-global.js ${PROJECT_SOURCE_DIR}/third_party/viz/viz-global.js)
profscope_asset_folder(licences ${PROJECT_SOURCE_DIR}/third_party LICENSE*)
