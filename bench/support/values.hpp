// Files cut into values, and the error for a value that doesn't come back right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pglz/bytes.hpp"

namespace pglz::bench {

using Buffer = std::vector<std::uint8_t>;

inline constexpr std::size_t kilobyte = 1024;
inline constexpr std::size_t megabyte = 1024 * kilobyte;

/// Enough distinct data that no branch predictor learns it.
inline constexpr std::size_t sample_size = 2 * megabyte;

struct Value {
  std::size_t file_offset = 0;
  ConstBytes raw;
};
using Values = std::vector<Value>;

/// A way to cut a file: into values whose sizes are spread evenly over a range.
struct Cut {
  const char* id;
  const char* title;
  std::size_t min_size;
  std::size_t max_size;
  std::size_t count = 0;  ///< If set, a sample has this many values, which may overlap.
};

inline constexpr Cut whole_file{"whole", "whole values", SIZE_MAX, SIZE_MAX};
inline constexpr Cut values_8k{"8k", "8 KB values", 8 * kilobyte, 8 * kilobyte};
inline constexpr Cut values_2k{"2k", "2 KB values", 2 * kilobyte, 2 * kilobyte};
inline constexpr Cut tiny_values{"tiny", "values of 32 to 256 bytes", 32, 256};
/// For reads of a value's first bytes. Those are so short that a branch predictor learns hundreds
/// of them: on 200 values LZ4 seems three times as fast as it is.
inline constexpr Cut starts{"starts", "starts of values", 2 * kilobyte, 2 * kilobyte, 3000};

/// All of the file. The last value may be short.
Values cut_file(ConstBytes file, const Cut& cut);

/// The cut's count of values, or else about sample_size bytes, from all over the file; at least
/// one.
Values sample_file(ConstBytes file, const Cut& cut);

std::size_t total_size(const Values& values);

/// The `n`th of a fixed sequence of numbers that look random.
std::uint64_t scramble(std::uint64_t n);

/// Thrown when any codec gives a wrong answer.
struct Mismatch {
  std::size_t file_offset = 0;
  std::string culprit;
};

/// Makes every byte of `output` differ from the expected one, so that none is right by accident.
void poison(const Value& expected, MutableBytes output);

/// Throws a Mismatch at the first wrong byte, or at the value's start if `succeeded` is false
/// although the bytes are right.
void expect(const Value& expected, ConstBytes actual, const std::string& culprit,
            bool succeeded = true);

}  // namespace pglz::bench
