#include "io/temporary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <set>
#include <thread>

#include "failure.hpp"

namespace pglz::cli {
namespace {

struct Registry {
  std::mutex mutex;
  std::set<std::string> paths;
  std::uint64_t created = 0;
};

// Never destroyed, since a signal may come while the process exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

// A thread, unlike a handler, can wait for the lock. It keeps it, so that no file is made after.
void clean_up_and_die(sigset_t signals) {
  int number = 0;
  if (sigwait(&signals, &number) != 0) return;
  registry().mutex.lock();
  for (const std::string& path : registry().paths) ::unlink(path.c_str());
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
  // The first process of a container is immune to its own signals.
  ::_exit(128 + number);
}

int open_unnamed(const Folder& folder) {
  return ::open(folder.path.c_str(), O_RDWR | O_TMPFILE, folder.mode);
}

std::string path_of(const File& file) {
  return "/proc/self/fd/" + std::to_string(file.descriptor());
}

// `name` is copied beforehand: once the file exists, a failure would leave it behind.
File create(const Folder& folder, std::string name, std::string& path) {
  if (folder.makes_unnamed_files) {
    const int descriptor = open_unnamed(folder);
    if (descriptor < 0) throw Failure(with_reason(name));
    return {descriptor, std::move(name)};
  }
  const std::lock_guard lock(registry().mutex);
  for (;;) {
    path = folder.path + ".pglz-" + std::to_string(::getpid()) + "-" +
           std::to_string(registry().created++) + ".tmp";
    const auto entry = registry().paths.insert(path).first;
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL, folder.mode);
    if (descriptor >= 0) return {descriptor, std::move(name)};
    const int error = errno;
    registry().paths.erase(entry);
    if (error != EEXIST) throw Failure(with_reason(name, error));
  }
}

bool exists(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0;
}

// Returns 0 or an errno. File systems differ in which way they offer.
int rename_without_replacing(const std::string& from, const std::string& to) {
#ifdef RENAME_NOREPLACE
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
#endif
  if (::link(from.c_str(), to.c_str()) == 0) {
    ::unlink(from.c_str());
    return 0;
  }
  if (exists(to)) return EEXIST;
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

}  // namespace

void remove_temporary_files_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU}) {
    // What nohup or a shell has set to be ignored stays so.
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  try {
    std::thread(clean_up_and_die, signals).detach();
  } catch (const std::system_error&) {
    // Better to leave a hidden file after an interrupt than to do no work.
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  }
}

bool offers_unnamed_files(const std::string& folder) {
  const int descriptor = open_unnamed({folder});
  return descriptor >= 0 && exists(path_of({descriptor, {}}));
}

TemporaryFile::TemporaryFile(const Folder& folder, const std::string& name)
    : file_(create(folder, name.empty() ? "a new file in " + folder.path : name, path_)) {}

TemporaryFile::~TemporaryFile() {
  if (path_.empty()) return;
  const std::lock_guard lock(registry().mutex);
  if (!published_) ::unlink(path_.c_str());
  registry().paths.erase(path_);
}

bool TemporaryFile::publish(const std::string& path, bool overwrite) {
  if (path_.empty()) {
    assert(!overwrite);
    const bool linked =
        ::linkat(AT_FDCWD, path_of(file_).c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!linked && errno != EEXIST) throw Failure(with_reason(path));
    file_.close();
    return linked;
  }
  // Otherwise a power cut could take the old contents and not leave the new.
  if (overwrite && exists(path)) file_.sync();
  file_.close();
  if (overwrite) {
    if (std::rename(path_.c_str(), path.c_str()) != 0) throw Failure(with_reason(path));
  } else if (const int error = rename_without_replacing(path_, path); error != 0) {
    if (error == EEXIST) return false;
    throw Failure(with_reason(path, error));
  }
  published_ = true;
  return true;
}

}  // namespace pglz::cli
