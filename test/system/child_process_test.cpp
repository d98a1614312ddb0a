#include "support/system/child_process.h"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <thread>

#include "support/system/process_pool.h"
#include "support/system/units.h"
#include "test/system/helpers.h"

namespace clgauge {
namespace {

TEST(ChildProcess, CarriesAnyBytesAndExitsWhenStopped) {
  ChildProcess child;
  for (const std::string& bytes : {std::string(), std::string(kMiB, '\xff')}) {
    EXPECT_TRUE(Order(child, bytes) == bytes);
  }
  EXPECT_TRUE(child.Stop().Succeeded());
  EXPECT_FALSE(child.IsRunning());
}

TEST(ChildProcess, SaysHowAChildEndedAndRestarts) {
  ChildProcess child;
  EXPECT_FALSE(Order(child, "hang", {.relaxed_seconds = 0.1}));
  EXPECT_TRUE(child.end().timed_out);
  EXPECT_FALSE(Order(child, "crash"));
  EXPECT_NE(child.end().signal, 0);
  EXPECT_FALSE(child.end().timed_out);
  EXPECT_FALSE(Order(child, "exit"));
  EXPECT_EQ(Describe(child.end()), "exit status 3");
  EXPECT_FALSE(Order(child, "garbage"));
  EXPECT_FALSE(child.IsRunning());
  EXPECT_EQ(Order(child, "hello"), "hello");
}

TEST(ChildProcess, AHeartbeatRestartsTheTimeoutAndChoosesItsLimit) {
  ChildProcess child;
  EXPECT_EQ(Order(child, "work", {.strict_seconds = 1}), "work");
  child.Send(std::string("strict hang"));
  Timeout timeout{.strict_seconds = 0.1};
  EXPECT_FALSE(child.Receive<std::string>(timeout));
  EXPECT_TRUE(child.end().timed_out);
  EXPECT_EQ(timeout.limit, TimeLimit::kStrict);
}

TEST(ChildProcess, TimeInWhichTheParentIsHeldUpDoesNotCount) {
  ChildProcess child;
  child.Start({SCRIPTED_CHILD});
  Timeout timeout{.relaxed_seconds = 0.19};
  int polls = 0;
  child.Receive<std::string>(timeout, [&] {
    if (++polls == 1) std::this_thread::sleep_for(std::chrono::milliseconds(300));
  });
  EXPECT_EQ(polls, 4);
}

TEST(ChildProcess, GetsItsArgumentsUnchanged) {
  const std::vector<std::string> words = {"",  "two words",    R"(a\"b\\" c\)",
                                          "*", "%PATH% $HOME", "結果"};
  std::vector<std::string> command = words;
  command.insert(command.begin(), SCRIPTED_CHILD);
  ChildProcess child;
  child.Start(command);
  for (const std::string& word : words) EXPECT_EQ(Order(child, "next argument"), word);
}

TEST(MessageFormat, KeepsAVariantsAlternativeAndInfinity) {
  using Either = std::variant<std::string, std::optional<double>>;
  for (const Either& sent : {Either("\xff"), Either(HUGE_VAL), Either(std::nullopt)}) {
    EXPECT_TRUE(Decode<Either>(Encode(sent)) == sent);
  }
}

TEST(ProcessPool, TheOtherChildrenTakeOverALostOnesJobs) {
  for (const bool spreads_out : {false, true}) {
    std::vector<ChildProcess> children(3);
    std::vector<ChildProcess*> pool;
    for (ChildProcess& child : children) pool.emplace_back(&child)->Start({SCRIPTED_CHILD});
    std::vector<std::atomic<int>> runs(20);
    const auto run = [&](size_t child, size_t job) {
      EXPECT_TRUE(children[child].IsRunning());
      Order(children[child], job == 1 ? "crash" : "hello");
      ++runs[job];
    };
    RunInPool(pool,
              {runs.size(), run, [] { return true; }, {}, spreads_out, /*stops_children=*/true});
    for (const std::atomic<int>& count : runs) EXPECT_EQ(count, 1);
    for (const ChildProcess& child : children) EXPECT_FALSE(child.IsRunning());
  }
}

TEST(ProcessPool, PreparesOneChildAtATimeWhileTheOthersWork) {
  std::vector<ChildProcess> children(3);
  std::vector<ChildProcess*> pool;
  for (ChildProcess& child : children) pool.emplace_back(&child)->Start({SCRIPTED_CHILD});
  std::vector<size_t> prepared;
  std::atomic<bool> second_has_begun = false;
  std::vector<size_t> workers;
  std::atomic<int> runs = 0;
  const auto prepare = [&](size_t child) {
    prepared.push_back(child);
    if (prepared.size() == 1) return;
    second_has_begun = true;
    while (runs < 5) std::this_thread::yield();
  };
  const auto run = [&](size_t child, size_t /*job*/) {
    while (!second_has_begun) std::this_thread::yield();
    workers.push_back(child);
    ++runs;
  };
  RunInPool(pool, {5, run, [] { return true; }, prepare});
  ASSERT_EQ(prepared.size(), 2);  // No job was left for the third.
  EXPECT_EQ(workers, std::vector(5, prepared.front()));
}

TEST(ProcessPool, PreparesNoChildAfterOneIsLostThere) {
  std::vector<ChildProcess> children(2);
  std::vector<ChildProcess*> pool;
  for (ChildProcess& child : children) pool.emplace_back(&child)->Start({SCRIPTED_CHILD});
  int prepared = 0;
  const auto prepare = [&](size_t child) {
    ++prepared;
    Order(children[child], "crash");
  };
  RunInPool(pool, {1, [](size_t, size_t) { ADD_FAILURE(); }, [] { return true; }, prepare});
  EXPECT_EQ(prepared, 1);
}

TEST(ProcessPool, StartsNoJobAfterItIsToldToStop) {
  ChildProcess child;
  child.Start({SCRIPTED_CHILD});
  std::atomic<int> runs = 0;
  const auto run = [&](size_t /*child*/, size_t /*job*/) {
    ++runs;
    Order(child, "work");
  };
  RunInPool({&child}, {5, run, [&] { return runs == 0; }});
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(child.IsRunning());
}

}  // namespace
}  // namespace clgauge
