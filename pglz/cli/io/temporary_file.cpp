#include "io/temporary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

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

// `name` is copied beforehand: once the file exists, a failure would leave it behind.
File create(const Folder& folder, std::string name, std::string& path) {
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

TemporaryFile::TemporaryFile(const Folder& folder, const std::string& name)
    : file_(create(folder, name.empty() ? "a new file in " + folder.path : name, path_)) {}

TemporaryFile::~TemporaryFile() {
  const std::lock_guard lock(registry().mutex);
  if (!published_) ::unlink(path_.c_str());
  registry().paths.erase(path_);
}

bool TemporaryFile::publish(const std::string& path, bool overwrite) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) == 0) {
    if (!overwrite) return false;
    // Otherwise a power cut could take the old contents and not leave the new.
    file_.sync();
  }
  file_.close();
  if (std::rename(path_.c_str(), path.c_str()) != 0) throw Failure(with_reason(path));
  published_ = true;
  return true;
}

}  // namespace pglz::cli
