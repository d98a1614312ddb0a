#include "support/measure/screening.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/measure/session.h"
#include "support/measure/statistics.h"

namespace clgauge {
namespace {

// The interval between tests while no other work is suspected. It is shorter than the 0.1 to 0.2 s
// for which two virtual CPUs may share a core, so that such a period always meets a test.
constexpr double kQuietRoundNs = 50e6;
// A longer sample could contain a whole burst of another process's work, so a test follows it even
// if no other work is suspected.
constexpr double kLongSampleNs = 10e6;
constexpr double kLongestTestNs = 250e6;

// A test is at least as long as a sample. So by the time that this many tests have been clean,
// almost certainly one round of samples was undisturbed too.
constexpr int kCleanTestsWanted = 5;
// Long tests average over another process's bursts, so two clean tests are enough if together they
// last this long.
constexpr double kLongCleanTestsNs = 100e6;

// Fewer tests might all miss another process's bursts, or all coincide with one.
constexpr size_t kTestsForAverage = 10;

// A round is kept if its median is at most kAsFastRatio * the fastest median + kAsFastSlackNs. The
// slack is for an H100's shortest launches, which take one of two distinct times.
constexpr double kAsFastRatio = 1.02;
constexpr double kAsFastSlackNs = 200;

// Calls `visit(round, first, end)` for each round that has samples.
template <typename Visit>
void ForEachRound(const std::vector<Round>& rounds, const Visit& visit) {
  for (size_t round = 0, first = 0; round < rounds.size(); first = rounds[round++].end) {
    if (first < rounds[round].end) visit(round, first, rounds[round].end);
  }
}

void AddRange(std::vector<size_t>& positions, size_t first, size_t end) {
  for (size_t position = first; position < end; ++position) positions.push_back(position);
}

template <typename T>
std::vector<T> ElementsAt(const std::vector<T>& all, const std::vector<size_t>& positions) {
  std::vector<T> chosen;
  chosen.reserve(positions.size());
  for (const size_t position : positions) chosen.push_back(all[position]);
  return chosen;
}

bool EndedClean(const Round& round) { return round.test.is_clean; }

}  // namespace

Choice FastestRounds(const std::vector<Round>& rounds, const std::vector<double>& times) {
  int clean = 0;
  double clean_ns = 0;
  for (const Round& round : rounds) {
    clean += EndedClean(round) ? 1 : 0;
    clean_ns += EndedClean(round) ? round.test.nanoseconds : 0;
  }
  if (clean < (clean_ns < kLongCleanTestsNs ? kCleanTestsWanted : 2)) return std::nullopt;

  std::vector<double> medians(rounds.size(), std::numeric_limits<double>::max());
  ForEachRound(rounds, [&](size_t round, size_t first, size_t end) {
    medians[round] = Median({times.data() + first, times.data() + end});
  });
  const double slowest_ns = kAsFastRatio * Least(medians) + kAsFastSlackNs;
  std::vector<size_t> kept;
  ForEachRound(rounds, [&](size_t round, size_t first, size_t end) {
    if (medians[round] <= slowest_ns) AddRange(kept, first, end);
  });
  return kept;
}

Choice AllUnlessSlowed(const std::vector<Round>& rounds, const std::vector<double>& times) {
  double total = 0;
  for (const Round& round : rounds) total += round.test.slowdown;
  if (total > kTolerableSlowdown * static_cast<double>(rounds.size())) return std::nullopt;
  std::vector<size_t> kept;
  AddRange(kept, 0, times.size());
  return kept;
}

Choice RoundsBetweenCleanTests(const std::vector<Round>& rounds,
                               const std::vector<double>& /*times*/) {
  // Require most tests to be clean. Under a steady load a test is clean now and then, although the
  // samples around it are disturbed.
  if (2 * std::ranges::count_if(rounds, EndedClean) <= std::ssize(rounds)) return std::nullopt;
  std::vector<size_t> kept;
  ForEachRound(rounds, [&](size_t round, size_t first, size_t end) {
    if (round > 0 && EndedClean(rounds[round - 1]) && EndedClean(rounds[round])) {
      AddRange(kept, first, end);
    }
  });
  return kept.empty() ? std::nullopt : Choice(kept);
}

bool IsSkippedWhenBusy(const Device& device, const Workload& workload) {
  return !device.IsCpu() && workload.clock != Clock::kHost;
}

Screening::Screening(Session& session, const Workload& workload, Enough enough)
    : session_(session),
      contention_(session.contention()),
      workload_(workload),
      enough_(std::move(enough)),
      is_timed_by_gpu_(IsSkippedWhenBusy(session.device(), workload)) {
  // Event-timed samples on a GPU reveal another process by how long they wait to start. Other
  // samples do not, so they need a test before the first one.
  if (contention_.is_watched() && !is_timed_by_gpu_) EndRound({});
}

bool Screening::IsOnAlert() const {
  return contention_.is_suspected() || !std::ranges::all_of(rounds_, EndedClean);
}

bool Screening::RoundIsOver(const std::vector<double>& times, bool has_enough) const {
  if (IsOnAlert()) {
    return (has_enough && !deadline_seconds_) || since_test_.Nanoseconds() >= kSeveralTimeSlicesNs;
  }
  if (is_timed_by_gpu_) return has_enough && (!rounds_.empty() || Least(times) > kLongSampleNs);
  return has_enough || since_test_.Nanoseconds() >= kQuietRoundNs;
}

void Screening::EndRound(const std::vector<double>& times) {
  double length_ns = kSeveralTimeSlicesNs;
  double margin = 1;
  if (is_timed_by_gpu_) {
    // Most figures need warm caches, so for them the GPU must be free for several time slices.
    const double shortest_ns = workload_.can_share_device ? 0 : kSeveralTimeSlicesNs;
    length_ns = std::clamp(Least(times) + filler_ns_, shortest_ns, kLongestTestNs);
    // Vary the length. Tests of one length could fall into step with another process, and always
    // miss its bursts.
    if (length_ns < kLongCleanTestsNs) margin += 0.25 * static_cast<double>(rounds_.size() % 3);
  }
  rounds_.push_back({times.size(), contention_.Test(length_ns, margin)});
  since_test_ = {};
  found_busy_ = !EndedClean(rounds_.back()) && length_ns >= kSeveralTimeSlicesNs &&
                contention_.has_stayed_busy();
}

Choice Screening::Choose(const std::vector<double>& times) const {
  if (session_.device().IsCpu()) return RoundsBetweenCleanTests(rounds_, times);
  const bool is_shared = session_.audit().is_shared() || !std::ranges::all_of(rounds_, EndedClean);
  if (is_shared && is_timed_by_gpu_) return FastestRounds(rounds_, times);
  if (is_shared && rounds_.size() < kTestsForAverage) return std::nullopt;
  return AllUnlessSlowed(rounds_, times);
}

bool Screening::IsDone(const std::vector<double>& times, double filler_ns) {
  filler_ns_ = filler_ns;
  const bool has_enough = enough_(times);
  if (found_busy_ || !contention_.is_watched()) return has_enough;
  if (!RoundIsOver(times, has_enough)) return has_enough && !IsOnAlert();
  EndRound(times);
  if (found_busy_) return has_enough || is_timed_by_gpu_;
  if (!has_enough) return false;

  const double seconds = since_start_.Seconds();
  if (!deadline_seconds_) deadline_seconds_ = seconds + std::max(kPatienceSeconds, 2 * seconds);
  const Choice choice = Choose(times);
  const bool is_settled = choice && enough_(ElementsAt(times, *choice));
  if (!is_settled && seconds < *deadline_seconds_) return false;
  choice_ = choice;
  found_busy_ = !choice;
  return true;
}

std::vector<Sample> Screening::Kept(const std::vector<Sample>& samples) const {
  return choice_ && !found_busy_ ? ElementsAt(samples, *choice_) : samples;
}

}  // namespace clgauge
