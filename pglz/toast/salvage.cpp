// Salvage: all that can be known of a value that has lost chunks.
//
// The *head* of a pglz stream, up to the first hole, decodes as usual. After a hole three things
// are missing, and each has its remedy:
//
// - Where the items start. Parsing goes on from the first group that every possible parse has.
// - What the matches refer to. Each output byte is marked as known or not, and a match copies the
//   marks. Unknown bytes die out as fresh literals take their place.
// - Where the output belongs. The *tail*, which runs to the stream's end, ends at the raw size. A
//   stretch between two holes has no such anchor, since nothing tells how much either hole held.
//
// So the data is read twice. A survey finds and measures the stretches, and checks that their sizes
// can add up to the raw size. Then head and tail are decoded, in fixed memory.
//
// Damage in the chunks that are left is another matter, for it shows late or never. A stretch in
// which any shows is suspect from its start, and so is what follows it up to the next hole.
//
// In lz4 any byte may be part of a long run of literals, so no parse after a hole is ever certain,
// and only the head is saved.
#include "toast/salvage.hpp"

#include <algorithm>
#include <optional>

#include "format/format.hpp"
#include "toast/lz4_block.hpp"
#include "toast/stretch.hpp"

namespace pglz::toast {
namespace {

/// A stretch, and how far its literals can be trusted.
struct Found {
  Stretch stretch;
  Trust trust = Trust::known;
};

/// Lists the stretches of a pglz stream that follow its head.
class LaterStretches {
 public:
  LaterStretches(Survivors& input, const Stretch& head, const SalvageSubject& subject)
      : input_(input),
        last_(head),
        raw_size_(subject.header.raw_size),
        has_true_end_(subject.has_true_end) {}

  std::optional<Found> next() {
    // Past a fault, parsing starts afresh as it does after a hole.
    bool after_fault = last_.fault != Status::ok;
    std::size_t offset = after_fault ? last_.end + 1 : input_.end_of_run(last_.end);
    for (;; after_fault = false) {
      const std::size_t resumed = input_.end_of_hole(offset, lost_chunks);
      if (input_.from(resumed).empty()) return {};
      const GroupSearch search = find_certain_group(input_, resumed);
      if (search.found) {
        last_ = read_pglz_stretch(input_, search.offset, {raw_size_});
        if (last_.fault == Status::ok && has_true_end_ && last_.end != input_.size() &&
            input_.end_of_run(last_.end) == input_.size()) {
          last_.fault = Status::truncated_tag;
        }
        const bool suspect = (after_fault && resumed == offset) || last_.fault != Status::ok;
        return Found{last_, suspect ? Trust::suspect : Trust::known};
      }
      offset = input_.end_of_run(search.offset);
    }
  }

  std::size_t lost_chunks = 0;

 private:
  Survivors& input_;
  Stretch last_;
  std::size_t raw_size_;
  bool has_true_end_;
};

/// The least and the most that a pglz stream can produce, given some stretches of it.
class SizeBounds {
 public:
  /// They come in order.
  void add(const Stretch& stretch) {
    skip_to(stretch.begin);
    least += stretch.output_size;
    most += stretch.output_size;
    end_ = stretch.end;
  }

  /// What is skipped consists of whole items, none of which gives fewer bytes than it takes.
  void skip_to(std::size_t offset) {
    const std::uint64_t size = offset - end_;
    const std::uint64_t control_bytes = (size + format::items_per_group) / format::min_group_size;
    least += size - control_bytes;
    most += size * format::max_match / format::long_tag_size;
  }

  std::uint64_t least = 0;
  std::uint64_t most = 0;

 private:
  std::size_t end_ = 0;
};

class Salvage {
 public:
  Salvage(const SalvageSubject& subject, SalvageReport& report)
      : subject_(subject),
        raw_size_(subject.header.raw_size),
        report_(report),
        halt_{subject.cancel},
        input_(subject.data, subject.allocator, halt_),
        window_(subject.header.method == Method::lz4 ? lz4::history_size : format::max_offset,
                subject.allocator, halt_) {}

  Result run(const SalvageSink& value, const SalvageSink& unplaced) {
    if (halt_.is_raised()) return {halt_.status};
    window_.start(value);
    if (subject_.header.method == Method::none) {
      copy_plain();
    } else {
      survey();
      decode(head_);
      window_.put_unknown(raw_size_ - head_.stretch.output_size - tail_.stretch.output_size);
      decode(tail_);
    }
    window_.flush();
    report_.known_size = window_.count(Trust::known);
    report_.suspect_size = window_.count(Trust::suspect);
    report_.unknown_size = window_.count(Trust::unknown);
    if (subject_.header.method == Method::pglz) list_unplaced(unplaced);
    return {halt_.status, halt_.is_raised() ? 0 : report_.known_size};
  }

 private:
  void copy_plain() {
    for (std::size_t offset = 0; offset < raw_size_ && !halt_.is_raised();) {
      const ConstBytes bytes = input_.from(offset);
      window_.put(bytes, Trust::known);
      offset += bytes.size();
      const std::size_t resumed = input_.end_of_hole(offset, report_.lost_chunks);
      window_.put_unknown(resumed - offset);
      offset = resumed;
    }
  }

