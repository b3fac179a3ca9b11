// Reads a table's pages from its files, checks them, and gives each tuple its state.
#include <algorithm>
#include <new>

#include "heap/page_layout.hpp"
#include "pglz/recover.hpp"
#include "recover/commit_log.hpp"
#include "recover/segments.hpp"

namespace pglz::recover {
namespace {

/// Unless the server was built with another.
constexpr std::uint64_t usual_segment_size = std::uint64_t{1} << 30U;
/// Stays in the second-level cache, and is a whole number of pages of any size.
constexpr std::size_t window_size = 8 * heap::max_page_size;
/// A timeline's id grows by one with each failover. One checksum in 256 is as small.
constexpr unsigned max_timeline_id = 255;

/// Some pages of one segment, and the one of them that is in use.
struct Window {
  // Not defaulted, which would let `{}` zero the bytes.
  Window() {}  // NOLINT(modernize-use-equals-default)

  std::uint64_t location = 0;
  std::size_t size = 0;
  ConstBytes page;
  std::uint32_t block = 0;
  /// Of `page`. `size` is the number of its items.
  Result verdict;
  alignas(std::uint64_t) std::array<std::uint8_t, window_size> bytes;
};

}  // namespace

class OpenRelation {
 public:
  OpenRelation(const toast::Allocator& given, const RelationOptions& options)
      : allocator(given), ignores_checksums_(options.ignore_checksums), cancel_(options.cancel) {}

  Result open(const char* path, const char* xact_folder) {
    if (xact_folder != nullptr) {
      print_path(subject, "%s", xact_folder);
      if (const Result opened = log_.open(xact_folder); !opened) return opened;
    }
    Result result = segments.find(path, subject);
    if (result) result = detect_format();
    if (result.status == Status::source_failed || result.status == Status::cancelled) return result;
    const Segment* before = nullptr;
    for (Segment& segment : segments.all()) {
      if (const Result placed = place(segment, before); !placed) return placed;
      before = &segment;
    }
    scanned_.size = 0;
    return result;
  }

  Result next(Found& found) {
    for (;;) {
      while (scanned_.verdict && item_ < scanned_.verdict.size) {
        const Result result = take_tuple(scanned_, ++item_, found);
        if (!result || result.size != 0) return result;
        ++emptied_items;
      }
      found = {};
      if (segment_ == segments.all().size()) return {};
      const Segment& segment = segments.all()[segment_];
      found.block = block_at(segment.location + offset_);
      if (offset_ == 0 && segment.follows_gap && !gap_is_told_) {
        gap_is_told_ = true;
        segments.name(segment, subject);
        return {Status::missing_segment};
      }
      if (const Result turned = turn_to(scanned_, segment, offset_, window_size); !turned) {
        return turned;
      }
      item_ = 0;
      if ((offset_ += format.page_size) >= segment.size()) {
        ++segment_;
        offset_ = 0;
        gap_is_told_ = false;
      }
      if (!scanned_.verdict) return {scanned_.verdict.status, 0, scanned_.verdict.position};
    }
  }

  Result read(std::uint32_t block, std::size_t item, Found& found) {
    found = {block, item};
    if (sought_.page.empty() || sought_.block != block) {
      const std::uint64_t location = std::uint64_t{block} * format.page_size;
      const Segment* const segment = segments.at(location);
      if (segment == nullptr || location - segment->location >= segment->size()) {
        return {Status::invalid_argument};
      }
      // Reads double in size for as long as each follows the last.
      const bool goes_on = location == sought_.location + sought_.size;
      const std::size_t size =
          std::clamp(goes_on ? 2 * sought_.size : 0, format.page_size, window_size);
      const Result turned =
          turn_to(sought_, *segment, location - segment->location, size - size % format.page_size);
      if (!turned) return turned;
    }
    if (!sought_.verdict) return {sought_.verdict.status, 0, sought_.verdict.position};
    return take_tuple(sought_, item, found);
  }

  const toast::Allocator allocator;
  Segments segments{allocator};
  heap::Format format;
  Path subject{};
  bool met_timeline_ids = false;
  std::uint64_t emptied_items = 0;

 private:
  [[nodiscard]] std::uint32_t block_at(std::uint64_t location) const {
    return static_cast<std::uint32_t>(location / format.page_size);
  }

