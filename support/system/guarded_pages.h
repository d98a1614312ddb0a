// Memory between two inaccessible ranges, so that an overrun faults instead of doing harm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clgauge {

class GuardedPages {
 public:
  // Whole pages that hold `bytes`. Throws std::bad_alloc.
  GuardedPages(size_t bytes, int exit_status);
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages();

  std::span<uint8_t> pages() const { return pages_; }

  // From now on, touching a guard ends the process with the `exit_status` of its pages, and any
  // other fault ends it by the signal. Call it after drivers have installed their own handlers.
  static void CatchFaults();

 private:
  std::span<uint8_t> mapping_;
  std::span<uint8_t> pages_;
};

}  // namespace clgauge
