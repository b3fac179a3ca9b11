// Prints jsonb as a server does: pairs in their stored order, a space after each comma and colon,
// and no escape that JSON doesn't demand. An object stores all its keys before its values, so a
// visit to one follows both runs side by side.
//
// It takes one pass, with as few checks as are safe. Children lie back to back, so one offset,
// `at`, moves forward through the values of all containers. A child is checked only against the end
// of the whole value. That it lay within its parent shows when the parent closes, because `at` must
// then be just at the parent's end. Since `at` never goes back, no byte is visited twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "jsonb/layout.hpp"
#include "jsonb/number.hpp"
#include "jsonb/print.hpp"
#include "jsonb/stack.hpp"

namespace pglz::jsonb {

/// `Lanes` has a `width`, and the function copy_json() of text::Vectors.
template <class Lanes, toast::ByteOrder Order>
class Printer {
 public:
  /// `value` has at least a word, and at most toast::max_value_size bytes.
  [[gnu::always_inline]] static Result print(ConstBytes value, PrintOutput& output) {
    VisitStack<Visit> waiting;
    Printer printer(value, output);
    return printer.run(waiting) ? output.finish(printer.out_) : output.failure;
  }

 private:
  static constexpr std::size_t width = Lanes::width;
  // Between two looks at the limit come at most a key and a string of one vector each, and a few
  // marks around them.
  static_assert(2 * width + 16 <= PrintOutput::margin);

  /// How far the printing of a container has got. All are offsets in the value.
  struct Visit {
    /// Of the next element or value. The entries end where the data starts.
    std::uint32_t entry;
    std::uint32_t data;
    /// Of the next key, or 0 in an array.
    std::uint32_t key_entry;
    std::uint32_t key;
    std::uint32_t end;
  };

  [[gnu::always_inline]] Printer(ConstBytes value, PrintOutput& output)
      : value_(value.data()),
        size_(value.size()),
        loads_end_(size_ >= width ? size_ - width + 1 : 0),
        output_(output),
        out_(output.begin()) {}

  [[gnu::always_inline]] bool run(VisitStack<Visit>& waiting) {
    if (out_ == nullptr) return false;
    if (word_at(0) == scalar_header) return put_lone_scalar();
    if (!open(size_)) return false;
    for (bool has_more = entry_ != data_;;) {
      if (out_ > output_.limit) [[unlikely]] {
        if (!move_to(output_.make_room(out_))) return false;
      }
      if (has_more) {
        if (key_entry_ != 0 && !put_key()) return false;
        const Entry entry{word_at(entry_)};
        const std::size_t end = (entry.gives_end() ? data_ : at_) + entry.field();
        entry_ += word_size;
        if (entry.kind() == Kind::container) {
          if (!waiting.push(visit())) return fail({Status::out_of_memory});
          if (!open(end)) return false;
          has_more = entry_ != data_;
          continue;
        }
        if (!put_scalar(entry.kind(), end)) return false;
      } else {
        if (at_ != end_) return fail(damage_at(at_ < end_ ? at_ : end_));
        *out_++ = key_entry_ != 0 ? '}' : ']';
        if (waiting.empty()) return true;
        resume(waiting.pop());
      }
      has_more = entry_ != data_;
      if (has_more) put(", ");
    }
  }

  [[gnu::always_inline]] bool put_lone_scalar() {
    entry_ = data_ = at_ = 2 * word_size;
    if (size_ < data_) return fail(damage_at(0));
    const Entry entry{word_at(word_size)};
    return data_ + entry.field() == size_ ? put_scalar(entry.kind(), size_) : fail_at_entry();
  }

  /// Starts on the container that lies from `at_` to `end`, and moves `at_` to its first value.
  [[gnu::always_inline]] bool open(std::size_t end) {
    const std::size_t start = aligned(at_);
    const std::size_t entries = start + word_size;
    if (end > size_ || entries > end) return fail_at_entry();
    const std::uint32_t header = word_at(start);
    const std::size_t entries_size = (header & field_mask) * word_size;
    const bool is_object = (header & ~field_mask) == object_flag;
    if (!is_object && (header & ~field_mask) != array_flag) return fail(damage_at(start));
    end_ = end;
    entry_ = entries + (is_object ? entries_size : 0);
    at_ = key_ = data_ = entry_ + entries_size;
    if (data_ > end) return fail(damage_at(start));
    key_entry_ = is_object ? entries : 0;
    *out_++ = is_object ? '{' : '[';
    return !is_object || pass_keys() || fail(damage_at(start));
  }

  /// Adds up the keys' entries, backwards to the nearest that gives an end. A key's kind is 0, so
  /// any other counts as a length that is too great.
  [[gnu::always_inline]] bool pass_keys() {
    static_assert(static_cast<int>(Kind::string) == 0);
    std::uint64_t size = 0;
    for (std::size_t entry = entry_; entry != key_entry_;) {
      entry -= word_size;
      const std::uint32_t word = word_at(entry);
      size += word;
      if (Entry{word}.gives_end()) {
        size -= gives_end_flag;
        break;
      }
    }
    at_ += static_cast<std::size_t>(size);
    return size <= field_mask && at_ <= end_;
  }

