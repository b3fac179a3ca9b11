#include "jsonb/printer.hpp"
#include "simd/x86.hpp"
#include "text/vectors.hpp"

namespace pglz::jsonb {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Ssse3Printing : simd::Sse<xsimd::ssse3> {};

}  // namespace

Result print_ssse3(ConstBytes value, PrintOutput& output) {
  return Printer<text::Vectors<Ssse3Printing>, toast::ByteOrder::little>::print(value, output);
}

}  // namespace pglz::jsonb
