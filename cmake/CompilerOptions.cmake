# Settings that every target of the project shares.

option(PGLZ_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${PGLZ_WERROR}>:-Werror>)
