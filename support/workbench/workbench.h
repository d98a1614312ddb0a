// What the cases of users' kernels share: the job, the driver, the reference and the tuning file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/job/job.h"
#include "support/workbench/build_pool.h"
#include "support/workbench/reference_run.h"
#include "support/workbench/tuning_file.h"
#include "support/workbench/worker_client.h"

namespace clgauge::drive {

struct KernelRef {
  size_t source = 0;
  KernelInfo info;
};

class Workbench {
 public:
  // Builds the sources. Throws UsageError if the flags do not suit them.
  Workbench(Job job, const Settings& sampling, const Device& device);

  const Job& job() const { return job_; }
  WorkerClient& driver() { return *driver_; }
  BuildPool& pool() { return pool_ ? *pool_ : pool_.emplace(*driver_); }
  // Null without --tune-out.
  TuningFile* tuning_file() { return tuning_file_ ? &*tuning_file_ : nullptr; }
  // The first configuration that builds, which is what a kernel gets when it is not tuned.
  const Assignment& base_defines() const { return base_defines_; }

  bool HasReference() const { return reference_.has_value(); }
  bool IsReference(const KernelRef& kernel) const;
  // The tuned defines that can change the kernel or its launch.
  std::set<std::string> TunedDefinesOf(const KernelRef& kernel) const;
  // The part of `point` that can.
  Assignment SweptPartOf(const KernelRef& kernel, const Assignment& point) const;

  // Without the reference's inputs. Throws UsageError.
  Subject SubjectFor(const KernelRef& kernel, const Assignment& point,
                     const Assignment& defines) const;
  // With them, and with the base defines.
  Subject CheckedSubjectFor(const KernelRef& kernel, const Assignment& point);
  const Reply& ReferencePlan(const Assignment& point);
  // Unset without a reference, or if it has no launch.
  std::optional<Reference> ReferenceAt(const Assignment& point);
  // Only the latest is kept. Its plan must have passed.
  const ReferenceRun& RunReference(const Assignment& point);
  // Runs a launch once more, on inputs of a wider range, against the reference's answer to those.
  // A pass has, as its message, the label's words for all the inputs that were tried.
  Reply CheckOnWiderInputs(const Subject& subject, const LaunchSpec& launch,
                           const Assignment& point);

 private:
  Reply PlanReference(const Assignment& point);
  void ChooseBaseDefines();
  void FindReference(const std::string& path, const std::string& name);
  TuningFile::Basis TuningBasis();

  Job job_;
  std::unique_ptr<WorkerClient> driver_;
  Assignment base_defines_;
  std::optional<KernelRef> reference_;
  std::map<Assignment, Reply> reference_plans_;
  Assignment reference_point_;
  std::optional<ReferenceRun> reference_run_;
  std::optional<ReferenceRun> wider_run_;  // At the same point, once it is needed.
  bool has_explained_inputs_ = false;
  std::optional<BuildPool> pool_;
  std::optional<TuningFile> tuning_file_;
};

}  // namespace clgauge::drive
