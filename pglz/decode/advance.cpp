#include "decode/advance.hpp"

#include "decode/careful.hpp"
#include "decode/kernels.hpp"
#include "simd/kernel.hpp"

namespace pglz::decode {

const KernelFunctions& active_functions() {
  switch (simd::active_kernel()) {
    case simd::Kernel::careful:
      return careful_kernel;
#if defined(PGLZ_X86_KERNELS)
    case simd::Kernel::ssse3:
      return ssse3_kernel;
    case simd::Kernel::avx2:
      return avx2_kernel;
#elif defined(PGLZ_NEON_KERNEL)
    case simd::Kernel::neon:
      return neon_kernel;
#endif
    default:
      return portable_kernel;
  }
}

Status advance(Cursor& cursor) {
  if (cursor.pending.length != 0) continue_match(cursor);
  if (cursor.pending.length == 0) active_functions().decode(cursor);
  return decode_carefully(cursor);
}

}  // namespace pglz::decode
