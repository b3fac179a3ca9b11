#include "jsonb/printer.hpp"
#include "simd/x86.hpp"
#include "text/vectors.hpp"

namespace pglz::jsonb {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Avx2Printing : simd::Avx2 {};

}  // namespace

Result print_avx2(ConstBytes value, PrintOutput& output) {
  return Printer<text::Vectors<Avx2Printing>, toast::ByteOrder::little>::print(value, output);
}

}  // namespace pglz::jsonb