  Result fill(Window& window, const Segment& segment, std::uint64_t offset, std::size_t size) {
    window.size = 0;
    window.page = {};
    window.verdict = {};
    if (cancel_.requested != nullptr && cancel_.requested(cancel_.context)) {
      return {Status::cancelled};
    }
    size = std::min<std::uint64_t>(size, segment.size() - offset);
    const Result read = segments.read(segment, offset, {window.bytes.data(), size}, subject);
    window.location = segment.location + offset;
    window.size = read.size;
    return read;
  }

  /// Succeeds if the page could be read, whatever its verdict.
  Result turn_to(Window& window, const Segment& segment, std::uint64_t offset, std::size_t ahead) {
    const std::uint64_t location = segment.location + offset;
    if (location - window.location >= window.size) {
      if (const Result filled = fill(window, segment, offset, ahead); !filled) return filled;
    }
    const auto at = static_cast<std::size_t>(location - window.location);
    window.page = {&window.bytes[at], std::min(format.page_size, window.size - at)};
    window.block = block_at(location);
    window.verdict = heap::check_page(window.page, format);
    if (!window.verdict || ignores_checksums_) return {};

    const Result checked = heap::check_checksum(window.page, window.block, format);
    has_checksums_ |= checked && checked.size != 0;
    if (checked) return {};
    if (!has_checksums_ &&
        heap::half_word_at(window.page, heap::page_checksum_at, format) <= max_timeline_id) {
      met_timeline_ids = true;
    } else {
      window.verdict = checked;
    }
    return {};
  }

  Result take_tuple(const Window& window, std::size_t item, Found& found) {
    found.block = window.block;
    found.item = item;
    heap::Tuple& tuple = found.tuple;
    const Result result = heap::read_tuple(window.page, item, format, tuple);
    if (!result || result.size == 0) return result;
    found.location = window.location + (tuple.bytes.data() - window.bytes.data());
    if (tuple.state == heap::State::live) return result;

    heap::Fates fates = heap::noted_fates(window.page, tuple, format);
    if (fates.insertion == heap::Fate::unknown) {
      fates.insertion = log_.look_up(tuple.xmin, format.page_size);
    }
    if (fates.removal == heap::Fate::unknown && !fates.removed_by_group) {
      fates.removal = log_.look_up(tuple.xmax, format.page_size);
    }
    if (log_.error != 0) {
      subject = log_.file;
      errno = log_.error;
      return {Status::source_failed};
    }
    tuple.state = heap::state_of(tuple, fates, !heap::links_to(tuple, window.block, item, format));
    return result;
  }

  Result detect_format() {
    Result found{segments.all().empty() ? Status::ok : Status::zeroed_page};
    for (const Segment& segment : segments.all()) {
      for (std::uint64_t offset = 0; offset < segment.size(); offset += window_size) {
        if (const Result filled = fill(scanned_, segment, offset, window_size); !filled) {
          return filled;
        }
        const Result result = heap::detect_format({scanned_.bytes.data(), scanned_.size}, format);
        if (result) {
          const std::uint64_t location = segment.number * usual_segment_size + offset;
          has_checksums_ = fit_at(location).checksums != 0;
          return result;
        }
        if (result.status != Status::zeroed_page && found.status != Status::foreign_page) {
          found = result;
        }
      }
    }
    return found;
  }

  /// How much in the scan's window says that it lies at some location. A checksum covers the page's
  /// number, and the last version of a row links to its own place.
  struct Fit {
    std::size_t checksums = 0;
    std::size_t links = 0;

    friend auto operator<=>(const Fit&, const Fit&) = default;
  };

  [[nodiscard]] Fit fit_at(std::uint64_t location) const {
    Fit fit;
    for (std::size_t at = 0; at + format.page_size <= scanned_.size; at += format.page_size) {
      const ConstBytes page(&scanned_.bytes[at], format.page_size);
      const std::uint32_t block = block_at(location + at);
      fit.checksums += heap::check_checksum(page, block, format).size != 0 ? 1 : 0;
      heap::Tuple tuple;
      const bool has_tuple = heap::read_tuple(page, 1, format, tuple).size != 0;
      fit.links += has_tuple && heap::links_to(tuple, block, 1, format) ? 1 : 0;
    }
    return fit;
  }