  Stretch read(std::size_t begin, const StretchOutput& output) {
    return subject_.header.method == Method::lz4 ? read_lz4_stretch(input_, output)
                                                 : read_pglz_stretch(input_, begin, output);
  }

  /// Keeps the first.
  void note_damage(Status status, std::size_t offset) {
    if (subject_.header.method == Method::lz4) status = Status::damaged_lz4;
    if (report_.damage.status == Status::ok)
      report_.damage = {status, 0, subject_.data.start() + offset};
  }

  void survey() {
    head_.stretch = read(0, {raw_size_});
    const Stretch& head = head_.stretch;
    const bool complete = head.output_size == raw_size_ && head.end == input_.size();
    if (head.fault != Status::ok) {
      head_.trust = Trust::suspect;
      note_damage(head.fault, head.end);
    } else if (complete) {
      return;
    }
    if (input_.contradicts_pointer()) report_.damage = {Status::bad_header};
    if (subject_.header.method == Method::pglz) {
      survey_later_stretches();
    } else {
      for (std::size_t offset = head.end; offset < input_.size() && !halt_.is_raised();) {
        offset = input_.end_of_hole(input_.end_of_run(offset), report_.lost_chunks);
      }
    }
    if (head.fault != Status::ok) return;

    if (head.output_size == raw_size_) {
      head_.trust = Trust::suspect;
      note_damage(Status::trailing_input, head.end);
    } else if (report_.lost_chunks == 0 && subject_.has_true_end) {
      head_.trust = Trust::suspect;
      note_damage(head.end + 1 < input_.size() ? Status::truncated_tag : Status::truncated_stream,
                  head.end);
    } else if (report_.lost_chunks == 0) {
      report_.lost_chunks = 1;
    }
  }

  void survey_later_stretches() {
    SizeBounds bounds;
    if (head_.trust == Trust::known) bounds.add(head_.stretch);
    LaterStretches later(input_, head_.stretch, subject_);
    Found last;
    while (const std::optional<Found> found = later.next()) {
      last = *found;
      if (last.stretch.fault != Status::ok) note_damage(last.stretch.fault, last.stretch.end);
      if (last.trust != Trust::known) continue;
      bounds.add(last.stretch);
      ++report_.unplaced_count;
      report_.unplaced_size += last.stretch.output_size;
    }
    report_.lost_chunks = later.lost_chunks;
    if (later.lost_chunks == 0 && head_.trust == Trust::known) return;

    bounds.skip_to(input_.size());
    if (bounds.least > raw_size_ || (subject_.has_true_end && bounds.most < raw_size_)) {
      head_.trust = Trust::suspect;
      report_.unplaced_count = report_.unplaced_size = 0;
      note_damage(bounds.least > raw_size_ ? Status::trailing_input : Status::truncated_stream,
                  input_.size());
      last.trust = Trust::suspect;
    }
    place_tail(last);
  }

  void place_tail(const Found& last) {
    const Stretch& stretch = last.stretch;
    if (!subject_.has_true_end || stretch.fault != Status::ok || stretch.begin == 0) return;
    if (stretch.end != input_.size()) return;
    // They overlap only if one is suspect, which then gives way.
    const std::size_t room = raw_size_ - stretch.output_size;
    if (head_.trust == Trust::known && head_.stretch.output_size > room) return;
    head_.stretch.output_size = std::min(head_.stretch.output_size, room);
    tail_ = last;
    if (last.trust == Trust::known) {
      --report_.unplaced_count;
      report_.unplaced_size -= stretch.output_size;
    }
    if (input_.contradicts_pointer()) tail_.trust = Trust::suspect;
  }

  void decode(const Found& found) {
    const std::size_t size = found.stretch.output_size;
    if (size == 0) return;
    // A match that is suspect must not pass for known by copying known bytes.
    if (found.trust == Trust::suspect) window_.forget();
    if (read(found.stretch.begin, {size, &window_, found.trust}).output_size != size) {
      halt_.raise(Status::source_failed);  // The data has changed since the survey.
    }
  }

  void list_unplaced(const SalvageSink& sink) {
    if (sink.write == nullptr && sink.doubt == nullptr) return;
    window_.start(sink);
    LaterStretches later(input_, head_.stretch, subject_);
    for (std::size_t left = report_.unplaced_count; left != 0 && !halt_.is_raised();) {
      const std::optional<Found> found = later.next();
      if (!found) return halt_.raise(Status::source_failed);
      if (found->trust != Trust::known) continue;
      window_.forget();
      decode(*found);
      window_.flush();
      window_.mark_unplaced(found->stretch.output_size);
      --left;
    }
  }

  const SalvageSubject& subject_;
  const std::size_t raw_size_;
  SalvageReport& report_;
  Halt halt_;
  Survivors input_;
  SalvageWindow window_;
  Found head_;
  /// Empty unless it can be placed.
  Found tail_;
};

}  // namespace

Result salvage(const SalvageSubject& subject, const SalvageSink& value, SalvageReport& report,
               const SalvageSink& unplaced) {
  return Salvage(subject, report).run(value, unplaced);
}

}  // namespace pglz::toast
