#include "jsonb/printer.hpp"
#include "simd/neon.hpp"
#include "text/vectors.hpp"

namespace pglz::jsonb {

Result print_neon(ConstBytes value, PrintOutput& output) {
  return Printer<text::Vectors<simd::Neon>, toast::ByteOrder::little>::print(value, output);
}

}  // namespace pglz::jsonb
