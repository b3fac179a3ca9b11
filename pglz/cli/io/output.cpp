#include "io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "failure.hpp"

namespace pglz::cli {
namespace {

[[noreturn]] void refuse_terminal() {
  throw Failure("binary output is not written to a terminal; give -o PATH, or -f to force it");
}

[[noreturn]] void refuse_existing(const std::string& path) {
  throw Failure(path + ": already exists; give -f to overwrite it");
}

bool upsets_terminal(unsigned char byte) {
  return (byte < ' ' && (byte < '\t' || byte > '\r')) || byte == 0x7f || byte == 0xff;
}

// /dev/stdout is a link to whatever the shell opened, which must be written and not replaced.
bool links_to_standard_output(const std::string& path, const struct stat& target) {
  struct stat link {};
  struct stat standard {};
  return ::lstat(path.c_str(), &link) == 0 && S_ISLNK(link.st_mode) &&
         ::fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == target.st_dev &&
         standard.st_ino == target.st_ino;
}

}  // namespace

Output::Output(const Options& options, Content content, std::initializer_list<const File*> inputs)
    : options_(options), buffer_(open(inputs)) {
  text_only_ = is_terminal() && !options.force;
  if (text_only_ && content == Content::binary) refuse_terminal();
}

const File& Output::open(std::initializer_list<const File*> inputs) {
  const std::string& path = options_.output;
  const bool standard = path == "-";
  struct stat target {};
  const bool found =
      (standard ? ::fstat(STDOUT_FILENO, &target) : ::stat(path.c_str(), &target)) == 0;

  for (const File* input : inputs) {
    if (found && input != nullptr && input->is_stored_at(target)) {
      throw Failure(input->name() + ": input and output are the same file");
    }
  }
  if (standard || (found && links_to_standard_output(path, target))) {
    return direct_.emplace(STDOUT_FILENO, "standard output");
  }
  if (found && !S_ISREG(target.st_mode)) {
    if (S_ISBLK(target.st_mode) && !options_.force) refuse_existing(path);
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_NOCTTY);
    if (descriptor < 0) throw Failure(with_reason(path));
    return direct_.emplace(descriptor, path);
  }
  if (found && !options_.force) refuse_existing(path);

  mode_t mode = (*inputs.begin())->mode_for_copy();
  if (found) mode &= target.st_mode | 0600;
  return temporary_.emplace(Folder{path.substr(0, path.rfind('/') + 1), mode}, path).file();
}

void Output::write(std::string_view piece) {
  if (text_only_ && std::any_of(piece.begin(), piece.end(), upsets_terminal)) refuse_terminal();
  buffer_.write(piece);
}

void Output::finish() {
  buffer_.flush();
  if (direct_) direct_->close();
  if (temporary_ && !temporary_->publish(options_.output, options_.force)) {
    refuse_existing(options_.output);
  }
}

}  // namespace pglz::cli
