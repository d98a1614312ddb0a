#include <gtest/gtest.h>

#include "support/cli/progress.h"
#include "support/cli/values.h"
#include "support/opencl/device_choice.h"
#include "support/system/nearest.h"
#include "support/system/units.h"
#include "support/system/usage_error.h"

namespace clgauge {
namespace {

FlagValue Given(const char* text) { return {"--flag", text}; }

TEST(FlagValue, CountsAreWholeAndWithinLimits) {
  EXPECT_EQ(Given("18446744073709551615").Count(0, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(Given("010").Count(0, 99), 10);
  for (const char* bad : {"18446744073709551616", "-1", "1.5", "1 ", " 1", "0x10", ""}) {
    EXPECT_THROW(Given(bad).Count(0, UINT64_MAX), UsageError) << bad;
  }
}

TEST(FlagValue, SizesTakeBinarySuffixes) {
  EXPECT_EQ(Given("1.5G").Bytes(1, 8 * kGiB), 1536 * kMiB);
  EXPECT_EQ(Given("4gib").Bytes(1, 8 * kGiB), 4 * kGiB);
  EXPECT_EQ(Given("1025 KB").Bytes(1, 8 * kGiB), 1025 * kKiB);
  EXPECT_EQ(Given("4096").Bytes(1, 8 * kGiB), 4 * kKiB);
  for (const char* bad : {"9G", "-1G", "inf", "nan", "4X", "G", "1,5G", "1.5.5G", "0x10", ""}) {
    EXPECT_THROW(Given(bad).Bytes(1, 8 * kGiB), UsageError) << bad;
  }
}

TEST(FlagValue, AListOfSizesHasNoBadOrEmptyItem) {
  EXPECT_EQ(Given("1000,192K,1.5m").Sizes(1, kGiB), (std::vector<uint64_t>{1000, 196608, 1572864}));
  for (const char* bad : {"", ",", "1,", ",1", "1,,2", "1,000", "1.5", "1,2G", "1,x", "1;2"}) {
    EXPECT_THROW(Given(bad).Sizes(1, kGiB), UsageError) << bad;
  }
}

TEST(FlagValue, SecondsAndTruth) {
  EXPECT_EQ(Given("0.25s").Seconds(0, 1), 0.25);
  EXPECT_THROW(Given("5ms").Seconds(0, 9), UsageError);
  EXPECT_TRUE(Given("").Truth());
  EXPECT_FALSE(Given("False").Truth());
  EXPECT_THROW(Given("perhaps").Truth(), UsageError);
}

TEST(NearestName, MendsSlipsAndGuessesNothingElse) {
  const std::vector<std::string> names = {
      "runs", "size", "lsize", "benchmark_out_format", "benchmark_out", "list-devices"};
  EXPECT_EQ(NearestName("rnus", names), "runs");
  EXPECT_EQ(NearestName("SIZE", names), "size");
  EXPECT_EQ(NearestName("list_device", names), "list-devices");
  EXPECT_EQ(NearestName("out", names), "benchmark_out");
  for (const char* far : {"", "s", "rust", "frobnicate"}) EXPECT_EQ(NearestName(far, names), "");
}

TEST(Progress, EstimatesOnlyFromSeveralRuns) {
  EXPECT_EQ(ProgressText(1, 60, 9, "a"), "[2/60] a");
  EXPECT_EQ(ProgressText(20, 60, 21, "a"), "[21/60, about 40 s left] a");
  EXPECT_EQ(ProgressText(100, 1300, 50, "a"), "[101/1300, about 10 min left] a");
}

std::vector<int> Chosen(const DeviceFlags& flags) {
  const Device cpu{.index = 0, .name = "Xeon 1, fast", .type = CL_DEVICE_TYPE_CPU};
  const Device gpu{.index = 1,
                   .platform_index = 1,
                   .name = "GeForce RTX 4090",
                   .platform = "NVIDIA CUDA",
                   .type = CL_DEVICE_TYPE_GPU};
  std::vector<int> indices;
  for (const Device& device :
       ChooseDevices({{.devices = {cpu}}, {.index = 1, .devices = {gpu}}}, flags).devices) {
    indices.push_back(device.index);
  }
  return indices;
}

TEST(DeviceChoice, ByNumberNameOrKind) {
  EXPECT_EQ(Chosen({.cpu = true}), std::vector{0});
  EXPECT_EQ(Chosen({.gpu = true}), std::vector{1});
  EXPECT_EQ(Chosen({.device = "1"}), std::vector{1});
  EXPECT_EQ(Chosen({.platform = 1, .device = "0"}), std::vector{1});
  EXPECT_EQ(Chosen({.device = "4090"}), std::vector{1});
  EXPECT_EQ(Chosen({.device = "nvidia"}), std::vector{1});
  EXPECT_EQ(Chosen({.device = "1, fast"}), std::vector{0});
  EXPECT_EQ(Chosen({.device = "rtx,xeon,0"}), (std::vector{1, 0}));
}

TEST(DeviceChoice, AWrongNumberDoesNotMatchPartOfAName) {
  EXPECT_THROW(Chosen({.device = "4"}), UsageError);
  EXPECT_THROW(Chosen({.device = "1", .cpu = true}), UsageError);
  EXPECT_THROW(Chosen({.device = ""}), UsageError);
}

}  // namespace
}  // namespace clgauge
