# What `cmake --install` installs, and the .deb and the tarball that CPack makes of it.

include(GNUInstallDirs)
set(share ${PROJECT_BINARY_DIR}/share)

install(TARGETS profscope)

# The program prints its own manual page and completions, from the table of options.
function(profscope_install_output flag path)
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${share}/${folder})
  set(filter "")
  if(path MATCHES "\\.gz$")
    set(filter "COMMAND gzip -9n")
  endif()
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:profscope>]] ${flag} ${filter}
    OUTPUT_FILE [[${share}/${path}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${share}/${path} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

profscope_install_output(-man man/man1/profscope.1.gz)
profscope_install_output(-completion=bash bash-completion/completions/profscope)
profscope_install_output(-completion=zsh zsh/vendor-completions/_profscope)
profscope_install_output(-completion=fish fish/vendor_completions.d/profscope.fish)

set(third_party ${PROJECT_SOURCE_DIR}/third_party)
file(GLOB notices CONFIGURE_DEPENDS RELATIVE ${third_party}
  ${third_party}/*/LICENSE ${third_party}/notices/*/*)
set(copyright "profscope contains the following software by others.\n")
foreach(notice IN LISTS notices)
  file(READ ${third_party}/${notice} text)
  string(REGEX REPLACE "/LICENSE$|^notices/[^/]*/" "" name ${notice})
  string(APPEND copyright "\n\n==== ${name} ====\n\n${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${third_party}/${notice})
endforeach()
file(WRITE ${share}/copyright "${copyright}")
install(FILES ${share}/copyright README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
string(TOLOWER "profscope-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
  CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The profscope project" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "view, compare and convert performance profiles")
set(CPACK_PACKAGE_DESCRIPTION "profscope takes the flags of pprof and prints the same reports. It serves a
web UI with flame graphs, call graphs, annotated source and views over time,
and saves that UI as one HTML file.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm, binutils, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "graphviz, gdb, linux-perf, debuginfod, xdg-utils")
# Whatever the umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
