# What users link and install.
#
# pglz::static and pglz::shared name the two libraries. pglz::pglz is the static one, which needs
# no search path at run time, unless the user's project sets BUILD_SHARED_LIBS. That holds for
# find_package and add_subdirectory alike.

option(PGLZ_INSTALL "Define the library's install rules" ${PROJECT_IS_TOP_LEVEL})

foreach(kind static shared)
  add_library(pglz::${kind} ALIAS pglz_${kind})
  set_target_properties(pglz_${kind} PROPERTIES EXPORT_NAME ${kind})
endforeach()
if(BUILD_SHARED_LIBS)
  add_library(pglz::pglz ALIAS pglz_shared)
else()
  add_library(pglz::pglz ALIAS pglz_static)
endif()

# The shared library costs a second compilation, so it is built only if it is wanted or linked.
option(PGLZ_SHARED "Build and install the shared library too" ${PGLZ_INSTALL})
set(libraries pglz_static)
if(PGLZ_SHARED OR BUILD_SHARED_LIBS)
  list(APPEND libraries pglz_shared)
else()
  set_target_properties(pglz_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(NOT PGLZ_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/pglz")

install(TARGETS ${libraries} EXPORT pglz)
install(DIRECTORY pglz/include/pglz TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT pglz NAMESPACE pglz:: FILE pglzTargets.cmake DESTINATION "${package_dir}")
configure_file(cmake/pglzConfig.cmake.in package/pglzConfig.cmake @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/pglzConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/package/pglzConfig.cmake"
  "${PROJECT_BINARY_DIR}/package/pglzConfigVersion.cmake"
  DESTINATION "${package_dir}")

# libpglz.pc finds the prefix from its own place, so that an installation can be moved.
if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  set(pc_prefix "${CMAKE_INSTALL_PREFIX}")
else()
  file(RELATIVE_PATH pc_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
  string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${pc_to_prefix}")
endif()
set(pc_root "\${prefix}")
cmake_path(APPEND pc_root "${CMAKE_INSTALL_LIBDIR}" OUTPUT_VARIABLE pc_libdir)
cmake_path(APPEND pc_root "${CMAKE_INSTALL_INCLUDEDIR}" OUTPUT_VARIABLE pc_includedir)
set(optional_libraries)
if(PGLZ_WITH_LZ4)
  list(APPEND optional_libraries lz4)
endif()
if(PGLZ_WITH_ZSTD)
  list(APPEND optional_libraries zstd)
endif()
list(TRANSFORM optional_libraries PREPEND -l OUTPUT_VARIABLE pc_private_libs)
list(JOIN pc_private_libs " " pc_private_libs)
configure_file(cmake/libpglz.pc.in package/libpglz.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/libpglz.pc"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  include("${CMAKE_CURRENT_LIST_DIR}/Debian.cmake")
endif()
