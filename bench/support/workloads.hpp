// The work that is timed, each piece with the check of its output.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "support/codecs.hpp"
#include "support/values.hpp"

namespace pglz::bench {

/// Workloads share one output buffer, so nothing may come between the three steps of one.
struct Workload {
  std::function<void()> prepare;  ///< Maps and poisons the output.
  std::function<void()> run;      ///< The timed part. May be repeated.
  std::function<void()> verify;   ///< Throws a Mismatch.
};

void run_checked(const Workload& workload);

/// The shared output buffer. Its contents are lost when it has to grow.
MutableBytes shared_output(std::size_t size);

using Decoder = std::function<bool(ConstBytes stream, MutableBytes raw)>;

/// Decodes every value. `name` describes the decoder and the streams, for a Mismatch.
Workload decoding(const std::string& name, const Decoder& decoder,
                  const std::shared_ptr<const Packed>& packed);

/// Validates every stream.
Workload validating(const std::shared_ptr<const Packed>& packed);

/// Compresses every value. Verifying sets `*stored_size`, for which a value that doesn't shrink
/// counts at its raw size, as a database would store it.
Workload compressing(const Codec& codec, const Values& values, std::size_t* stored_size = nullptr);

/// The same work on another kernel than the selected one.
Workload on_kernel(const std::string& kernel, Workload workload);

/// A StreamDecoder that is fed the chunks of a TOAST table.
Decoder chunked_decoder();

}  // namespace pglz::bench
