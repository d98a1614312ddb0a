#include "support/measure/near.h"

#include <gtest/gtest.h>

#include <limits>

namespace clgauge {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// What the verifier says of `found`, which begins at element `first`; "" if it passes.
template <typename T>
std::string VerdictOf(const Verifier& verifier, const std::vector<T>& found, uint64_t first = 0) {
  try {
    verifier.verify(first * sizeof(T), std::as_bytes(std::span(found)));
  } catch (const WrongOutput& error) {
    return error.what();
  }
  return "";
}

TEST(Near, TheTolerancesAddAndFollowTheExpectedValue) {
  EXPECT_TRUE(IsNear(-127, -100, 0.25, 2));
  EXPECT_FALSE(IsNear(-127.5, -100, 0.25, 2));
  EXPECT_FALSE(IsNear(100, 60, 0.5, 0));
  EXPECT_TRUE(IsNear(-0.0, 0.0, 0, 0));
}

TEST(Near, NanAndInfinityMatchOnlyTheirLike) {
  for (const double wanted : {1e308, kInfinity, -kInfinity}) {
    for (const double found : {1e308, kInfinity, -kInfinity, kNan}) {
      EXPECT_EQ(IsNear(found, wanted, 1e9, 1e9), found == wanted) << found << " for " << wanted;
    }
  }
  EXPECT_TRUE(IsNear(kNan, kNan, 0, 0));
  EXPECT_FALSE(IsNear(1, kNan, 1e9, 1e9));
}

TEST(Near, RepeatsItsVectorFromAnyOffsetAndNamesTheElement) {
  const Verifier near = Near<float>({10, 20, 30}, 0, 0.5);
  EXPECT_EQ(VerdictOf<float>(near, {20.5, 30, 9.5, 20}, 4), "");
  EXPECT_EQ(VerdictOf<float>(near, {20, 30, 11}, 4),
            "element 6 is 11, not 10 within rtol 0 and atol 0.5");
  EXPECT_NE(VerdictOf<double>(Near<double>({1}, 1e-12, 0), {1 + 1e-11}), "");
}

TEST(Near, RefusesBadArguments) {
  EXPECT_THROW(Near<float>({}, 0, 0), std::invalid_argument);
  for (const double bad : {-1e-9, kNan, kInfinity}) {
    EXPECT_THROW(Near<float>({1}, bad, 0), std::invalid_argument) << bad;
    EXPECT_THROW(Near<double>({1}, 0, bad), std::invalid_argument) << bad;
  }
  EXPECT_THROW(VerdictOf<float>(Near<double>({1}, 0, 0), {1}), std::invalid_argument);
  EXPECT_THROW(VerdictOf<float>(Repeats<float>({}), {1}), std::invalid_argument);
}

}  // namespace
}  // namespace clgauge
