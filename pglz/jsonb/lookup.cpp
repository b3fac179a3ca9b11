// A look-up reads one container's header, some of its entries and some of its keys. All of those
// come before its values, so a prefix of a compressed value is enough, and it grows only when a
// look-up goes into a container further on. An uncompressed value is read just where it is needed.
#include <algorithm>
#include <array>
#include <cstring>

#include "jsonb/layout.hpp"

namespace pglz::jsonb {
namespace {

/// Short reads of an open value. After the first failure they give zeros.
class Probe {
 public:
  static constexpr std::size_t max_read = 256;

  explicit Probe(toast::Reader& reader)
      : reader_(reader), order_(reader.byte_order()), raw_size_(reader.header().raw_size) {
    failure_.status = reader.prefix(0, view_).status;
  }

  [[nodiscard]] bool failed() const { return !failure_; }

  /// Returns an absent node, for the caller to pass on.
  Node fail(const Result& result) {
    if (failure_) failure_ = {result.status, 0, result.position};
    return {};
  }

  std::uint32_t word(std::size_t offset) { return toast::load_word(at(offset, word_size), order_); }

  /// As memcmp() of the value from `offset` on, and `bytes`.
  int compare(std::size_t offset, ConstBytes bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += max_read) {
      const std::size_t size = std::min(bytes.size() - done, max_read);
      if (const int order = std::memcmp(at(offset + done, size), &bytes[done], size)) return order;
    }
    return 0;
  }

  /// Absent after a failure.
  Container container(const Node& node) {
    if (node.size < word_size || node.offset > raw_size_ || node.size > raw_size_ - node.offset) {
      fail(damage_at(node.offset));
      return {};
    }
    const Container found(word(node.offset), node.offset, node.size);
    if (found.type == Type::absent) fail(damage_at(node.offset));
    return found;
  }

  Node child(const Container& parent, std::size_t index) {
    const Node found = parent.child({word(parent.entry_at(index))}, start_of(parent, index));
    return found.type != Type::absent ? found : fail(damage_at(parent.entry_at(index)));
  }

  Result finish(const Node& node, Node& found) const {
    found = failure_ ? node : Node{};
    return failure_ ? Result{} : failure_;
  }

 private:
  /// Adds up entries backwards, to the nearest that gives an end. A server writes one every 32.
  std::uint64_t start_of(const Container& parent, std::size_t index) {
    std::uint64_t start = 0;
    while (index > 0 && failure_) {
      const std::size_t count = std::min(index, max_read / word_size);
      index -= count;
      const std::uint8_t* entries = at(parent.entry_at(index), count * word_size);
      for (std::size_t left = count; left > 0; --left) {
        const Entry entry{toast::load_word(entries + (left - 1) * word_size, order_)};
        start += entry.field();
        if (entry.gives_end()) return start;
      }
    }
    return start;
  }

  /// The bytes must lie within the value.
  const std::uint8_t* at(std::size_t offset, std::size_t size) {
    if (offset < view_start_ || offset + size > view_start_ + view_.size()) move_view(offset, size);
    return view_.data() + (offset - view_start_);
  }

  [[gnu::noinline]] void move_view(std::size_t offset, std::size_t size) {
    if (failure_) {
      const Result read = reader_.header().method == toast::Method::none
                              ? read_around(offset)
                              : reader_.prefix(offset + size + look_ahead, view_);
      if (offset + size <= view_start_ + view_.size()) return;
      fail(read);
    }
    window_.fill(0);
    view_ = window_;
    view_start_ = offset;
  }

  Result read_around(std::size_t offset) {
    view_start_ = offset - offset % max_read;
    const Result read = reader_.read(view_start_, window_);
    view_ = {window_.data(), read.size};
    return read;
  }

  /// Decoding a few bytes at a time is slow, and this covers most containers' entries and keys.
  static constexpr std::size_t look_ahead = 512;

