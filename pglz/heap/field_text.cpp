// Prints the types that keys are usually made of.
#include <algorithm>
#include <chrono>

#include "format/text_writer.hpp"
#include "heap/page_layout.hpp"
#include "toast/numeric.hpp"

namespace pglz::heap {
namespace {

using format::TextWriter;

/// Takes at most 8 bytes.
std::uint64_t unsigned_value(ConstBytes bytes, toast::ByteOrder order) {
  std::uint64_t value = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    value = value << 8U | bytes[order == toast::ByteOrder::big ? at : bytes.size() - 1 - at];
  }
  return value;
}

std::int64_t signed_value(ConstBytes bytes, toast::ByteOrder order) {
  const std::size_t spare_bits = 8 * (sizeof(std::uint64_t) - bytes.size());
  return static_cast<std::int64_t>(unsigned_value(bytes, order) << spare_bits) >> spare_bits;
}

void print_integer(std::int64_t value, TextWriter& text) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (value < 0) text.put('-');
  text.put_number(value < 0 ? -bits : bits);
}

void print_uuid(ConstBytes bytes, TextWriter& text) {
  for (const std::size_t size : {4, 2, 2, 2}) {
    text.put_hex(bytes.first(size));
    text.put('-');
    bytes = bytes.subspan(size);
  }
  text.put_hex(bytes);
}

/// Takes days since 2000-01-01, and returns whether they are before the year 1.
bool print_day(std::int64_t days, TextWriter& text) {
  // The calendar repeats every 400 years, and <chrono> ends with the year 32767.
  constexpr std::int64_t years_per_cycle = 400;
  constexpr std::int64_t days_per_cycle = 146097;
  constexpr std::chrono::sys_days epoch = std::chrono::year(2000) / 1 / 1;
  const std::chrono::year_month_day date = epoch + std::chrono::days(days % days_per_cycle);
  const std::int64_t year = static_cast<int>(date.year()) + days / days_per_cycle * years_per_cycle;
  text.put_number(static_cast<std::uint64_t>(year > 0 ? year : 1 - year), 4);
  text.put('-');
  text.put_number(static_cast<unsigned>(date.month()), 2);
  text.put('-');
  text.put_number(static_cast<unsigned>(date.day()), 2);
  return year <= 0;
}

void print_time(std::chrono::microseconds since_midnight, TextWriter& text) {
  const std::chrono::hh_mm_ss time(since_midnight);
  text.put(' ');
  text.put_number(time.hours().count(), 2);
  text.put(':');
  text.put_number(time.minutes().count(), 2);
  text.put(':');
  text.put_number(time.seconds().count(), 2);
  auto fraction = time.subseconds().count();
  if (fraction == 0) return;
  std::size_t places = time.fractional_width;
  for (; fraction % 10 == 0; fraction /= 10) --places;
  text.put('.');
  text.put_number(fraction, places);
}

/// A date counts days, and a timestamp microseconds. Their extremes are the infinities.
void print_moment(std::int64_t value, Kind kind, TextWriter& text) {
  constexpr std::int64_t per_day = std::chrono::microseconds(std::chrono::days(1)).count();
  const std::int64_t largest = kind == Kind::date ? INT32_MAX : INT64_MAX;
  if (value == largest) return text.put("infinity");
  if (value == -largest - 1) return text.put("-infinity");
  const std::int64_t rest = value % per_day;
  const std::int64_t days = kind == Kind::date ? value : value / per_day - (rest < 0 ? 1 : 0);
  const bool before_year_one = print_day(days, text);
  if (kind != Kind::date) print_time(std::chrono::microseconds((rest + per_day) % per_day), text);
  if (kind == Kind::timestamptz) text.put("+00");
  if (before_year_one) text.put(" BC");
}

/// Returns false if no value of this kind has such bytes.
bool print_value(ConstBytes bytes, Kind kind, toast::ByteOrder order, TextWriter& text) {
  constexpr std::size_t uuid_size = 16;
  const bool is_number = !bytes.empty() && bytes.size() <= sizeof(std::uint64_t);
  switch (kind) {
    case Kind::boolean:
      if (is_number) text.put(unsigned_value(bytes, order) != 0 ? 't' : 'f');
      return is_number;
    case Kind::integer:
      if (is_number) print_integer(signed_value(bytes, order), text);
      return is_number;
    case Kind::object_id:
      if (is_number) text.put_number(unsigned_value(bytes, order));
      return is_number;
    case Kind::date:
    case Kind::timestamp:
    case Kind::timestamptz:
      if (is_number) print_moment(signed_value(bytes, order), kind, text);
      return is_number;
    case Kind::numeric: {
      const auto put = [&](toast::Numeric::Characters characters, unsigned count) {
        for (; count != 0; --count, characters >>= 8U) text.put(static_cast<char>(characters));
        return true;
      };
      toast::Numeric number;
      return number.read(bytes, order) && number.print(put);
    }
    case Kind::uuid:
      if (bytes.size() == uuid_size) print_uuid(bytes, text);
      return bytes.size() == uuid_size;
    case Kind::name:
      text.put_bytes(bytes.first(std::find(bytes.begin(), bytes.end(), 0) - bytes.begin()));
      return true;
    case Kind::text:
      text.put_bytes(bytes);
      return true;
    default:
      text.put("\\x");
      text.put_hex(bytes);
      return true;
  }
}

}  // namespace

Result print_field(const Field& field, const Type& type, const Format& format,
                   MutableBytes output) noexcept {
  if (field.presence != Presence::present) return {Status::invalid_argument};
  ConstBytes bytes = field.bytes;
  if (type.size == 0) {
    toast::Header header;
    if (const Result read = toast::inspect(bytes, header, {format.byte_order}); !read) return read;
    if (header.datum_size > bytes.size()) return {Status::truncated_value, 0, bytes.size()};
    if (header.form == toast::Form::compressed || header.form == toast::Form::external) {
      return {Status::unsupported};
    }
    bytes = bytes.subspan(header.header_size, header.raw_size);
  }
  TextWriter text(output);
  if (!print_value(bytes, type.kind, format.byte_order, text)) return {Status::column_mismatch};
  const auto size = static_cast<std::size_t>(text.size());
  return {size <= output.size() ? Status::ok : Status::output_too_small, size};
}

}  // namespace pglz::heap
