// Parsing these would be half of the library's build, so CMake does it only once.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
