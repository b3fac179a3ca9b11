#include "simd/neon.hpp"
#include "text/vector_routines.hpp"

namespace pglz::text {

constinit const Routines neon_routines = vector_routines<simd::Neon>;

}  // namespace pglz::text
