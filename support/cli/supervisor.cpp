#include "support/cli/supervisor.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "support/cli/case_process.h"
#include "support/cli/relay.h"
#include "support/cli/run_record.h"
#include "support/system/log.h"
#include "support/system/signals.h"
#include "support/system/worker_process.h"

namespace clgauge {
namespace {

constexpr double kSliceSeconds = 0.05;

// How far one process has come.
struct Attempt {
  bool has_agenda = false;
  bool timed = false;
  std::optional<Row> running;
  std::optional<message::Done> done;
  std::string loss;  // Why it ended without that, or badly after it.

  const std::string& Cause() const { return done && !done->error.empty() ? done->error : loss; }
};

class Supervisor {
 public:
  Supervisor(const Options& options, OutputFile out)
      : options_(options), program_(ProgramName(options.arguments)), out_(std::move(out)) {}

  int Run() {
    for (message::Assignment assignment;;) {
      const Attempt attempt = RunProcess(assignment);
      if (!record_) return EndBeforeAnyCase(attempt);
      if (!record_->CanWrite()) return Close(record_->RemainingCases().empty());
      if (!attempt.has_agenda) {
        return GiveUp(fmt::format("{} is gone ({})", assignment.device.Title(), attempt.Cause()));
      }
      if ((attempt.done && attempt.done->status == 0) || record_->RemainingCases().empty()) {
        return EndAfterLastCase(attempt);
      }

      const bool in_order = !options_.repetitions.interleave || !assignment.may_interleave;
      const bool is_blamed = FailLostCase(attempt, in_order);
      const bool may_interleave = assignment.may_interleave && is_blamed;
      assignment = record_->NextAssignment();
      assignment.may_interleave = may_interleave;
      if (assignment.remaining.empty()) return Close(true);
    }
  }

 private:
  Attempt RunProcess(const message::Assignment& assignment) {
    std::vector<std::string> command = options_.arguments;
    command.front() = kCaseProcessFlag;
    command.insert(command.begin(), OwnExecutable());
    // In our group, so that Ctrl-Z stops the measuring too.
    WorkerProcess process(command, /*own_group=*/false);
    process.channel().Send(message::Encode(assignment));
    Attempt attempt;
    while (!attempt.done && attempt.loss.empty() && (!record_ || record_->CanWrite())) {
      if (std::optional<message::Message> message = Await(process, attempt)) {
        std::visit([&](auto& body) { Take(attempt, std::move(body)); }, *message);
      }
    }
    const ProcessEnd end = process.Stop(attempt.done ? 4 * WorkerProcess::kGraceSeconds : 0);
    // A crash at exit, or a sanitizer's report of leaks, comes after the last message.
    if (attempt.done && (end.status != 0 || end.signal != 0)) {
      attempt.loss = "the process ended with " + Describe(end);
    }
    return attempt;
  }

  std::optional<message::Message> Await(WorkerProcess& process, Attempt& attempt) {
    const double limit = options_.settings.timeout_seconds + kHeartbeatInterval.count();
    // Waits are counted, since a clock would also count the time for which Ctrl-Z holds us.
    for (int64_t waits = 1;; ++waits) {
      const bool has_ended = process.HasEnded();
      const bool has_news = process.channel().Wait(has_ended ? 0 : kSliceSeconds);
      if (PendingInterrupt() != 0) Interrupt(PendingInterrupt());
      if (has_news) {
        try {
          return message::Decode(process.channel().Receive().value());
        } catch (const std::exception&) {
          break;
        }
      }
      if (has_ended) break;
      if (attempt.timed && static_cast<double>(waits) * kSliceSeconds > limit) {
        attempt.loss = fmt::format("timed out: the driver made no progress for {} s (--timeout)",
                                   options_.settings.timeout_seconds);
        return std::nullopt;
      }
    }
    const ProcessEnd end = process.Stop(WorkerProcess::kGraceSeconds);
    if (IsInterrupt(end.signal)) Interrupt(end.signal);
    attempt.loss = end.signal != 0 ? "crashed with " + Describe(end)
                                   : "the driver or the benchmark called exit()";
    return std::nullopt;
  }

  static void Take(Attempt& attempt, const message::Assignment& /*ours*/) {
    attempt.loss = "the process sent nonsense";
  }
  static void Take(Attempt& attempt, message::Heartbeat beat) { attempt.timed = beat.timed; }
  static void Take(Attempt& attempt, message::Done done) { attempt.done = std::move(done); }

  void Take(Attempt& attempt, const message::Agenda& agenda) {
    if (!record_) record_.emplace(options_, agenda, std::move(out_));
    attempt = {.has_agenda = true};
  }

  void Take(Attempt& attempt, const message::Begun& begun) {
    attempt.running = begun.row;
    attempt.timed = true;
    record_.value().ShowProgress(begun.row);
  }

  void Take(Attempt& attempt, message::Rows rows) {
    attempt.running.reset();
    record_.value().Add(std::move(rows));
    // The next case may be a plain benchmark, which gives no sign of progress.
    attempt.timed = record_.value().RemainingCases().empty();
  }

  // Nor does such a benchmark say when it begins, so it is known only by its place in the order.
  bool FailLostCase(const Attempt& attempt, bool in_order) {
    const std::vector<std::string> remaining = record_->RemainingCases();
    if (!attempt.running && !in_order) return false;
    const Row row = attempt.running.value_or(record_->NextRowOf(remaining.front()));
    record_->Add({.rows = {WithResult(row, Result::Failed(attempt.Cause()))}});
    return true;
  }

  int EndBeforeAnyCase(const Attempt& attempt) {
    if (!attempt.done && attempt.timed) {
      Log("{}: while looking for devices: {}\n"
          "To load one driver alone, set OCL_ICD_VENDORS to its .icd file.\n",
          program_, attempt.loss);
      return 1;
    }
    const message::Done done =
        attempt.done.value_or(message::Done{1, "", "before the first case: " + attempt.loss});
    if (done.error.empty()) {
      out_.Finish(done.reply);
    } else {
      Log("{}: {}\n", program_, done.error);
    }
    return done.status == 0 && !attempt.loss.empty() ? 1 : done.status;
  }

  // The driver may still crash or hang while it frees what the last case left.
  int EndAfterLastCase(const Attempt& attempt) {
    const int status = Close(true);
    if (attempt.Cause().empty()) return status;
    Log("{}: after the last case: {}; every row is kept\n", program_, attempt.Cause());
    return 1;
  }

  int Close(bool finished) { return record_->Close(finished) && finished ? 0 : 1; }

  int GiveUp(const std::string& cause) {
    const size_t left = record_->RemainingCases().size();
    Close(false);
    Log("{}: {}; the finished rows are kept, and {} case{} not run\n", program_, cause, left,
        left == 1 ? " was" : "s were");
    return 1;
  }

  [[noreturn]] void Interrupt(int signal) {
    if (record_) GiveUp("stopped by " + Describe(ProcessEnd{.signal = signal}));
    DieBy(signal);
  }

  const Options& options_;
  std::string program_;
  OutputFile out_;  // Until the record takes it.
  std::optional<RunRecord> record_;
};

}  // namespace

int Supervise(const Options& options, OutputFile standard_output) {
  DeferInterrupts();
  const int status = Supervisor(options, std::move(standard_output)).Run();
  if (PendingInterrupt() != 0) DieBy(PendingInterrupt());
  return status;
}

}  // namespace clgauge
