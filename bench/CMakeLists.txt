find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bench_peers REQUIRED IMPORTED_TARGET liblz4 libzstd)

add_library(bench_support STATIC support/baselines.cpp support/codecs.cpp support/inputs.cpp
  support/reads.cpp support/values.cpp support/workloads.cpp)
target_include_directories(bench_support PUBLIC .)
target_link_libraries(bench_support PUBLIC pglz::static pglz_reference PkgConfig::bench_peers)

# An object library, so that the harness's test can link it to faulty decoders.
add_library(harness OBJECT harness/check.cpp harness/codec_sections.cpp harness/json.cpp
  harness/main.cpp harness/report.cpp harness/slice_sections.cpp harness/summary_screen.cpp
  harness/summary_section.cpp harness/trial.cpp)
target_link_libraries(harness
  PUBLIC bench_support PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing that is timed lives here, and optimising it would double the build time.
target_compile_options(harness PRIVATE -O0)
target_compile_definitions(harness PRIVATE
  PGLZ_BUILD_DESCRIPTION="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>"
  PGLZ_POSTGRES_VERSION="${PGLZ_POSTGRES_VERSION}")

add_executable(pglz-harness)
target_link_libraries(pglz-harness PRIVATE harness)
