// The C interface to salvage.
#include "capi/toast_types.hpp"

namespace {

namespace toast = pglz::toast;
using pglz::capi::to_c;

bool write_through_c(void* context, pglz::ConstBytes bytes) {
  const auto* sink = static_cast<const libpglz_toast_salvage_sink*>(context);
  return sink->write(sink->context, bytes.data(), bytes.size());
}

bool doubt_through_c(void* context, size_t offset, size_t size, toast::Doubt doubt) {
  const auto* sink = static_cast<const libpglz_toast_salvage_sink*>(context);
  return sink->doubt(sink->context, offset, size, static_cast<libpglz_toast_doubt>(doubt));
}

/// The result points to `sink`.
toast::SalvageSink from_c(const libpglz_toast_salvage_sink* sink) {
  if (sink == nullptr) return {};
  return {sink->write != nullptr ? write_through_c : nullptr,
          sink->doubt != nullptr ? doubt_through_c : nullptr,
          const_cast<libpglz_toast_salvage_sink*>(sink)};
}

}  // namespace

libpglz_result libpglz_toast_reader_salvage(libpglz_toast_reader* reader,
                                            const libpglz_toast_salvage_sink* value,
                                            const libpglz_toast_salvage_sink* unplaced,
                                            libpglz_toast_salvage_report* report) {
  toast::SalvageReport found;
  const pglz::Result result = reader->reader.salvage(from_c(value), found, from_c(unplaced));
  *report = {found.known_size,    found.suspect_size, found.unknown_size, found.unplaced_count,
             found.unplaced_size, found.lost_chunks,  to_c(found.damage)};
  return to_c(result);
}