  toast::Reader& reader_;
  toast::ByteOrder order_;
  std::size_t raw_size_;
  Result failure_;
  ConstBytes view_;
  std::size_t view_start_ = 0;
  std::array<std::uint8_t, 2 * max_read> window_;
};

/// Most keys differ from `key` in length, which their entry gives without a search for their place.
int compare_key(Probe& probe, const Container& object, std::size_t index, ConstBytes key) {
  const Entry entry{probe.word(object.entry_at(index))};
  if (!entry.gives_end() && entry.field() != key.size()) return entry.field() < key.size() ? -1 : 1;
  const Node stored = probe.child(object, index);
  if (stored.type != Type::string) probe.fail(damage_at(object.entry_at(index)));
  if (stored.size != key.size()) return stored.size < key.size() ? -1 : 1;
  return probe.compare(stored.offset, key);
}

Node search(Probe& probe, const Container& object, ConstBytes key) {
  for (std::size_t low = 0, high = object.count; low < high && !probe.failed();) {
    const std::size_t middle = low + (high - low) / 2;
    const int order = compare_key(probe, object, middle, key);
    if (order == 0) return probe.child(object, object.count + middle);
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {};
}

bool is_container(Type type) {
  return type == Type::array || type == Type::object || type == Type::container;
}

Kind kind_of(Type scalar) {
  if (scalar == Type::null) return Kind::null;
  if (scalar == Type::false_value) return Kind::false_value;
  if (scalar == Type::true_value) return Kind::true_value;
  return scalar == Type::number ? Kind::number : Kind::string;
}

}  // namespace

Result root(toast::Reader& reader, Node& found) noexcept {
  Probe probe(reader);
  Node whole{Type::container, 0, reader.header().raw_size};
  const Container container = probe.container(whole);
  whole.type = container.type;
  return probe.finish(container.holds_scalar ? probe.child(container, 0) : whole, found);
}

Result find_key(toast::Reader& reader, Node parent, ConstBytes key, Node& found) noexcept {
  Probe probe(reader);
  const Container object = is_container(parent.type) ? probe.container(parent) : Container();
  return probe.finish(object.type == Type::object ? search(probe, object, key) : Node{}, found);
}

Result find_element(toast::Reader& reader, Node parent, std::int64_t index, Node& found) noexcept {
  Probe probe(reader);
  const Container array = is_container(parent.type) ? probe.container(parent) : Container();
  const auto count = static_cast<std::int64_t>(array.type == Type::array ? array.count : 0);
  if (index < 0) index += count;
  const bool exists = index >= 0 && index < count;
  return probe.finish(exists ? probe.child(array, static_cast<std::size_t>(index)) : Node{}, found);
}

Result identify(toast::Reader& reader, Node& node) noexcept {
  Probe probe(reader);
  if (node.type == Type::container) node.type = probe.container(node).type;
  return probe.finish(node, node);
}

Result extract(toast::Reader& reader, Node node, MutableBytes output,
               const ReadOptions& options) noexcept {
  if (node.type <= Type::absent || node.type > Type::container) return {Status::invalid_argument};
  const bool is_scalar = !is_container(node.type);
  const std::size_t wrapping = is_scalar ? extract_overhead : 0;
  if (output.size() < wrapping || output.size() - wrapping < node.size) {
    return {Status::output_too_small};
  }
  const Result read = reader.read(node.offset, output.subspan(wrapping, node.size), options);
  if (!read) return read;
  if (read.size != node.size) return {Status::invalid_argument};
  if (is_scalar) {
    // A server gives the end, and not the length, in a container's first entry.
    const auto kind = static_cast<std::uint32_t>(kind_of(node.type));
    toast::store_word(output.data(), scalar_header, reader.byte_order());
    toast::store_word(&output[word_size], gives_end_flag | kind << field_bits | node.size,
                      reader.byte_order());
  }
  return {Status::ok, wrapping + node.size};
}

}  // namespace pglz::jsonb
