// Independent jobs on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace clgauge {

// The processors that this process may use.
size_t UsableProcessors();

// Calls `job` with every index below `count`, on at most `threads` threads, the caller's included.
// If a job throws, no further job starts, and the exception is rethrown when the running ones end.
void ForEachIndex(size_t count, size_t threads, const std::function<void(size_t)>& job);

}  // namespace clgauge
