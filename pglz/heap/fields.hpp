// Cuts a tuple into its fields, one at a time.
#pragma once

#include <cstddef>

#include "pglz/heap.hpp"

namespace pglz::heap {

class FieldCutter {
 public:
  FieldCutter(const Tuple& tuple, const Format& format);

  /// After a failure every field is missing.
  Field next(const Type& type);
  /// That of read_fields(), for the types given so far.
  [[nodiscard]] Result verdict() const;

 private:
  ConstBytes bytes_;
  std::size_t column_count_;
  Format format_;
  bool has_nulls_ = false;
  std::size_t column_ = 0;
  /// Where the last field ended.
  std::size_t at_ = 0;
  Result outcome_;
};

}  // namespace pglz::heap
