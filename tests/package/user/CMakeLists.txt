# A user's project. It is plain C unless WITH_CXX is set.
cmake_minimum_required(VERSION 3.21)
project(user C)

if(WITH_CXX)
  enable_language(CXX)
endif()

if(OWN_XSIMD)
  add_library(xsimd INTERFACE)
  target_include_directories(xsimd INTERFACE "${OWN_XSIMD}")
endif()

if(PGLZ_URL)
  include(FetchContent)
  FetchContent_Declare(pglz GIT_REPOSITORY "${PGLZ_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(pglz)
else()
  find_package(pglz 0.1 REQUIRED)
endif()

add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE pglz::pglz)
foreach(kind static shared)
  add_executable(from_c_${kind} from_c.c)
  target_link_libraries(from_c_${kind} PRIVATE pglz::${kind})
endforeach()

if(WITH_CXX)
  add_executable(from_cpp from_cpp.cpp)
  target_link_libraries(from_cpp PRIVATE pglz::pglz)
endif()
