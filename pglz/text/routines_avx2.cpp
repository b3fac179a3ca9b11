#include "simd/x86.hpp"
#include "text/vector_routines.hpp"

namespace pglz::text {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Avx2Text : simd::Avx2 {};

}  // namespace

constinit const Routines avx2_routines = vector_routines<Avx2Text>;

}  // namespace pglz::text
