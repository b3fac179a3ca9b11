// Why a command stops. main() turns each of these into a message and an exit status.
#pragma once

#include <cerrno>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

#include "pglz/result.hpp"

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

/// Carries exceptions past the library, whose callbacks must not throw.
class Callbacks {
 public:
  /// Returns whether `action` came to its end.
  template <class Action>
  bool run(const Action& action) noexcept {
    try {
      action();
    } catch (...) {
      thrown_ = std::current_exception();
    }
    return !thrown_;
  }

  /// Throws what a callback threw, or std::bad_alloc if the library lacked memory.
  [[nodiscard]] Result check(const Result& result) const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (result.status == Status::out_of_memory) throw std::bad_alloc();
    return result;
  }

 private:
  std::exception_ptr thrown_;
};

inline std::string with_reason(const std::string& subject, int error = errno) {
  return subject + ": " + std::generic_category().message(error);
}

/// "1 byte", "2 bytes".
inline std::string count_of(std::uint64_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace pglz::cli
