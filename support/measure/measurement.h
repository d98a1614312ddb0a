// Measures one case: chooses its variant, sizes its workload, takes the samples and makes its row.
#pragma once

#include <cstdint>
#include <functional>

#include "support/measure/result.h"
#include "support/measure/session.h"
#include "support/measure/variant.h"
#include "support/measure/workload.h"

namespace clgauge {

struct Trial {
  Variant variant;
  uint64_t scale = 1;  // A workload that `can_grow` should do work in proportion to this.
  // True when a workload that `can_share_device` must fit in a time slice of a shared GPU. One
  // that is usually of a fixed size should then start small, and grow with `scale`.
  bool is_brief = false;
};

using PrepareWorkload = std::function<Workload(const Trial&)>;

// Throws whatever keeps the case from a checked figure.
Result MeasureBestVariant(Session& session, const Tuning& tuning, const PrepareWorkload& prepare);

}  // namespace clgauge
