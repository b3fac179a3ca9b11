// Reads a stream item by item, without producing output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/control.hpp"
#include "format/format.hpp"
#include "pglz/bytes.hpp"

namespace pglz::format {

struct Item {
  const std::uint8_t* bytes = nullptr;  ///< Its place in the stream.
  bool is_match = false;
  std::size_t offset = 0;
  std::size_t length = 0;
};

class ItemReader {
 public:
  explicit ItemReader(ConstBytes input, ControlBits control = {})
      : in_(input.data()), end_(input.data() + input.size()), control_(control) {}

  /// Returns false once the input holds no more whole items.
  bool next(Item& item) {
    if (control_.at_group_start() && in_ != end_) control_.start_group(*in_++);
    if (in_ == end_) return false;
    if (control_.next_is_tag()) {
      if (static_cast<std::size_t>(end_ - in_) < tag_size(*in_)) return false;
      const Tag tag = read_tag(in_);
      item = {in_, true, tag.offset, tag.length};
      in_ += tag.size;
    } else {
      item = {in_++, false, 0, 1};
    }
    control_.drop_item();
    return true;
  }

  /// The first unread byte. If there is one after next() has returned false, it starts a cut tag.
  [[nodiscard]] const std::uint8_t* position() const { return in_; }
  [[nodiscard]] bool at_end() const { return in_ == end_; }
  [[nodiscard]] ControlBits control() const { return control_; }

 private:
  const std::uint8_t* in_;
  const std::uint8_t* end_;
  ControlBits control_;
};

}  // namespace pglz::format
