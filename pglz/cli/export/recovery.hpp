// Writing a value's files, and wording the library's verdict on it.
#pragma once

#include "export/joined_value.hpp"
#include "export/value_file.hpp"
#include "failure.hpp"

namespace pglz::cli {

Outcome export_value(JoinedValue& value, Export& shared);

/// Writes what is left of the open value, and the ranges that are in doubt. `reading` is that of
/// the reader's own callbacks.
void salvage(toast::Reader& reader, const Callbacks& reading, recover::Guess guess,
             const Export& shared, Outcome& outcome);

}  // namespace pglz::cli
