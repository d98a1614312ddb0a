// Which samples are trusted, given made-up rounds.
#include "support/measure/screening.h"

#include <gtest/gtest.h>

namespace clgauge {
namespace {

using Positions = std::vector<size_t>;

// One sample a round. In `tests`, '.' is a clean test and 'x' one that took twice as long.
std::vector<Round> RoundsOf(std::string_view tests, double test_ns = 5e6, size_t first_end = 1) {
  std::vector<Round> rounds;
  for (const char test : tests) {
    rounds.push_back({first_end + rounds.size(), {test_ns, test == 'x' ? 2.0 : 1.0, test != 'x'}});
  }
  return rounds;
}

TEST(Screening, OnAGpuTheFastestRoundsCountOnceEnoughTestsAreClean) {
  const std::vector<double> times = {5e6, 5.6e6, 5.1e6, 10e6, 5e6, 5.2e6};
  EXPECT_EQ(FastestRounds(RoundsOf("..x..."), times), (Positions{0, 2, 4}));
  EXPECT_EQ(FastestRounds(RoundsOf("..xx.."), times), std::nullopt);
  EXPECT_EQ(FastestRounds(RoundsOf("x.xx.x", 60e6), times), (Positions{0, 2, 4}));
  EXPECT_EQ(FastestRounds(RoundsOf("x.xxxx", 250e6), times), std::nullopt);
}

TEST(Screening, ARoundOfShortSamplesIsJudgedByItsMedian) {
  std::vector<Round> rounds = RoundsOf(".....");
  for (Round& round : rounds) round.end *= 3;
  const std::vector<double> times = {4e3, 9e5, 4e3, 3e3, 6e3, 6e3, 6e3, 6e3,
                                     6e3, 6e3, 6e3, 6e3, 4e3, 4e3, 4e3};
  EXPECT_EQ(FastestRounds(rounds, times), (Positions{0, 1, 2, 12, 13, 14}));
}

TEST(Screening, TheHostsWorkIsKeptWholeOrNotAtAll) {
  const std::vector<double> times = {1, 9};
  EXPECT_EQ(AllUnlessSlowed(RoundsOf("x..............."), times), (Positions{0, 1}));
  EXPECT_EQ(AllUnlessSlowed(RoundsOf("x......."), times), std::nullopt);
}

TEST(Screening, OnACpuOnlyRoundsBetweenCleanTestsCount) {
  const auto kept = [](std::string_view tests) {
    return RoundsBetweenCleanTests(RoundsOf(tests, 5e6, 0), {});
  };
  EXPECT_EQ(kept(".."), Positions{0});
  EXPECT_EQ(kept("..xx..."), (Positions{0, 4, 5}));
  EXPECT_EQ(kept(".x."), std::nullopt);
  EXPECT_EQ(kept("xx..xx"), std::nullopt);
}

}  // namespace
}  // namespace clgauge