  // A segment before this one that is not of the usual size was cut short, or else the server was
  // built with other segments. Only the pages can tell.
  Result place(Segment& segment, const Segment* before) {
    const std::uint64_t end = before == nullptr ? 0 : before->location + before->size();
    const std::uint64_t next = (end + format.page_size - 1) / format.page_size * format.page_size;
    const std::uint64_t usual = segment.number * usual_segment_size;
    segment.location = std::max(usual, next);
    segment.follows_gap = segment.number != (before == nullptr ? 0 : before->number + 1);
    if (segment.follows_gap || usual <= next) return {};
    if (const Result filled = fill(scanned_, segment, 0, window_size); !filled) return filled;
    segment.follows_gap = fit_at(usual) >= fit_at(next);
    if (!segment.follows_gap) segment.location = next;
    return {};
  }

  const bool ignores_checksums_;
  const Cancel cancel_;
  /// Whether any page has had a right checksum.
  bool has_checksums_ = false;
  CommitLog log_;
  Window scanned_;
  Window sought_;

  // The scan's next page, and the last item that it gave.
  std::size_t segment_ = 0;
  std::uint64_t offset_ = 0;
  bool gap_is_told_ = false;
  std::size_t item_ = 0;
};

Relation::~Relation() {
  toast::destroy(toast::or_default(allocator_), open_);
}

Result Relation::open(const char* path, const RelationOptions& options) noexcept {
  const toast::Allocator allocator = toast::or_default(allocator_);
  toast::destroy(allocator, open_);
  open_ = toast::create<OpenRelation>(allocator, allocator, options);
  return open_ == nullptr ? Result{Status::out_of_memory} : open_->open(path, options.xact_folder);
}

const char* Relation::subject() const noexcept {
  return open_->subject.data();
}

const heap::Format& Relation::format() const noexcept {
  return open_->format;
}

void Relation::take_alignment(const heap::Format& other) noexcept {
  if (other.alignment == heap::narrow_alignment) open_->format.alignment = other.alignment;
}

std::uint64_t Relation::size() const noexcept {
  std::uint64_t total = 0;
  for (const Segment& segment : open_->segments.all()) total += segment.size();
  return total;
}

bool Relation::met_timeline_ids() const noexcept {
  return open_->met_timeline_ids;
}

std::uint64_t Relation::emptied_items() const noexcept {
  return open_->emptied_items;
}

bool Relation::has_changed() const noexcept {
  return std::ranges::any_of(open_->segments.all(), [&](const Segment& segment) {
    Path path;
    struct stat now {};
    return !open_->segments.name(segment, path) || ::stat(path.data(), &now) != 0 ||
           now.st_ino != segment.status.st_ino || now.st_size != segment.status.st_size ||
           now.st_mtime != segment.status.st_mtime;
  });
}

bool Relation::has_file(const char* path) const noexcept {
  struct stat other {};
  return ::stat(path, &other) == 0 &&
         std::ranges::any_of(open_->segments.all(), [&](const Segment& segment) {
           return segment.status.st_dev == other.st_dev && segment.status.st_ino == other.st_ino;
         });
}

Result Relation::next(Found& found) noexcept {
  return open_->next(found);
}

Result Relation::read(std::uint32_t block, std::size_t item, Found& found) noexcept {
  return open_->read(block, item, found);
}

Result Relation::read_at(std::uint64_t location, MutableBytes output) const noexcept {
  // Zeros stand for what lies between two segments.
  std::uint64_t end = location + output.size();
  while (end > location) {
    const Segment* const segment = open_->segments.at(end - 1);
    if (segment == nullptr) return {Status::invalid_argument};
    const std::uint64_t begin = std::max(location, segment->location);
    const std::uint64_t stop = std::clamp(segment->location + segment->size(), begin, end);
    std::fill(output.data() + (stop - location), output.data() + (end - location), 0);
    Path path;
    const MutableBytes part(output.data() + (begin - location), stop - begin);
    const Result read = open_->segments.read(*segment, begin - segment->location, part, path);
    if (!read) return read;
    end = begin;
  }
  return {Status::ok, output.size()};
}

}  // namespace pglz::recover
