#include <gtest/gtest.h>

#include <sstream>

#include "support/report/format.h"
#include "support/report/text.h"

namespace clgauge {
namespace {

Result Taking(double nanoseconds) {
  return {.name = "case", .iteration_ns = nanoseconds, .counters = {{"noise", 0}}};
}

TEST(Aggregates, AreGoogleBenchmarksFour) {
  const std::vector<Row> rows = Aggregates({Taking(1), Taking(2), Taking(6)});
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[0].FullName(), "case/manual_time_mean");
  EXPECT_EQ(rows[0].iteration_ns, 3);
  EXPECT_EQ(rows[1].iteration_ns, 2);
  EXPECT_NEAR(rows[2].iteration_ns, 2.6458, 1e-4);
  EXPECT_NEAR(rows[3].iteration_ns, 0.8819, 1e-4);
  EXPECT_EQ(rows[3].counters.at("noise"), 0) << "a counter that is always 0 must not give NaN";
}

TEST(Aggregates, NeedTwoMeasurementsAndNoFailure) {
  const Result skipped{.outcome = Result::Outcome::kSkipped};
  EXPECT_TRUE(Aggregates({Taking(1), skipped}).empty());
  EXPECT_TRUE(Aggregates({Taking(1), {.outcome = Result::Outcome::kFailed}, Taking(2)}).empty());
  EXPECT_EQ(Aggregates({Taking(1), skipped, Taking(3)}).at(0).iteration_ns, 2);
}

TEST(Text, RatesHaveDecimalPrefixes) {
  const auto text = [](const Counters& counters) {
    return MainRate(counters).value_or(Quantity{0, "none"}).Text();
  };
  EXPECT_EQ(text({{"flops", 65.8e12}, {"bytes_per_second", 1}}), "65.80 TFLOP/s");
  EXPECT_EQ(text({{"bytes_per_second", 1024e6}}), "1.024 GB/s");
  EXPECT_FALSE(MainRate({{"host_ns", 5}}));
  EXPECT_EQ(Duration(12345).Text(), "12.35 us");
}

TEST(Console, LongNamesAndReasonsFitItsWidth) {
  const std::string name(90, 'n');
  const auto console = MakeConsoleFormat({.longest_name = name.size()}, {});
  std::string reason = std::string(150, '/') + " is a path from a build log;";
  for (int i = 0; i < 30; ++i) reason += " more";
  std::istringstream lines(
      console->Line({{.name = name, .outcome = Result::Outcome::kFailed, .reason = reason}}));
  for (std::string line; std::getline(lines, line);)
    EXPECT_LE(line.size(), kConsoleColumns) << line;
}

TEST(Csv, QuotesMessages) {
  const std::string line = MakeCsvFormat({})->Line(
      {{.name = "a,b", .outcome = Result::Outcome::kFailed, .reason = "say \"no\""}});
  EXPECT_TRUE(line.starts_with(R"("a,b/manual_time",,,,,,,,true,"say ""no""",)")) << line;
}

}  // namespace
}  // namespace clgauge
