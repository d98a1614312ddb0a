#include "support/system/process_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>

#include "support/system/parallel.h"

namespace clgauge {

void RunInPool(const std::vector<ChildProcess*>& children, const PoolWork& work) {
  std::vector<std::atomic<bool>> taken(work.job_count);
  std::atomic<bool> cancelled = false;
  std::mutex preparing;
  bool can_prepare = true;
  const auto feed = [&](size_t child) {
    if (work.prepare) {
      const std::scoped_lock lock(preparing);
      const bool is_wanted =
          can_prepare && !cancelled && !std::ranges::all_of(taken, std::identity());
      if (is_wanted) {
        work.prepare(child);
      } else {
        children[child]->Stop(0);
      }
      can_prepare = children[child]->IsRunning();
    }
    const size_t first = work.spreads_out ? child * work.job_count / children.size() : 0;
    for (size_t i = 0; i < work.job_count && !cancelled && children[child]->IsRunning(); ++i) {
      const size_t job = (first + i) % work.job_count;
      if (!taken[job].exchange(true)) work.run(child, job);
    }
    if (work.stops_children) children[child]->Stop(0);
  };
  std::future<void> feeding =
      std::async(std::launch::async, [&] { ForEachIndex(children.size(), children.size(), feed); });
  while (feeding.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (!work.go_on()) cancelled = true;
  }
  feeding.get();
}

}  // namespace clgauge
