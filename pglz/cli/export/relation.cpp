#include "export/relation.hpp"

#include <charconv>
#include <filesystem>
#include <map>

#include "failure.hpp"

namespace pglz::cli {
namespace {

namespace fs = std::filesystem;

// Unless the server was built with another.
constexpr std::uint64_t usual_segment_size = std::uint64_t{1} << 30;
// Stays in the second-level cache, and is a whole number of pages of any size.
constexpr std::size_t read_size = 8 * heap::max_page_size;
// A location is the segment's index, and this many bits of offset.
constexpr int offset_bits = 46;

/// The N of NAME.N, or 0.
std::uint32_t segment_number(const fs::path& path) {
  const std::string suffix = path.extension();
  std::uint32_t number = 0;
  if (!suffix.empty()) std::from_chars(&suffix[1], &suffix[0] + suffix.size(), number);
  return number != 0 && suffix.substr(1) == std::to_string(number) ? number : 0;
}

}  // namespace

Relation::Relation(const File& first, const std::string& path) {
  // Only a server's own names, which are numbers, are known to end in that of a segment.
  const bool is_numeric =
      fs::path(path).filename().string().find_first_not_of("0123456789.") == std::string::npos;
  segments_.push_back({is_numeric ? segment_number(path) : 0, &first});
  if (path == "-" || segments_[0].number != 0) return;
  std::map<std::uint32_t, fs::path> later;
  std::error_code unlisted;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(path).parent_path(), unlisted)) {
    if (other.stem() == fs::path(path).filename()) later[segment_number(other)] = other;
  }
  if (unlisted)
    throw Failure(path + ": its folder can't be searched for segments: " + unlisted.message());
  later.erase(0);
  for (const auto& entry : later) {
    const File& file = later_files_.emplace_back(path + "." + std::to_string(entry.first));
    // A truncation leaves empty segments behind.
    if (file.size()) segments_.push_back({entry.first, &file});
  }
}

Result Relation::detect_format() {
  Result found{Status::zeroed_page};
  for (const Segment& segment : segments_) {
    const std::uint64_t size = segment.file->size().value_or(0);
    for (std::uint64_t offset = 0; offset < size; offset += pages_.size()) {
      pages_.resize(std::min<std::uint64_t>(size - offset, 4 * read_size));
      segment.file->read_at(offset, pages_);
      const Result result = heap::detect_format(pages_, format);
      if (result) return result;
      if (result.status != Status::zeroed_page && found.status != Status::foreign_page)
        found = result;
    }
  }
  return found;
}

std::vector<const File*> Relation::files() const {
  std::vector<const File*> files;
  files.reserve(segments_.size());
  for (const Segment& segment : segments_) files.push_back(segment.file);
  return files;
}

void Relation::scan(const Options& options, RowSink& sink, Progress& progress,
                    const TakeTuple& take) {
  sink_ = &sink;
  std::uint64_t total = 0;
  for (const File* file : files()) total += file->size().value_or(0);
  progress.begin("reading " + segments_[0].file->name(), total);
  for (segment_ = 0; segment_ < segments_.size(); ++segment_) {
    const File& file = *segments_[segment_].file;
    page_ = find_first_page(segments_[segment_], page_);
    const std::uint64_t size = file.size().value_or(0);
    for (offset_ = 0; offset_ < size; offset_ += pages_.size()) {
      pages_.resize(std::min<std::uint64_t>(size - offset_, read_size));
      file.read_at(offset_, pages_);
      for (std::size_t at = 0; at < pages_.size(); at += format.page_size, ++page_) {
        scan_page(pages_.view().substr(at, format.page_size), options, take);
      }
      progress.advance(pages_.size());
    }
  }
  // A server adds pages to the end before it needs them.
  if (fault_ == describe(Status::zeroed_page) && last_faulty_ + 1 == page_) {
    sink.warn(segments_[0].file->name() + ": all is zeros from page " +
              std::to_string(first_faulty_) + " on, which is either unused or wiped");
    fault_.clear();
  }
  flush_report();
}

// A segment before this one that is not of the usual size was cut short, or else the server was
// built with smaller segments. Only a checksum, which covers the page's number, can tell.
std::uint32_t Relation::find_first_page(const Segment& segment, std::uint32_t pages_before) {
  const std::uint64_t usual = segment.number * usual_segment_size / format.page_size;
  if (usual == pages_before) return pages_before;
  flush_report();
  pages_.resize(std::min<std::uint64_t>(segment.file->size().value_or(0), read_size));
  segment.file->read_at(0, pages_);
  std::size_t fit_usual = 0;
  std::size_t fit_next = 0;
  for (std::size_t page = 0; page < pages_.size() / format.page_size; ++page) {
    const ConstBytes bytes = pages_.view().substr(page * format.page_size, format.page_size);
    const auto fits = [&](std::uint64_t first) {
      const Result checked = heap::check_checksum(bytes, first + page, format);
      return checked && checked.size != 0 ? 1 : 0;
    };
    fit_usual += fits(usual);
    fit_next += fits(pages_before);
  }
  const std::uint32_t expected = segment_ == 0 ? 0 : segments_[segment_ - 1].number + 1;
  const std::string name = segment.file->name();
  if (segment.number != expected || pages_before == 0 || fit_usual > fit_next) {
    sink_->complain(name + ": a segment before this one is missing or cut short", true);
    return usual;
  }
  if (fit_next == 0)
    sink_->warn(name + ": the segment before this one doesn't have the usual 1 GB");
  return pages_before;
}

void Relation::scan_page(ConstBytes page, const Options& options, const TakeTuple& take) {
  const Result items = heap::check_page(page, format);
  if (items.status == Status::truncated_value) return report("the file ends inside the page");
  if (!items) return report(describe(items.status));
  if (!options.ignore_checksums && !heap::check_checksum(page, page_, format)) {
    return report("the checksum is wrong (--ignore-checksums reads such pages)");
  }
  for (std::size_t item = 1; item <= items.size; ++item) {
    heap::Tuple tuple;
    if (const Result read = heap::read_tuple(page, item, format, tuple); !read) {
      report(describe(read.status));
    } else if (!tuple.bytes.empty()) {
      take(tuple, page_, item);
    }
  }
}

void Relation::report(const std::string& fault) {
  if (fault != fault_ || page_ > last_faulty_ + 1) {
    flush_report();
    fault_ = fault;
    first_faulty_ = page_;
  }
  last_faulty_ = page_;
}

void Relation::flush_report() {
  if (fault_.empty()) return;
  const std::string first = std::to_string(first_faulty_);
  sink_->complain(segments_[0].file->name() + ": " +
                      (first_faulty_ == last_faulty_
                           ? "page " + first
                           : "pages " + first + " to " + std::to_string(last_faulty_)) +
                      ": " + std::exchange(fault_, {}),
                  true);
}

std::uint64_t Relation::locate(ConstBytes bytes) const {
  return (std::uint64_t{segment_} << offset_bits) + offset_ +
         (bytes.data() - ConstBytes(pages_).data());
}

void Relation::read_at(std::uint64_t location, MutableBytes buffer) const {
  segments_[location >> offset_bits].file->read_at(location % (std::uint64_t{1} << offset_bits),
                                                   buffer);
}

}  // namespace pglz::cli
