// Where the fixtures' bodies run: the device, its session, and the suite's one exception boundary.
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

// How clgauge::Main follows the cases. The library tells a reporter nothing until a case's last
// repetition has ended, which is too late to name a case that hangs, or to save what went before.
class Listener {
 public:
  struct Start {
    std::string case_name;
    std::optional<Result> earlier;  // From a process that has died since. It stands.
  };

  virtual ~Listener() = default;
  virtual Start Begin(const std::string& registered_name,
                      const std::vector<int64_t>& arguments) = 0;
  // After Begin, once the device has a session.
  virtual void BeforeBody(Session& /*session*/) {}
  virtual void Progress() = 0;
  // Unset if the body ran the library's loop itself.
  virtual void End(const std::optional<Result>& result) = 0;
};

class Runner {
 public:
  using Body = std::function<std::optional<Result>()>;

  // Becomes the current one.
  Runner(Device device, Settings settings, Listener* listener);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  // Where the program has made none, one on the device that CLGAUGE_DEVICE names. Throws
  // UsageError.
  static Runner& Current();

  Listener* listener() const { return listener_; }
  // Whether the last body could not even begin. Some drivers stay so for the rest of a process.
  bool refuses_contexts() const { return refuses_contexts_; }
  // Only within a body.
  Session& session() const { return *session_; }

  // Only within a body, and before it holds anything of the session's.
  void RenewSessionOnce();

  // Turns whatever the body throws into a skip or a failure.
  std::optional<Result> Run(const Body& body);
  // After the last case, since a runner may never be destroyed.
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
  bool session_is_new_ = true;  // The running case is its first.
  bool has_renewed_ = false;
};

}  // namespace clgauge
