#include "cli/workspace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "failure.hpp"
#include "support/files.hpp"

namespace pglz::cli {
namespace {

namespace fs = std::filesystem;

int create(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (descriptor < 0) throw Failure(with_reason(path));
  return descriptor;
}

class Redirection {
 public:
  explicit Redirection(int target) : saved_(::dup(STDOUT_FILENO)) { ::dup2(target, STDOUT_FILENO); }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    ::dup2(saved_, STDOUT_FILENO);
    ::close(saved_);
  }

 private:
  int saved_;
};

}  // namespace

Workspace::Workspace() {
  std::string name = fs::temp_directory_path() / "pglz-test.XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw Failure(with_reason(name));
  folder_ = name;
  results_ = folder_ / "results";
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Options Workspace::prepare(Options options, std::string_view input, bool through_pipe) {
  fs::remove_all(results_);
  fs::create_directory(results_);
  options.output = results_ / "output";
  standard_output_descriptor_ = create(results_ / "stdout");
  standard_output_.emplace(standard_output_descriptor_, "stdout");

  if (through_pipe && input.size() <= PIPE_BUF) {
    int ends[2];
    if (::pipe(ends) != 0) throw Failure(with_reason("pipe"));
    pipe_.emplace(ends[0], "pipe");
    File(ends[1], "pipe").write(input);
    options.input = "/dev/fd/" + std::to_string(ends[0]);
  } else {
    options.input = folder_ / "input";
    File(create(options.input), options.input).write(input);
  }
  return options;
}

bool Workspace::run(Command command, const Options& options) const {
  const Redirection redirection(standard_output_descriptor_);
  return command(options);
}

std::map<std::string, std::string> Workspace::files() const {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(results_)) {
    if (!entry.is_regular_file()) continue;
    const test::Buffer contents = test::read_file(entry.path());
    files[entry.path().lexically_relative(results_)].assign(contents.begin(), contents.end());
  }
  return files;
}

}  // namespace pglz::cli
