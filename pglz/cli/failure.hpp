// Why a command stops. main() turns each of these into a message and an exit status.
#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

namespace pglz::cli {

/// The work could not be done.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The input was read, and is not a good value. The message doesn't name the input.
struct BadValue : Failure {
  explicit BadValue(const std::string& message, std::optional<std::uint64_t> at = {})
      : Failure(message), position(at) {}

  /// Counts the input's bytes, after any hex is decoded.
  std::optional<std::uint64_t> position;
};

/// Nobody reads the output any more.
struct ClosedPipe : Failure {
  using Failure::Failure;
};

/// The command line is at fault.
struct UsageError : Failure {
  using Failure::Failure;
};

inline std::string with_reason(const std::string& subject, int error = errno) {
  return subject + ": " + std::generic_category().message(error);
}

/// "1 byte", "2 bytes".
inline std::string count_of(std::uint64_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace pglz::cli
