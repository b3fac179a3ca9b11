#include "recover/segments.hpp"

#include <algorithm>
#include <charconv>
#include <new>

namespace pglz::recover {
namespace {

/// Cuts ".N" from the end of `name`, and returns N. 0 if there is none.
std::uint32_t take_segment_number(std::string_view& name) {
  const std::size_t dot = name.rfind('.');
  if (dot == name.npos || dot + 1 == name.size() || name[dot + 1] == '0') return 0;
  std::uint32_t number = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(&name[dot + 1], end, number).ptr != end) return 0;
  name.remove_suffix(name.size() - dot);
  return number;
}

}  // namespace

bool Segments::add(std::uint32_t number) {
  const std::size_t used = count_ * sizeof(Segment);
  if (!buffer_.reserve(used + sizeof(Segment), {buffer_.data(), used})) return false;
  new (buffer_.data() + used) Segment{number};
  ++count_;
  return true;
}

Result Segments::find(const char* path, Path& subject) {
  if (!print_path(subject, "%s", path)) return {Status::source_failed};
  first_path_ = subject;
  std::string_view own_name = path;
  const std::size_t folder_size = own_name.rfind('/') + 1;
  own_name.remove_prefix(folder_size);
  // Only a server's own names, which are numbers, are known to end in that of a segment.
  if (own_name.find_first_not_of("0123456789.") == own_name.npos) {
    std::string_view stem = own_name;
    first_number_ = take_segment_number(stem);
  }

  bool has_memory = add(first_number_);
  const auto note = [&](std::string_view name) {
    const std::uint32_t number = take_segment_number(name);
    if (number != 0 && name == own_name) has_memory = has_memory && add(number);
  };
  if (first_number_ == 0 && !(print_path(subject, "%.*s.", static_cast<int>(folder_size), path) &&
                              list_folder(subject.data(), note))) {
    count_ = 0;
    return {Status::source_failed};
  }
  const std::span<Segment> listed = all();
  count_ = 0;
  if (!has_memory) return {Status::out_of_memory};

  std::ranges::sort(listed, {}, &Segment::number);
  for (Segment& segment : listed) {
    if (!name(segment, subject) || ::stat(subject.data(), &segment.status) != 0) {
      return {Status::source_failed};
    }
    if (!S_ISREG(segment.status.st_mode)) {
      errno = S_ISDIR(segment.status.st_mode) ? EISDIR : ESPIPE;
      return {Status::source_failed};
    }
    // A truncation leaves empty segments behind.
    if (segment.size() != 0) listed[count_++] = segment;
  }
  return {};
}

const Segment* Segments::at(std::uint64_t location) const {
  const auto after = std::ranges::upper_bound(all(), location, {}, &Segment::location);
  return after == all().begin() ? nullptr : &after[-1];
}

bool Segments::name(const Segment& segment, Path& path) const {
  if (segment.number == first_number_) return print_path(path, "%s", first_path_.data());
  return print_path(path, "%s.%u", first_path_.data(), unsigned{segment.number});
}

Result Segments::read(const Segment& segment, std::uint64_t offset, MutableBytes output,
                      Path& path) const {
  const ssize_t count = name(segment, path) ? read_file(path.data(), offset, output) : -1;
  if (count == static_cast<ssize_t>(output.size())) return {Status::ok, output.size()};
  if (count >= 0) errno = ENODATA;  // The file has shrunk.
  return {Status::source_failed};
}

}  // namespace pglz::recover
