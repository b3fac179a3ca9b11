# Makes libpglz.so and libpglz.a from the sources of pglz_objects.
#
# The archive has objects of its own, for two reasons. All their symbols are hidden, so that a user's
# shared object doesn't export ours and can't clash with another copy of them. And each is named
# after its folder too, since a tool that unpacks an archive keeps only one member of each name.

add_library(pglz_archive_objects OBJECT)
set_target_properties(pglz_archive_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set_target_properties(pglz_objects PROPERTIES EXCLUDE_FROM_ALL ON)
# A program links whole members. So a unity build joins only the sources of one folder and its C
# functions, and in an archive that ships it joins none.
set_target_properties(pglz_archive_objects PROPERTIES UNITY_BUILD_MODE GROUP)
if(CMAKE_BUILD_TYPE MATCHES Rel)
  set_target_properties(pglz_archive_objects PROPERTIES UNITY_BUILD OFF)
endif()

# gcc takes a source that another includes for a header, where an unnamed namespace would be a mistake.
target_compile_options(pglz_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# A compiler cache does better without a precompiled header.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(pglz_objects PRIVATE precompiled.hpp)
  target_precompile_headers(pglz_archive_objects PRIVATE precompiled.hpp)
endif()

add_library(pglz_static STATIC $<TARGET_OBJECTS:pglz_archive_objects>)
add_library(pglz_shared SHARED $<TARGET_OBJECTS:pglz_objects>)
foreach(library pglz_static pglz_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME pglz)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/pglz/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # CMake fails on a C++ feature in a user's project that hasn't enabled C++.
  target_compile_features(${library} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
endforeach()
set_target_properties(pglz_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# Hidden visibility alone would still export out-of-line copies of std:: templates.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
  target_link_options(pglz_shared PRIVATE "LINKER:--version-script=${exports}" LINKER:--as-needed)
  set_property(TARGET pglz_shared APPEND PROPERTY LINK_DEPENDS "${exports}")
endif()

function(pglz_copy_properties from_scope from to_scope to)
  foreach(property IN LISTS ARGN)
    get_property(value ${from_scope} "${from}" PROPERTY ${property})
    set_property(${to_scope} "${to}" PROPERTY ${property} ${value})
  endforeach()
endfunction()

# Call this once pglz_objects is complete. CMake names an object after its source, so
# slice/plan.cpp is compiled through a file slice_plan.cpp that includes it.
function(pglz_copy_sources_for_archives)
  pglz_copy_properties(TARGET pglz_objects TARGET pglz_archive_objects
    COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES
    POSITION_INDEPENDENT_CODE CXX_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN)
  target_compile_definitions(pglz_archive_objects PRIVATE LIBPGLZ_BUILDING_ARCHIVE)

  get_target_property(sources pglz_objects SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE path)
    string(REPLACE / _ name "${path}")
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/archive/${name}")
    file(CONFIGURE OUTPUT "${unit}" CONTENT "#include \"@path@\"\n" @ONLY)
    target_sources(pglz_archive_objects PRIVATE "${unit}")
    string(REGEX REPLACE "^(capi/)?([a-z]+).*" "\\2" part "${path}")
    set_property(SOURCE "${unit}" PROPERTY UNITY_GROUP ${part})
    pglz_copy_properties(SOURCE "${source}" SOURCE "${unit}" COMPILE_DEFINITIONS COMPILE_OPTIONS)
    # A precompiled header is good only for the options that it was made with.
    get_property(has_options SOURCE "${source}" PROPERTY COMPILE_OPTIONS SET)
    set_source_files_properties("${source}" "${unit}" PROPERTIES
      SKIP_PRECOMPILE_HEADERS ${has_options})
  endforeach()
endfunction()
