// Running jobs on all cores, and taking their results in order.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace pglz::cli {

/// One thread submits jobs. It gets their results, and their exceptions, during its own calls.
template <class Output>
class OrderedPool {
 public:
  /// Jobs whose results are not yet taken weigh `max_weight` at most, and one more job.
  OrderedPool(unsigned threads, std::size_t max_weight, std::function<void(const Output&)> take)
      : max_threads_(threads), max_weight_(max_weight), take_(std::move(take)) {}
  OrderedPool(const OrderedPool&) = delete;
  OrderedPool& operator=(const OrderedPool&) = delete;

  /// Drops the jobs that have not started.
  ~OrderedPool() {
    // A job that is dropped while its future lives allocates an exception, and terminates if it
    // can't.
    pending_.clear();
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void submit(std::packaged_task<Output()> job, std::size_t weight) {
    std::future<Output> output = job.get_future();
    {
      const std::lock_guard lock(mutex_);
      jobs_.push_back(std::move(job));
    }
    pending_.push_back({std::move(output), weight});
    weight_ += weight;
    wake_.notify_one();
    if (threads_.size() < max_threads_) threads_.emplace_back([this] { work(); });
    while (weight_ > max_weight_) take_oldest();
  }

  void finish() {
    while (!pending_.empty()) take_oldest();
  }

 private:
  struct Pending {
    std::future<Output> output;
    std::size_t weight;
  };

  void take_oldest() {
    take_(pending_.front().output.get());
    weight_ -= pending_.front().weight;
    pending_.pop_front();
  }

  void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
      if (stopping_) return;
      std::packaged_task<Output()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  const unsigned max_threads_;
  const std::size_t max_weight_;
  const std::function<void(const Output&)> take_;
  std::deque<Pending> pending_;
  std::size_t weight_ = 0;
  std::vector<std::thread> threads_;

  // Shared with the threads.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::packaged_task<Output()>> jobs_;
  bool stopping_ = false;
};

}  // namespace pglz::cli
