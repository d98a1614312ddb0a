#include "support/workbench/worker/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <list>
#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "support/measure/sampler.h"
#include "support/opencl/buffer.h"
#include "support/opencl/errors.h"
#include "support/opencl/startup.h"
#include "support/planner/count/work_count.h"
#include "support/planner/planner.h"
#include "support/system/child_process.h"
#include "support/system/log.h"
#include "support/system/memory.h"
#include "support/system/muted_errors.h"
#include "support/system/signals.h"
#include "support/system/usage_error.h"
#include "support/workbench/worker/checks.h"
#include "support/workbench/worker/choose_launch.h"
#include "support/workbench/worker/input_study.h"
#include "support/workbench/worker/user_program.h"

namespace clgauge::drive {
namespace {

constexpr size_t kProgramsKept = 16;

// Runs `step`. An OpenCL error while the kernel is running becomes a crash of that kernel; any
// other error passes through.
template <typename Step>
auto NoticingCrash(const DeviceLaunch& launch, const Step& step) {
  try {
    return step();
  } catch (const cl::Error& error) {
    if (!launch.is_running() || LacksMemory(error)) throw;
    throw KernelFailure(KernelOutcome::kCrash,
                        "the device gave up on the kernel: " + Describe(error));
  }
}

void DumpIfWrong(AnswerCheck& check, const DeviceLaunch& launch, const Request& request) {
  if (request.dump_prefix.empty()) return;
  check.OnWrong([&launch, &request](const Contents& outputs) {
    DumpOutputs(launch, outputs, request.dump_prefix, request.settings.dump_suffix);
  });
}

using ProgramKey = std::pair<size_t, std::string>;  // A source, and its options.

class Worker {
 public:
  Worker(Device device, Channel parent) : device_(std::move(device)), parent_(parent) {}

  void Serve() {
    while (true) {
      Reply reply;
      try {
        // Decoding parses the --arg settings, so it can throw UsageError too.
        const std::optional<Request> request = parent_.Receive<Request>();
        if (!request) return;
        Handle(*request, reply);
      } catch (const KernelFailure& failure) {
        reply.outcome = failure.outcome;
        reply.message = failure.what();
      } catch (const UsageError& error) {
        reply = {.kind = Reply::kBadUsage, .message = error.what()};
      } catch (const std::system_error& error) {
        reply = {.kind = Reply::kCannotWrite, .message = error.what()};
      } catch (const std::exception& error) {
        const auto* failed_call = dynamic_cast<const cl::Error*>(&error);
        const auto* skip = dynamic_cast<const Skip*>(&error);
        const bool is_busy = skip != nullptr && skip->kind == SkipKind::kBusy;
        reply.outcome = is_busy ? KernelOutcome::kBusy : KernelOutcome::kClError;
        reply.lacks_memory = failed_call != nullptr && LacksMemory(*failed_call);
        reply.message = Describe(error);
      }
      parent_.Send(reply);
    }
  }

 private:
  void Handle(const Request& request, Reply& reply) {
    phase_ = TimeLimit::kRelaxed;
    if (!session_) {
      session_.emplace(device_, request.settings.sampling, [this] { Announce(phase_); });
      probe_.emplace(*session_);
    }
    if (request.kind == Request::kRaiseClock) {
      session_->ramp().Raise();
      return;
    }
    UserProgram* program = ProgramFor(request);
    if (program == nullptr) {
      reply.kind = Reply::kNeedsSource;
      return;
    }
    if (request.kind == Request::kInspect) return Inspect(*program, request.settings, reply);
    if (!program->HasKernel(request.kernel)) {
      throw KernelFailure(KernelOutcome::kNoKernels,
                          "the source then has no kernel " + request.kernel);
    }
    const LaunchProblem problem = ProblemOf(program->Model(request.kernel), device_, request);
    if (request.kind == Request::kMatch) return;
    if (request.kind == Request::kTry) return Try(*program, problem, request, reply);
    if (request.kind == Request::kAnswerWider || request.kind == Request::kCheckWider) {
      return RunOnWiderInputs(*program, problem, request, reply);
    }
    if (request.kind != Request::kPlan) return Measure(*program, problem, request, reply);
    PlanWithRoom(problem, request, reply);
    if (request.studies_buffers) StudyParameters(problem, reply.parameters);
    if (!request.settings.plans_for_trial) return;
    session_->harness();
    KeepFreedMemory();
    // Only CPU drivers need this, as they compile at the first launch. On a GPU, the check would
    // take as long as the trial itself.
    reply.is_known_to_end = device_.IsCpu() && IsKnownToEnd(problem, reply.launch);
  }

