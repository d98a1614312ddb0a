// Runner runs the benchmarks' bodies. It owns the device and its session, and turns the exceptions
// that a body throws into skips and failures.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/measure/result.h"
#include "support/measure/session.h"

namespace clgauge {

// Tells clgauge::Main when each repetition begins and ends. Google Benchmark tells a reporter
// nothing until a case's last repetition has ended, which is too late to name a case that hangs, or
// to save its earlier repetitions.
class Listener {
 public:
  struct Start {
    std::string case_name;
    // This repetition's result, from a case process that later crashed. Reuse it instead of
    // measuring again.
    std::optional<Result> earlier;
  };

  virtual ~Listener() = default;
  virtual Start Begin(const std::string& registered_name,
                      const std::vector<int64_t>& arguments) = 0;
  // Called after Begin, once the device has a session.
  virtual void BeforeBody(Session& /*session*/) {}
  virtual void Progress() = 0;
  // `result` is unset if the body ran Google Benchmark's loop itself, instead of calling Measure.
  virtual void End(const std::optional<Result>& result) = 0;
};

class Runner {
 public:
  using Body = std::function<std::optional<Result>()>;

  // The new runner becomes the one that Current returns.
  Runner(Device device, Settings settings, Listener* listener);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  // If the program has made no runner, this makes one for the device that CLGAUGE_DEVICE names.
  // Throws UsageError.
  static Runner& Current();

  Listener* listener() const { return listener_; }
  // Whether the last attempt to create a session failed. Some drivers then refuse contexts for the
  // rest of the process.
  bool refuses_contexts() const { return refuses_contexts_; }
  // Call this only from a benchmark's body.
  Session& session() const { return *session_; }

  // Replaces a used session with a new one, at most once. Call this only from a benchmark's body,
  // before the body holds any object from the session.
  void RenewSessionOnce();

  // Turns whatever the body throws into a skip or a failure.
  std::optional<Result> Run(const Body& body);
  // Call this after the last case, because a runner might never be destroyed.
  void EmptyReuseCache();

 private:
  void BeginCase();
  std::optional<Result> Attempt(const Body& body);
  Result SkippedIfAlive(SkipKind kind, const std::string& reason);

  Device device_;
  Settings settings_;
  Listener* listener_;
  std::unique_ptr<Session> session_;
  bool refuses_contexts_ = false;
  bool session_is_new_ = true;  // The running case is the session's first.
  bool has_renewed_ = false;
};

}  // namespace clgauge
