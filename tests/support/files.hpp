// Test data from disk.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/buffers.hpp"

namespace pglz::test {

/// Throws if the file can't be read.
Buffer read_file(const std::string& path);

/// The path of a file under corpus/.
std::string corpus_path(std::string_view name);

/// Text, source code, machine code and stored values that every checkout has; each is at most 1 MB.
const std::vector<Buffer>& real_data();

/// "-" stands for no bytes.
Buffer from_hex(std::string_view hex);

}  // namespace pglz::test