  /// The last key ends where the values start, by pass_keys(). So if one runs beyond that, or has
  /// another kind, a later one ends before its start.
  [[gnu::always_inline]] bool put_key() {
    const Entry entry{word_at(key_entry_)};
    const std::size_t end = (entry.gives_end() ? data_ : key_) + (entry.word & ~gives_end_flag);
    if (!put_string(key_, end, at_)) return false;
    put("\": ");
    key_entry_ += word_size;
    key_ = end;
    return true;
  }

  [[gnu::always_inline]] bool put_scalar(Kind kind, std::size_t end) {
    if (kind == Kind::string) {
      if (!put_string(at_, end, size_)) return false;
      *out_++ = '"';
    } else if (kind == Kind::number) {
      const std::size_t start = aligned(at_);
      if (start > end || end > size_) return fail_at_entry();
      if (!move_to(put_number(value_, start, end, out_, output_))) return false;
    } else {
      static constexpr char names[][8] = {"", "", "false", "true", "null"};
      if (kind > Kind::null || end != at_) return fail_at_entry();
      std::memcpy(out_, names[static_cast<std::size_t>(kind)], sizeof *names);
      out_ += kind == Kind::false_value ? 5 : 4;
    }
    at_ = end;
    return true;
  }

  /// Writes all but the closing quote. It stores a vector first and then asks whether any of the
  /// string needed an escape, so most strings are one load and one store. A longer one must end by
  /// `bound`.
  [[gnu::always_inline]] bool put_string(std::size_t from, std::size_t end, std::size_t bound) {
    *out_++ = '"';
    const std::size_t size = end - from;
    std::size_t clean = from < loads_end_ ? Lanes::copy_json(value_ + from, out_) : 0;
    if (size > clean) {
      if (end < from || end > bound) return fail(damage_at(from));
      if (end < loads_end_ && output_.limit - out_ >= static_cast<std::ptrdiff_t>(size)) {
        for (std::size_t copied = width; clean == copied && clean < size; copied += width) {
          clean += Lanes::copy_json(value_ + from + copied, out_ + copied);
        }
      }
      if (size > clean) [[unlikely]] {
        return move_to(output_.put_escaped(out_ + clean, {value_, size_}, from + clean, end));
      }
    }
    out_ += size;
    return true;
  }

  /// Like the functions of PrintOutput, it returns null after a failure.
  [[gnu::noinline]] static std::uint8_t* put_number(const std::uint8_t* value, std::size_t start,
                                                    std::size_t end, std::uint8_t* out,
                                                    PrintOutput& output) {
    const auto number = read_number({value + start, end - start}, Order);
    if (!number) {
      output.failure = damage_at(start);
      return nullptr;
    }
    number->print([&](toast::Numeric::Characters characters, unsigned count) {
      format::store(out, characters);
      out += count;
      if (out <= output.limit) [[likely]]
        return true;
      out = output.make_room(out);
      return out != nullptr;
    });
    return out;
  }

  [[nodiscard, gnu::always_inline]] Visit visit() const {
    const auto narrow = [](std::size_t offset) { return static_cast<std::uint32_t>(offset); };
    return {narrow(entry_), narrow(data_), narrow(key_entry_), narrow(key_), narrow(end_)};
  }

  [[gnu::always_inline]] void resume(const Visit& parent) {
    entry_ = parent.entry;
    data_ = parent.data;
    key_entry_ = parent.key_entry;
    key_ = parent.key;
    end_ = parent.end;
  }

  /// Writes the final zero too, which makes it one store.
  template <std::size_t Size>
  [[gnu::always_inline]] void put(const char (&marks)[Size]) {
    std::memcpy(out_, marks, Size % 2 == 0 ? Size : Size - 1);
    out_ += Size - 1;
  }

  [[gnu::always_inline]] bool move_to(std::uint8_t* out) {
    out_ = out;
    return out != nullptr;
  }

  [[gnu::always_inline]] bool fail(const Result& failure) {
    output_.failure = failure;
    return false;
  }
  [[gnu::always_inline]] bool fail_at_entry() { return fail(damage_at(entry_ - word_size)); }

  [[gnu::always_inline]] static std::size_t aligned(std::size_t offset) {
    return (offset + word_size - 1) / word_size * word_size;
  }

  [[nodiscard, gnu::always_inline]] std::uint32_t word_at(std::size_t offset) const {
    return toast::load_word(value_ + offset, Order);
  }

  // Everything is inlined into print(), so that these live in registers.
  const std::uint8_t* const value_;
  const std::size_t size_;
  /// A vector can be loaded from any offset below this.
  const std::size_t loads_end_;
  PrintOutput& output_;
  std::uint8_t* out_;
  /// Where the next value starts, with its padding. Never beyond `size_`.
  std::size_t at_ = 0;
  // As in a Visit.
  std::size_t entry_ = 0;
  std::size_t data_ = 0;
  std::size_t key_entry_ = 0;
  std::size_t key_ = 0;
  std::size_t end_ = 0;
};

}  // namespace pglz::jsonb
