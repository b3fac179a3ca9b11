// Turns the names of types into their sizes and alignments.
#include "heap/type_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "heap/page_layout.hpp"

namespace pglz::heap {
namespace {

struct NamedTypes {
  /// Each stands between spaces, in the form that BareName gives.
  std::string_view names;
  Type type;
};

constexpr std::size_t datum = 0;

/// A lone "aclitem" is left out, because its size changed in PostgreSQL 16.
constexpr NamedTypes built_in[] = {
    {" bool boolean ", {1, 1, Kind::boolean}},
    {" \"char\" ", {1, 1}},
    {" int2 smallint smallserial serial2 ", {2, 2, Kind::integer}},
    {" int4 int integer serial serial4 ", {4, 4, Kind::integer}},
    {" int8 bigint bigserial serial8 ", {8, 8, Kind::integer}},
    {" oid xid cid ", {4, 4, Kind::object_id}},
    {" xid8 oid8 ", {8, 8, Kind::object_id}},
    {" float4 real regclass regcollation regconfig regdatabase regdictionary regnamespace regoper"
     " regoperator regproc regprocedure regrole regtype ",
     {4, 4}},
    {" float8 float doubleprecision money pg_lsn time timewithouttimezone ", {8, 8}},
    {" date ", {4, 4, Kind::date}},
    {" timestamp timestampwithouttimezone ", {8, 8, Kind::timestamp}},
    {" timestamptz timestampwithtimezone ", {8, 8, Kind::timestamptz}},
    {" timetz timewithtimezone ", {12, 8}},
    {" interval point ", {16, 8}},
    {" line circle ", {24, 8}},
    {" lseg box ", {32, 8}},
    {" tid ", {6, 2}},
    {" macaddr ", {6, 4}},
    {" macaddr8 ", {8, 4}},
    {" uuid ", {16, 1, Kind::uuid}},
    {" name ", {64, 1, Kind::name}},
    {" text varchar charactervarying charvarying bpchar char character json xml refcursor"
     " pg_node_tree ",
     {datum, 4, Kind::text}},
    {" numeric decimal dec ", {datum, 4, Kind::numeric}},
    {" jsonb ", {datum, 4, Kind::jsonb}},
    {" bytea bit varbit bitvarying inet cidr jsonpath tsquery tsvector int2vector oidvector"
     " daterange datemultirange int4range int4multirange numrange nummultirange \"bit\""
     " gtsvector pg_ndistinct pg_dependencies pg_mcv_list pg_brin_bloom_summary"
     " pg_brin_minmax_multi_summary ",
     {datum, 4}},
    {" path polygon pg_snapshot txid_snapshot int8range int8multirange tsrange tsmultirange"
     " tstzrange tstzmultirange anyarray pg_attribute pg_auth_members pg_authid pg_class"
     " pg_database pg_proc pg_shseclabel pg_subscription pg_type ",
     {datum, 8}},
};

/// One entry of a list: in lower case, and without its blanks or what it has in brackets.
class BareName {
 public:
  /// Reads up to the next comma that is outside brackets, and returns its place or the list's end.
  std::size_t read(std::string_view list, std::size_t at) {
    char closing = 0;
    for (; at < list.size() && (closing != 0 || list[at] != ','); ++at) {
      const char character = list[at];
      if (closing != 0) {
        if (character == closing) closing = 0;
        if (closing == ')' && character >= '0' && character <= '9') {
          precision_ = std::min(precision_ * 10 + (character - '0'), INT16_MAX);
        }
      } else if (character == '(' || character == '[') {
        closing = character == '(' ? ')' : ']';
        is_array_ |= character == '[';
      } else if (static_cast<unsigned char>(character) > ' ') {
        add(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
      }
    }
    well_formed_ &= closing == 0;
    return at;
  }

  [[nodiscard]] std::optional<Type> type() const {
    std::string_view name(letters_.data(), size_);
    if (!well_formed_ || name.empty()) return {};
    // The catalog names an array after its element, with an underscore before it.
    const bool is_array = is_array_ || name[0] == '_';
    if (name[0] == '_') name.remove_prefix(1);
    if (is_array && name == "aclitem") return Type{datum, narrow_alignment, Kind::access_list};
    if (is_array && name == "cstring") return Type{datum, narrow_alignment};
    constexpr int float4_digits = 24;
    if (name == "float" && precision_ != 0 && precision_ <= float4_digits) name = "float4";
    // Its fields, as in "interval day to second", don't change how it is stored.
    for (const std::string_view field : {"year", "month", "day", "hour", "minute", "second"}) {
      constexpr std::string_view interval = "interval";
      if (name.starts_with(interval) && name.ends_with(field)) name = interval;
    }
    const std::optional<Type> element =
        name.find(':') != name.npos ? spelt_out(name) : look_up(name);
    if (!element || !is_array) return element;
    return Type{datum, std::max(element->alignment, narrow_alignment)};
  }

 private:
  void add(int letter) {
    well_formed_ &= size_ < letters_.size();
    if (well_formed_) letters_[size_++] = static_cast<char>(letter);
  }

  static std::optional<Type> look_up(std::string_view name) {
    if (name.empty()) return {};
    for (const auto& [names, type] : built_in) {
      for (std::size_t at = 0; (at = names.find(name, at + 1)) != names.npos;) {
        if (names[at - 1] == ' ' && names[at + name.size()] == ' ') return type;
      }
    }
    return {};
  }

  /// Takes attlen:attalign. The four letters stand for char, short, int and double.
  static std::optional<Type> spelt_out(std::string_view name) {
    constexpr std::string_view alignment_letters = "csid";
    std::int16_t size = 0;
    const char* end = name.data() + name.size();
    const char* colon = std::from_chars(name.data(), name.data() + name.size(), size).ptr;
    const std::size_t power = alignment_letters.find(name.back());
    if (end - colon != 2 || *colon != ':' || power == name.npos || size == 0 || size < -1)
      return {};
    return Type{size < 0 ? datum : static_cast<std::size_t>(size), std::size_t{1} << power};
  }

  std::array<char, 32> letters_{};
  std::size_t size_ = 0;
  /// The number in round brackets, or 0.
  int precision_ = 0;
  bool is_array_ = false;
  bool well_formed_ = true;
};

}  // namespace

std::optional<Type> read_type(std::string_view list, std::size_t& at) {
  BareName name;
  at = name.read(list, at);
  return name.type();
}

Result parse_types(std::string_view list, std::span<Type> types) noexcept {
  return for_each_type(list, types.size(),
                       [&](std::size_t column, const Type& type) { types[column] = type; });
}

}  // namespace pglz::heap
