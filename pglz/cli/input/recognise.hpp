// Judging from the start of an input how it is spelt, and which way round its header is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "commands.hpp"
#include "io/reader.hpp"
#include "pglz/toast.hpp"

namespace pglz::cli {

/// How far recognition looks ahead.
inline constexpr std::size_t sample_size = std::size_t{64} * 1024;

/// The start of an input, and the size of all of it if that is known.
struct Sample {
  std::string_view start;
  std::optional<std::uint64_t> size;
};

/// Looks at one page of an input whose size is known, and at sample_size bytes of any other.
Sample take_sample(Reader& reader, std::optional<std::uint64_t> size);

/// Hex or binary. Throws BadValue if it is a good value either way.
InputFormat recognise_format(Reader& reader, std::optional<std::uint64_t> size,
                             const Options& options);

/// A header as it reads in one byte order. Only a datum's header tells its stored and whole sizes:
/// those of the other framings are unknown_size.
struct Reading {
  toast::ByteOrder byte_order = toast::ByteOrder::little;
  Status status = Status::ok;
  toast::Header header;
  /// Grows with the evidence for this reading; 0 if there is none, or the size speaks against it.
  int support = 0;
};

struct Readings {
  Reading best;
  /// In the other byte order, unless the options fix it.
  std::optional<Reading> other;
};

Readings read_header(const Sample& sample, const Options& options);

/// For an input that is no datum: what it seems to be instead, and the flag for that. May be empty.
std::string framing_advice(std::string_view start);

}  // namespace pglz::cli
