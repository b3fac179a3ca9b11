// Deciding what a value's stored bytes are, and writing its files.
#pragma once

#include "failure.hpp"
#include "pglz/toast_reader.hpp"
#include "export/joined_value.hpp"
#include "export/value_file.hpp"

namespace pglz::cli {

Outcome recover(JoinedValue& value, Export& shared);

/// Writes what is left of the open value, and the ranges that are in doubt. With `all_suspect`, no
/// byte counts as known. `reading` is that of the reader's own callbacks.
void salvage(toast::Reader& reader, const Callbacks& reading, bool all_suspect,
             const Export& shared, Outcome& outcome);

}  // namespace pglz::cli
