// What Reader::salvage() does.
#pragma once

#include "pglz/toast_salvage.hpp"
#include "toast/growing_buffer.hpp"
#include "toast/stored_data.hpp"

namespace pglz::toast {

struct SalvageSubject {
  const Header& header;
  StoredData& data;
  /// Whether the data is known to end where the value does.
  bool has_true_end;
  const Allocator& allocator;
  Cancel cancel;
};

/// `report` is empty to begin with.
Result salvage(const SalvageSubject& subject, const SalvageSink& value, SalvageReport& report,
               const SalvageSink& unplaced);

}  // namespace pglz::toast
