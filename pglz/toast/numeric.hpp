// The stored form of the type numeric, which is also that of jsonb's numbers.
#pragma once

#include <cstddef>
#include <optional>

#include "format/text_writer.hpp"
#include "pglz/toast.hpp"

namespace pglz::toast {

class Numeric {
 public:
  /// Takes the value of a datum, without its header. Nothing if its size or a digit is impossible.
  static std::optional<Numeric> read(ConstBytes value, ByteOrder order);

  /// Whether it prints as JSON allows: it is finite, and has no leading zeros.
  [[nodiscard]] bool is_json_number() const {
    return special_ == nullptr && (digits_.empty() ? weight_ == 0 : digit_at(weight_) != 0);
  }

  /// As the server prints it, in at most 147,457 characters.
  void print(format::TextWriter& text) const;

 private:
  [[nodiscard]] unsigned digit_at(int power) const;

  ConstBytes digits_;
  ByteOrder order_ = ByteOrder::little;
  /// The name of a value that is no number, such as "NaN".
  const char* special_ = nullptr;
  bool negative_ = false;
  int weight_ = 0;
  unsigned scale_ = 0;
};

}  // namespace pglz::toast
