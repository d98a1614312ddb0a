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

  // After this call, touching a guard range exits with the `exit_status` of its GuardedPages, and
  // any other fault kills the process by its signal. Call this after drivers have installed their
  // own handlers.
  static void CatchFaults();

 private:
  std::span<uint8_t> mapping_;
  std::span<uint8_t> pages_;
};

}  // namespace clgauge