  // A kernel may correctly access more of a buffer than the reference did with its data, as by
  // summing every bin of a histogram. If the buffer's length was a guess, plan again with more.
  void PlanWithRoom(const LaunchProblem& problem, const Request& request, Reply& reply) {
    const std::vector<std::string> guessed =
        request.reference ? GuessedLengths(*request.reference) : std::vector<std::string>{};
    try {
      return ChooseLaunch(problem, device_, request.settings, planner_.Absence(), reply);
    } catch (const KernelFailure& failure) {
      if (failure.outcome != KernelOutcome::kOutOfBounds || guessed.empty()) throw;
    }
    const auto is_guessed = [&](const ArgSpec& spec) {
      return std::find(guessed.begin(), guessed.end(), spec.name) != guessed.end();
    };
    LaunchProblem roomier = problem;
    for (ArgSpec& spec : roomier.given.args) {
      if (is_guessed(spec)) spec.length.clear();
    }
    ChooseLaunch(roomier, device_, request.settings, planner_.Absence(), reply);
    for (ArgSpec& spec : reply.launch.args) {
      if (is_guessed(spec))
        spec.length = std::max(spec.length, problem.given.Spec(spec.name).length);
    }
  }

  void RunOnWiderInputs(const UserProgram& program, const LaunchProblem& problem,
                        const Request& request, Reply& reply) {
    const bool gives_answers = request.kind == Request::kAnswerWider;
    LaunchSpec wider = request.launch;
    wider.args.insert(wider.args.end(), request.wider.begin(), request.wider.end());
    reply.took_wider = TakesAnyValues(problem.kernel, request.wider) &&
                       (!gives_answers || IsWellDefined(problem, wider));
    if (!reply.took_wider) return;
    KernelSettings settings = request.settings;
    settings.tolerance.is_coarse = true;
    const Answers answers = gives_answers ? Answers{} : request.answers;
    const auto launch =
        NewLaunch(program, problem.kernel.signature, wider, settings, answers, false);
    AnswerCheck check(*launch, answers, settings);
    DumpIfWrong(check, *launch, request);
    const Contents outputs =
        NoticingCrash(*launch, [&] { return OutputsOfOneRun(*session_, *launch); });
    check.Require(outputs);
    if (gives_answers) SaveAnswers(*launch, outputs, request.answers);
  }

  void Measure(const UserProgram& program, const LaunchProblem& problem, const Request& request,
               Reply& reply) {
    const KernelSettings& settings = request.settings;
    const bool gives_answers = request.kind == Request::kAnswer;
    const Answers answers = gives_answers ? Answers{} : request.answers;
    reply.launch = settings.sweep_local && !gives_answers ? FastestShape(program, problem, request)
                                                          : request.launch;
    const auto launch = NewLaunch(program, problem.kernel.signature, reply.launch, settings,
                                  answers, IsKnownToEnd(problem, reply.launch));
    AnswerCheck check(*launch, answers, gives_answers ? KernelSettings{} : settings);
    DumpIfWrong(check, *launch, request);
    const Measurement measured = NoticingCrash(*launch, [&] {
      if (request.kind == Request::kDrive) return DriveAsCldrive(*session_, *launch);
      return MeasureAgainstFirstRuns(*session_, *launch, check, [&] {
        return !gives_answers && SearchesInVain(problem, reply.launch);
      });
    });
    reply.timings = measured.timings;
    if (request.kind == Request::kDrive) {
      reply.runs = RunsOf(*session_, measured.timings);
    } else {
      reply.work = CountWork(problem, reply.launch);
      reply.synthetic_data = GeneratedBuffersThatSteer(problem.kernel, reply.launch);
      reply.is_for_one_group = problem.kernel.code && !problem.kernel.usage.GroupsDiffer();
    }
    if (gives_answers) SaveAnswers(*launch, measured.outputs, request.answers);
    if (!request.dump_prefix.empty()) {
      DumpOutputs(*launch, measured.outputs, request.dump_prefix, settings.dump_suffix);
    }
  }

  void Try(const UserProgram& program, const LaunchProblem& problem, const Request& request,
           Reply& reply) {
    const auto launch = NewLaunch(program, problem.kernel.signature, request.launch,
                                  request.settings, request.answers, request.is_known_to_end);
    AnswerCheck check(*launch, request.answers, request.settings);
    try {
      reply.timings = NoticingCrash(
          *launch, [&] { return TryAgainstBest(*session_, *launch, check, request.best_ns); });
    } catch (const cl::Error& error) {
      if (!IsRefusedLaunch(error)) throw;
      session_->RequireResponse();  // If the device still works, keep this worker.
      throw KernelFailure(KernelOutcome::kInvalidParams, Describe(error));
    }
  }

  // Restarts the parent's timeout: strict during a launch, and relaxed otherwise.
  void Announce(TimeLimit phase) {
    phase_ = phase;
    parent_.Heartbeat(phase);
  }

