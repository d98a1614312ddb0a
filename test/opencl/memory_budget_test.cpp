#include "support/opencl/memory_budget.h"

#include <gtest/gtest.h>

#include "support/opencl/errors.h"
#include "support/system/memory.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

Device DeviceWith(uint64_t memory, bool shared) {
  return {.global_memory = memory, .max_allocation = memory / 2, .shares_host_memory = shared};
}

TEST(MemoryBudget, SharedMemoryCountsAgainstTheHost) {
  const MemoryNeed need{.device = 60 * kMiB, .host = 60 * kMiB};
  EXPECT_TRUE(MemoryBudget(DeviceWith(kGiB, false), 100 * kMiB).Fits(need));
  EXPECT_FALSE(MemoryBudget(DeviceWith(kGiB, true), 100 * kMiB).Fits(need));
}

TEST(MemoryBudget, ADeviceCannotClaimMoreThanTheHostHas) {
  const Device boastful = DeviceWith(65536 * kGiB, true);
  const uint64_t available = AvailableHostMemory();
  EXPECT_FALSE(MemoryBudget(boastful, std::nullopt).Fits({.device = available}));
  EXPECT_FALSE(MemoryBudget(boastful, 65536 * kGiB).Fits({.device = 2 * available}));
}

TEST(MemoryBudget, LimitsAreExactPast32Bits) {
  const MemoryBudget budget(DeviceWith(8 * kGiB, false), std::nullopt);
  EXPECT_TRUE(budget.Fits({.device = 8 * kGiB, .largest_buffer = 4 * kGiB}));
  EXPECT_FALSE(budget.Fits({.device = 8 * kGiB + 1}));
  EXPECT_FALSE(budget.Fits({.largest_buffer = 4 * kGiB + 1}));
}

TEST(MemoryBudget, ALeaseHoldsItsBytesUntilItGoes) {
  MemoryBudget budget(DeviceWith(kGiB, false), std::nullopt);
  MemoryLease lease = budget.Take({.device = 768 * kMiB});
  try {
    budget.Require({.device = 512 * kMiB});
    FAIL();
  } catch (const Skip& skip) {
    EXPECT_EQ(skip.kind, SkipKind::kMemory);
    EXPECT_STREQ(skip.what(), "needs 1.25 GiB of device memory; the limit is 1 GiB");
  }
  lease.reset();
  EXPECT_TRUE(budget.Fits({.device = kGiB}));
}

}  // namespace
}  // namespace clgauge
