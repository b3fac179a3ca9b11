#include "simd/x86.hpp"
#include "text/vector_routines.hpp"

namespace pglz::text {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Ssse3Text : simd::Sse<xsimd::ssse3> {};

}  // namespace

constinit const Routines ssse3_routines = vector_routines<Ssse3Text>;

}  // namespace pglz::text