  UserProgram* ProgramFor(const Request& request) {
    const ProgramKey key(request.source, request.settings.build_options);
    const auto kept = std::find_if(programs_.begin(), programs_.end(),
                                   [&](const auto& entry) { return entry.first == key; });
    if (kept != programs_.end()) return &kept->second;
    if (!request.file) return nullptr;
    if (programs_.size() == kProgramsKept) programs_.pop_back();
    Translation translation =
        Translate(*request.file, request.settings.build_options, planner_, *probe_);
    const MutedStandardError muted(request.settings.mutes_builds);
    return &programs_.emplace_front(key, UserProgram(*session_, std::move(translation), planner_))
                .second;
  }

  void Inspect(UserProgram& program, const KernelSettings& settings, Reply& reply) {
    reply.source_digest = program.digest();
    if (!planner_.Absence().empty()) {
      reply.message = "no launch is worked out or checked, since " + planner_.Absence();
    }
    if (program.signatures().empty())
      throw KernelFailure(KernelOutcome::kNoKernels, "the file has no kernel");
    for (const Signature& signature : program.signatures()) {
      KernelInfo info{signature.name, {}, signature.local_memory, signature.private_memory};
      for (const Parameter& parameter : signature.parameters)
        info.parameters.push_back(parameter.name);
      reply.kernels.push_back(info);
      const bool names_parameters =
          !settings.given.args.empty() || !settings.expected_files.empty();
      if (!names_parameters || !settings.Selects(signature.name)) continue;
      const KernelModel& model = program.Model(signature.name);
      CheckArgSpecs(model.signature, settings.given);
      CheckExpectedFiles(model, settings);
    }
  }

  LaunchSpec FastestShape(const UserProgram& program, const LaunchProblem& problem,
                          const Request& request) {
    std::map<std::string, LaunchSpec> shapes = {
        {FormatSizes(request.launch.local), request.launch}};
    Axis axis{.name = "lsize", .on_gpu = {shapes.begin()->first}};
    for (const LaunchSpec& other : PlanOtherShapes(problem, request.launch)) {
      shapes.emplace(axis.on_gpu.emplace_back(FormatSizes(other.local)), other);
    }
    std::map<std::string, std::string> choices;
    const Variant best = Tune({request.kernel, {axis}}, choices, [&](const Variant& variant) {
      const LaunchSpec& shape = shapes.at(variant["lsize"]);
      const auto launch = NewLaunch(program, problem.kernel.signature, shape, request.settings,
                                    request.answers, IsKnownToEnd(problem, shape));
      AnswerCheck check(*launch, request.answers, request.settings);
      try {
        return NoticingCrash(*launch, [&] {
          return TrialCost(*session_, request.kernel, variant, [&] {
            Workload workload =
                launch->AsWorkload([&](const Contents& outputs) { check.Require(outputs); });
            RunOnce(*session_, workload);  // Some drivers compile for each shape.
            return workload;
          });
        });
      } catch (const KernelFailure& failure) {
        if (failure.outcome != KernelOutcome::kWrongOutput) throw;
        return std::numeric_limits<double>::infinity();  // If all are wrong, measuring one says so.
      }
    });
    return shapes.at(best["lsize"]);
  }

  std::unique_ptr<DeviceLaunch> NewLaunch(const UserProgram& program, const Signature& signature,
                                          const LaunchSpec& launch, const KernelSettings& settings,
                                          const Answers& answers, bool is_known_to_end) {
    session_->audit();  // Not under the kernel's time limit.
    // Some drivers compile at the first launch, for many seconds. Where the kernel itself is known
    // to be short, that launch gets the time limit of a build.
    auto announce = [this, exempt = is_known_to_end](TimeLimit kind) mutable {
      if (!std::exchange(exempt, false)) Announce(kind);
    };
    return std::make_unique<DeviceLaunch>(*session_, program.NewKernel(signature.name), signature,
                                          launch, settings, announce, answers.inputs);
  }

  Device device_;
  Channel parent_;
  TimeLimit phase_ = TimeLimit::kRelaxed;
  std::optional<Session> session_;
  std::optional<DialectProbe> probe_;
  PlannerClient planner_;
  std::list<std::pair<ProgramKey, UserProgram>> programs_;
};

}  // namespace

void ServeIfWorker(int argc, char** argv) {
  if (argc != 4 || std::string_view(argv[1]) != kWorkerFlag) return;
  StartProgram(argc, argv);
  try {
    const std::vector<Platform> platforms = DiscoverPlatforms();
    for (const Device& device : platforms.at(std::stoul(argv[2])).devices) {
      if (device.index_in_platform != std::stoi(argv[3])) continue;
      Worker worker(device, Channel::ToParent());
      worker.Serve();
      ExitNow(0);
    }
  } catch (const std::exception& error) {
    Log("The worker cannot use the device: {}\n", Describe(error));
  }
  ExitNow(1);
}

}  // namespace clgauge::drive
