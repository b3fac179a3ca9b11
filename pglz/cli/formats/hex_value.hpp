// One value in hex, among whatever psql, COPY or a person has put around it.
#pragma once

#include "io/byte_stream.hpp"

namespace pglz::cli {

/// The value's bytes. A fault in the text ends them early: see ByteStream::fault().
ByteStream open_hex_value(ByteStream& input);

}  // namespace pglz::cli
