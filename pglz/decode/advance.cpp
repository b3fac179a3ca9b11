#include "decode/advance.hpp"

#include "decode/careful.hpp"

namespace pglz::decode {

Status advance(Cursor& cursor) {
  if (cursor.pending.length != 0) continue_match(cursor);
  return decode_carefully(cursor);
}

}  // namespace pglz::decode
