// Judging from the start of an input what it is, how it is spelt, and its byte order.
#pragma once

#include "commands.hpp"
#include "io/byte_stream.hpp"

namespace pglz::cli {

/// The start of an input, and the size of all of it if that is known.
struct Sample {
  std::string_view start;
  std::optional<std::uint64_t> size;
};

/// Looks at one page of an input whose size is known, and at 64 KB of any other.
Sample take_sample(ByteStream& input, std::optional<std::uint64_t> size);

/// Hex or binary. Throws BadValue if it is a good value either way.
InputFormat recognise_format(ByteStream& input, std::optional<std::uint64_t> size,
                             const Options& options);

/// A header as it reads in one byte order. Only a datum's header tells its stored and whole sizes.
struct Reading {
  toast::ByteOrder byte_order = toast::ByteOrder::little;
  Status status = Status::ok;
  toast::Header header;
  /// Grows with the evidence for this reading; 0 if there is none, or the size speaks against it.
  int support = 0;
  /// The other byte order has as much.
  bool is_tied = false;
};

/// In the byte order that the options give, or else in the one with more support.
Reading read_header(const Sample& sample, const Options& options);

/// If this is the start of a gzip file or the like, says so and how to unpack it. Otherwise empty.
std::string archive_advice(std::string_view start);

/// For an input that is no good datum: what it seems to be instead, and the flag for that.
std::string framing_advice(std::string_view start);

}  // namespace pglz::cli
