#include <gtest/gtest.h>

#include <numeric>

#include "support/measure/output.h"
#include "support/measure/statistics.h"
#include "support/measure/variant.h"

namespace clgauge {
namespace {

class TuneTest : public testing::Test {
 protected:
  std::string Best(const std::map<std::string, double>& costs) {
    tried_.clear();
    const auto cost = [&](const Variant& variant) {
      tried_.push_back(variant.Label());
      const auto known = costs.find(variant.Label());
      if (known == costs.end()) throw Skip(SkipKind::kUnsupported, "too large");
      if (known->second < 0) throw WrongOutput("miscompiled");
      return known->second;
    };
    return Tune(tuning_, choices_, cost).Label();
  }

  Tuning tuning_{"first",
                 {{.name = "a", .on_gpu = {"1", "2", "3"}},
                  {.name = "b", .on_gpu = {"x", "y"}, .shared_by = "both"}}};
  std::map<std::string, std::string> choices_;
  std::vector<std::string> tried_;
};

TEST_F(TuneTest, VariesOneAxisAtATimeAndTriesNothingTwice) {
  EXPECT_EQ(Best({{"a=1,b=x", 5}, {"a=2,b=x", 3}, {"a=3,b=x", 4}, {"a=2,b=y", 2}}), "a=2,b=y");
  EXPECT_EQ(tried_, (std::vector<std::string>{"a=1,b=x", "a=2,b=x", "a=3,b=x", "a=2,b=y"}));
}

TEST_F(TuneTest, ANearTieKeepsTheLikeliest) {
  EXPECT_EQ(Best({{"a=1,b=x", 1}, {"a=2,b=x", 0.9995}}), "a=1,b=x");
}

TEST_F(TuneTest, PassesOverVariantsThatCannotRun) { EXPECT_EQ(Best({{"a=2,b=x", 9}}), "a=2,b=x"); }

TEST_F(TuneTest, AnAxisIsTriedAgainOnceALaterOneHasAValueThatRuns) {
  EXPECT_EQ(Best({{"a=1,b=y", 1}, {"a=2,b=y", 5}, {"a=3,b=y", 9}}), "a=1,b=y");
}

TEST_F(TuneTest, AWrongVariantFailsTheCaseEvenIfItWouldLose) {
  EXPECT_THROW(Best({{"a=1,b=x", 1}, {"a=1,b=y", -1}}), WrongOutput);
}

TEST_F(TuneTest, LaterCasesReuseOnlySharedChoices) {
  Best({{"a=1,b=x", 2}, {"a=1,b=y", 1}});
  EXPECT_EQ(Best({}), "a=1,b=y");
  EXPECT_TRUE(tried_.empty());
  tuning_.case_name = "second";
  EXPECT_EQ(Best({{"a=1,b=y", 2}, {"a=3,b=y", 1}, {"a=3,b=x", 0.1}}), "a=3,b=y");
}

TEST_F(TuneTest, PinnedAxesAreNotTried) {
  tuning_.pinned = {{"a", "3"}, {"b", "y"}};
  EXPECT_EQ(Best({}), "a=3,b=y");
  EXPECT_TRUE(tried_.empty());
}

TEST_F(TuneTest, AShortlistReplacesItsAxisValuesButYieldsToAPin) {
  tuning_.shortlist = {{"a", {"3", "2"}}};
  EXPECT_EQ(Best({{"a=1,b=x", 1}, {"a=2,b=x", 5}, {"a=3,b=x", 5}}), "a=3,b=x");
  EXPECT_EQ(tried_, (std::vector<std::string>{"a=3,b=x", "a=2,b=x", "a=3,b=y"}));
  tuning_.pinned = {{"a", "1"}};
  EXPECT_EQ(Best({}), "a=1,b=x");
}

std::string FaultOf(const std::vector<Sample>& samples, Clock clock = Clock::kEvents) {
  return Describe(FaultInSamples(samples, clock, 20e3));
}

TEST(TimerFault, ALateHostIsNotTheTimersFault) {
  EXPECT_EQ(FaultOf({{50e6, 8e6}, {8.1e6, 8e6}}), "");
  EXPECT_EQ(FaultOf({{30e3, 1e3}}), "");
  EXPECT_EQ(FaultOf({{4e6, 1e6, 100}}), "");
  EXPECT_EQ(FaultOf({{8e6, 5e3}}, Clock::kDispatch), "");
}

TEST(TimerFault, OneImpossibleSampleCondemnsAll) {
  const Sample good{8.1e6, 8e6};
  EXPECT_EQ(FaultOf({good, {8.1e6, std::nullopt}}), "event times are missing, zero or backwards");
  EXPECT_EQ(FaultOf({good, {8.1e6, 9e6}}), "event times exceed the host's");
  EXPECT_EQ(FaultOf({good, {8.1e6, 4e6}}), "event times are far below the host's");
}

TEST(Statistics, OneDisturbedSampleMovesNeitherMedianNorSpread) {
  EXPECT_EQ(Median({4, 1, 3, 2}), 2.5);
  EXPECT_EQ(RelativeSpread({99, 100, 100, 101, 5000}), RelativeSpread({99, 100, 100, 101, 102}));
  EXPECT_NEAR(RelativeSpread({99, 100, 101}), 0.0148, 1e-4);
}

class OutputTest : public testing::Test {
 protected:
  static constexpr size_t kWords = 40001;  // Two of the sweep's work-groups, and part of a third.

