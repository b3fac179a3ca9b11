// Times the command's output buffer beside one that always copies, writing to a pipe and to a
// loopback TCP connection. A second thread reads. Usage: pglz-bench-output
#include "io/output_buffer.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <string>
#include <thread>

#include "failure.hpp"
#include "io/file.hpp"

namespace pglz::cli {
namespace {

constexpr std::size_t kilobyte = 1024;
constexpr std::size_t megabyte = 1024 * kilobyte;
// Each pass sends all of this once. Rows lie in it one after another, so none is in the near
// caches.
constexpr std::size_t pass_size = 32 * megabyte;
constexpr int rounds = 15;

/// The usual way: every byte passes through the buffer.
class CopyingBuffer {
 public:
  explicit CopyingBuffer(const File& sink) : sink_(sink) { gathered_.reserve(output_buffer_size); }

  void write(std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view part = piece.substr(0, output_buffer_size - gathered_.size());
      gathered_.append(part);
      piece.remove_prefix(part.size());
      if (gathered_.size() == output_buffer_size) flush();
    }
  }

  void flush() {
    sink_.write(gathered_.view());
    gathered_.resize(0);
  }

 private:
  const File& sink_;
  Buffer gathered_;
};

/// Rows of the two sizes take turns.
struct Workload {
  const char* name;
  std::array<std::size_t, 2> sizes;
};

constexpr Workload workloads[] = {{"100 B", {100, 100}},
                                  {"1 KB with 10 KB", {kilobyte, 10 * kilobyte}},
                                  {"1 KB with 1 MB", {kilobyte, megabyte}},
                                  {"1 MB", {megabyte, megabyte}}};

int checked(int result, const char* call) {
  if (result < 0) throw Failure(with_reason(call));
  return result;
}

/// The end to read, then the end to write.
using Channel = std::array<int, 2>;

Channel open_pipe() {
  Channel ends{};
  checked(::pipe(ends.data()), "pipe");
  return ends;
}

Channel open_loopback() {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = checked(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  checked(::bind(listener, generic, size), "bind");
  checked(::listen(listener, 1), "listen");
  checked(::getsockname(listener, generic, &size), "getsockname");
  const int writer = checked(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  checked(::connect(writer, generic, size), "connect");
  const int reader = checked(::accept(listener, nullptr, nullptr), "accept");
  ::close(listener);
  return {reader, writer};
}

double seconds(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

struct Cost {
  double elapsed = 1e9;
  double writer_cpu = 1e9;
};

/// Lowers `best`. The reader counts the bytes, and compares them too if asked.
template <class Gatherer>
void time_pass(Channel channel, const Workload& workload, std::string_view data, bool compare,
               Cost& best) {
  const File reading(channel[0], "the reader");
  File writing(channel[1], "the writer");
  std::size_t received = 0;
  bool same = true;
  std::thread reader([&] {
    Buffer piece(256 * kilobyte);
    while (const std::size_t count = reading.read_some(piece)) {
      if (compare && data.substr(received, count) != piece.view().substr(0, count)) same = false;
      received += count;
    }
  });

  const double start = seconds(CLOCK_MONOTONIC);
  const double cpu_start = seconds(CLOCK_THREAD_CPUTIME_ID);
  Gatherer output(writing);
  for (std::size_t at = 0, row = 0; at < data.size(); at += workload.sizes[row++ % 2]) {
    output.write(data.substr(at, workload.sizes[row % 2]));
  }
  output.flush();
  writing.close();
  const double cpu = seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
  reader.join();
  best = {std::min(best.elapsed, seconds(CLOCK_MONOTONIC) - start), std::min(best.writer_cpu, cpu)};
  if (!same || received != data.size()) throw Failure("the reader got other bytes than were sent");
}

void compare_buffers(const char* name, Channel (*open)(), std::string_view data) {
  for (const Workload& workload : workloads) {
    Cost copying;
    Cost direct;
    for (int round = 0; round < rounds; ++round) {
      time_pass<CopyingBuffer>(open(), workload, data, round == 0, copying);
      time_pass<OutputBuffer<const File>>(open(), workload, data, round == 0, direct);
    }
    const double megabytes = static_cast<double>(data.size()) / 1e6;
    std::printf("| %s | %s | %.0f | %.0f | %.2f | %.2f |\n", name, workload.name,
                megabytes / copying.elapsed, megabytes / direct.elapsed,
                copying.elapsed / direct.elapsed, direct.writer_cpu / copying.writer_cpu);
  }
}

}  // namespace
}  // namespace pglz::cli

int main() try {
  using namespace pglz::cli;
  std::string data(pass_size, 0);
  // A prime period, so that a piece that is lost or repeated shifts the pattern.
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = static_cast<char>(i % 251);

  std::printf("Best of %d passes of %zu MB, with a buffer of %zu KB.\n\n", rounds,
              pass_size / megabyte, output_buffer_size / kilobyte);
  std::puts("| To | Rows | Always copying, MB/s | Ours, MB/s | Speed, x | Writer's CPU time, x |");
  std::puts("|---|---|--:|--:|--:|--:|");
  compare_buffers("pipe", open_pipe, data);
  compare_buffers("TCP", open_loopback, data);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "pglz-bench-output: %s\n", failure.what());
  return 1;
}
