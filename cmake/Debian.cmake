# `cpack` in the build folder makes pglz_VERSION_ARCH.deb of what a plain install gives and, with
# PGLZ_POSTGRES, postgresql-MAJOR-pglz_VERSION_ARCH.deb of the extension.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pglz project" CACHE STRING "The maintainer of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

# CMake's name for all that has no component.
set(CPACK_COMPONENTS_ALL Unspecified)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME pglz)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_UNSPECIFIED_DESCRIPTION "This package has the library and the command.")
list(TRANSFORM optional_libraries REPLACE ".+" "lib\\0-dev" OUTPUT_VARIABLE headers)
list(JOIN headers ", " CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS)

if(PGLZ_POSTGRES)
  execute_process(COMMAND "${PG_CONFIG}" --version OUTPUT_VARIABLE server)
  string(REGEX MATCH "[0-9]+" major "${server}")
  execute_process(COMMAND "${PG_CONFIG}" --bindir OUTPUT_VARIABLE server_programs)

  list(APPEND CPACK_COMPONENTS_ALL postgres)
  set(CPACK_DEBIAN_POSTGRES_PACKAGE_NAME postgresql-${major}-pglz)
  set(CPACK_DEBIAN_POSTGRES_PACKAGE_SECTION database)
  set(CPACK_DEBIAN_POSTGRES_DESCRIPTION "This package has the extension for PostgreSQL ${major}.")
  # A server in any other place didn't come from Debian's package.
  if(server_programs MATCHES "^/usr/lib/postgresql/")
    set(CPACK_DEBIAN_POSTGRES_PACKAGE_DEPENDS postgresql-${major})
    # A minor release can add a function that its headers then call. An older server couldn't load
    # the module, and so would refuse every connection that preloads it.
    if(server MATCHES "^PostgreSQL ([0-9]+\\.[0-9]+)")
      string(APPEND CPACK_DEBIAN_POSTGRES_PACKAGE_DEPENDS " (>= ${CMAKE_MATCH_1})")
    endif()
  endif()
endif()

include(CPack)