  OutputTest() : right_(kWords) {
    std::iota(right_.begin(), right_.end(), 1);
    output_ = MakeOutput(SharedSession(), kWords * sizeof(uint32_t), Repeats(right_));
  }

  static Session& SharedSession() {
    static auto* const session = new Session(DiscoverPlatforms().at(0).devices.at(0), {});
    return *session;
  }

  void Launch(const std::vector<uint32_t>& words, Check check) {
    WriteRepeating(SharedSession(), output_->buffer(), std::as_bytes(std::span(words)));
    output_->Inspect(check);
  }

  std::vector<uint32_t> right_;
  OutputPtr output_;
};

TEST_F(OutputTest, ALaunchThatDoesNothingCannotLiveOffTheOneBefore) {
  Launch(right_, Check::kFull);
  Launch(right_, Check::kChecksum);
  EXPECT_THROW(output_->Inspect(Check::kChecksum), WrongOutput);
}

TEST_F(OutputTest, CheapEvidenceSeesOneWrongBitAndOneSwap) {
  Launch(right_, Check::kFull);
  for (const size_t index : {size_t{0}, size_t{16384}, kWords - 1}) {
    std::vector<uint32_t> wrong = right_;
    wrong[index] ^= 1U << 31;
    EXPECT_THROW(Launch(wrong, Check::kChecksum), WrongOutput) << index;
  }
  std::swap(right_[5], right_[6]);
  EXPECT_THROW(Launch(right_, Check::kChecksum), WrongOutput);
}

TEST_F(OutputTest, AnEarlyWrongSampleIsCaughtByALaterRightOne) {
  Launch({7}, Check::kChecksum);
  EXPECT_THROW(Launch(right_, Check::kFull), WrongOutput);
}

TEST_F(OutputTest, NoElementOfALargeOutputEscapesTheThreadsThatShareIt) {
  constexpr uint64_t kWordsInMiB = 262144;
  constexpr uint64_t kCount =
      33 * kWordsInMiB + 3;  // Two parts that are read back, and a short one.
  output_ = MakeOutput(SharedSession(), kCount * sizeof(uint32_t), Repeats(right_));
  Launch(right_, Check::kFull);
  for (const uint64_t index :
       {16 * kWordsInMiB, 20 * kWordsInMiB - 1, 31 * kWordsInMiB, kCount - 1}) {
    const uint32_t zero = 0;
    WriteRepeating(SharedSession(), output_->buffer(), std::as_bytes(std::span(right_)));
    SharedSession().queue().enqueueWriteBuffer(output_->buffer().handle, CL_TRUE,
                                               index * sizeof zero, sizeof zero, &zero);
    try {
      output_->Inspect(Check::kFull);
      FAIL() << index;
    } catch (const WrongOutput& error) {
      EXPECT_EQ(error.what(), fmt::format("element {} is 0, not {}", index, index % kWords + 1));
    }
  }
}

TEST_F(OutputTest, TheFullCheckNamesTheElement) {
  right_.back() = 0;
  try {
    Launch(right_, Check::kFull);
    FAIL();
  } catch (const WrongOutput& error) {
    EXPECT_STREQ(error.what(), "element 40000 is 0, not 40001");
  }
}

}  // namespace
}  // namespace clgauge
