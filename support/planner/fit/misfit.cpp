#include "support/planner/fit/misfit.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace clgauge::drive {
namespace {

constexpr double kLeastSpareSize = 32;
// A larger problem comes of taking a total for a number of rows, or a hash's modulus for a row.
constexpr double kLargestImplied = 1 << 27;

// The farthest byte of some sites, and the dimension whose groups carry them farthest.
struct Reach {
  double low = HUGE_VAL;
  double end = 0;
  KnobSet loop_knobs = 0;
  size_t dimension = 0;
  double per_group = 0;

  void Add(const Site& site, size_t dimensions) {
    loop_knobs |= site.loop_knobs;
    for (const Run& run : site.runs) {
      low = std::min(low, run.low);
      end = std::max(end, run.end);
      for (size_t d = 0; d < dimensions; ++d) {
        if (run.slope.PerGroup(d) <= per_group) continue;
        dimension = d;
        per_group = run.slope.PerGroup(d);
      }
    }
  }
};

bool AnyRun(const Site& site, bool (*test)(const Slope&)) {
  return std::any_of(site.runs.begin(), site.runs.end(),
                     [&](const Run& run) { return test(run.slope); });
}

bool FollowsData(const Slope& slope) { return slope.Has(kDataCause); }

// An id that is cut into a row and a column should give more than one row.
void JudgeQuotients(Inquiry& inquiry) {
  for (const auto& [knobs, largest] : inquiry.survey.quotients) {
    if (largest > 1 || inquiry.AllGiven(knobs)) continue;
    const double side = std::exp2(std::floor(std::log2(CountOf(inquiry.launch.global)) / 2));
    inquiry.misfits.push_back({.ratio = side, .comes_first = true, .knobs = knobs});
  }
}

bool IsSpare(const Knob& knob) {
  return knob.role == sim::Role::kUnused && knob.lanes == 1 && knob.field.name.empty();
}

// The sizes that the kernel is given and ignores, and their product.
std::pair<KnobSet, double> StatedSpares(const Inquiry& inquiry) {
  KnobSet spares = 0;
  double product = 1;
  for (size_t k = 0; k < inquiry.knobs.size(); ++k) {
    if (!IsSpare(inquiry.knobs[k]) || !inquiry.knobs[k].given || inquiry.survey.values[k] < 2)
      continue;
    spares |= KnobSet{1} << k;
    product *= inquiry.survey.values[k];
  }
  return {spares, product};
}

// Asks for `groups` in the first dimension, which need not be whole.
void AskForGroups(Inquiry& inquiry, KnobSet knobs, double groups, bool is_stated) {
  inquiry.governors[0] |= knobs;
  const auto side = static_cast<double>(inquiry.launch.local[0]);
  const double items = std::round(groups * side);
  const double launched = inquiry.Groups(0) * side;
  if (items == launched || items < 1) return;
  const bool falls_short = is_stated && items > launched;
  inquiry.misfits.push_back({.kind = falls_short ? Misfit::kUncovered : Misfit::kCustom,
                             .ratio = items / launched,
                             .certain = falls_short,
                             .knobs = knobs,
                             .dimension = 0,
                             .groups = std::ceil(items / side),
                             .items = items});
}

// Where a flat id is cut into rows and nothing tests it, sizes that the kernel ignores count the
// rows, and the launch has at least one. Returns whether that is so.
bool JudgeFlatRows(Inquiry& inquiry) {
  const Cut& row = inquiry.survey.widest_cut;
  const double row_items = row.groups * static_cast<double>(inquiry.launch.local[0]);
  if (row.knobs == 0 || row_items > kLargestImplied) return false;
  const bool is_free = inquiry.governors[0] == 0 && inquiry.AllGiven(row.knobs);
  if (const auto [spares, rows] = StatedSpares(inquiry); spares != 0) {
    if (rows * row_items > kLargestImplied && std::fmod(rows, row_items) == 0) return false;
    if (inquiry.governors[0] == 0)
      AskForGroups(inquiry, spares | row.knobs, rows * row.groups, true);
    return true;
  }
  if (is_free && inquiry.Groups(0) < row.groups) AskForGroups(inquiry, row.knobs, row.groups, true);
  const double rows = std::max(1.0, std::round(inquiry.Groups(0) / row.groups));
  if (const auto spare = SpareKnob(inquiry); spare && inquiry.survey.values[*spare] != rows) {
    inquiry.misfits.push_back(
        {.ratio = 2, .knobs = KnobSet{1} << *spare, .settings = {{*spare, rows}}});
  }
  return true;
}

// A size that the kernel is told and ignores is that of the elements which its ids run over.
void JudgeSpareKnob(Inquiry& inquiry) {
  if (inquiry.launch.global.size() > 1 || (inquiry.governors[0] & ~kDataGovernor) != 0) return;
  if (JudgeFlatRows(inquiry)) return;
  double per_group = 0;
  for (const auto& [key, site] : inquiry.survey.sites) {
    if (!inquiry.IsBuffer(site.region) || AnyRun(site, FollowsData)) continue;
    const size_t element =
        inquiry.problem.kernel.signature.parameters[site.region - 1].element.size;
    per_group = std::max(per_group, site.runs[0].slope.PerGroup(0) / static_cast<double>(element));
  }
  if (per_group == 0) return;
  // Several are the sides of a matrix.
  const auto [spares, product] = StatedSpares(inquiry);
  if (std::popcount(spares) > 1 && product >= kLeastSpareSize && product <= kLargestImplied) {
    if (inquiry.governors[0] == 0) AskForGroups(inquiry, spares, product / per_group, true);
    return;
  }
  const auto spare = SpareKnob(inquiry);
  if (!spare) return;
  const double value = inquiry.survey.values[*spare];
  const double reached = per_group * inquiry.Groups(0);
  if (value < 1 || std::ceil(value / per_group) == inquiry.Groups(0)) return;
  Misfit misfit{
      .ratio = value / reached, .knobs = KnobSet{1} << *spare, .settings = {{*spare, reached}}};
  if (inquiry.knobs[*spare].given) {
    misfit.dimension = 0;
    inquiry.governors[0] |= misfit.knobs;
  }
  misfit.groups = std::ceil(value / per_group);
  inquiry.misfits.push_back(std::move(misfit));
}

}  // namespace

bool Inquiry::IsBuffer(size_t region) const {
  const auto& parameters = problem.kernel.signature.parameters;
  if (region == 0 || region > parameters.size()) return false;
  const Parameter::Kind kind = parameters[region - 1].kind;
  return kind == Parameter::kGlobal || kind == Parameter::kConstant;
}

std::optional<size_t> SpareKnob(const Inquiry& inquiry) {
  std::optional<size_t> spare;
  for (size_t k = 0; k < inquiry.knobs.size(); ++k) {
    const Knob& knob = inquiry.knobs[k];
    if (!IsSpare(knob)) continue;
    if (knob.given && inquiry.survey.values[k] >= kLeastSpareSize) return k;
    if (!knob.given && !spare) spare = k;
  }
  return spare;
}

// Where each work-item has its own element of a buffer, and also loops over that buffer, the loop
// is over the elements of all work-items.
void JudgeLoops(Inquiry& inquiry, const std::vector<const Site*>& sites) {
  const size_t dimensions = inquiry.launch.global.size();
  Reach own;
  Reach looped;
  for (const Site* site : sites) {
    if (AnyRun(*site, FollowsData)) continue;
    if (AnyRun(*site, [](const Slope& slope) { return slope.FollowsGroup(); })) {
      own.Add(*site, dimensions);
    } else if (!site->stores && site->loop_knobs != 0) {
      looped.Add(*site, dimensions);
    }
  }
  const KnobSet knobs = looped.loop_knobs & ~own.loop_knobs;
  if (knobs == 0 || own.per_group == 0) return;
  const size_t d = own.dimension;
  const KnobSet governors = inquiry.governors[d];
  if ((governors & knobs) != 0) return;
  inquiry.governors[d] |= knobs;
  const double more = looped.end - own.end;
  if (more <= 0 && -more < own.per_group && (inquiry.AllGiven(knobs) || -more < own.end / 8))
    return;
  Misfit misfit{.kind = more > 0 ? Misfit::kUncovered : Misfit::kShortLoop,
                .ratio = looped.end / own.end,
                .certain = governors == 0,
                .knobs = knobs,
                .groups = inquiry.Groups(d) + std::ceil(more / own.per_group)};
  if (governors == 0) misfit.dimension = d;
  inquiry.misfits.push_back(std::move(misfit));
}

// A dimension that no scalar speaks of runs to the end of the shortest dataset.
void JudgeDatasets(Inquiry& inquiry) {
  if (StatedSpares(inquiry).first != 0) return;
  std::map<size_t, double> wanted;  // Groups, by dimension.
  for (const Dataset& dataset : inquiry.problem.datasets) {
    if (!inquiry.IsBuffer(dataset.parameter + 1)) continue;
    Reach reach;
    for (const auto& [key, site] : inquiry.survey.sites) {
      if (site.region == dataset.parameter + 1) reach.Add(site, inquiry.launch.global.size());
    }
    const size_t d = reach.dimension;
    if (reach.per_group == 0 || inquiry.governors[d] != 0) continue;
    const auto bytes = static_cast<double>(dataset.bytes);
    // A matrix has a border at its end as at its start.
    const bool has_border = inquiry.launch.global.size() > 1 && reach.low < bytes / 8;
    const double more = bytes - (has_border ? std::max(reach.low, 0.0) : 0) - reach.end;
    double& groups = wanted.try_emplace(d, HUGE_VAL).first->second;
    groups = std::min(groups, inquiry.Groups(d) + more / reach.per_group);
  }
  for (const auto& [d, groups] : wanted) {
    const auto side = static_cast<double>(inquiry.launch.local[d]);
    const auto launched = static_cast<double>(inquiry.launch.global[d]);
    const double items = std::floor(groups * side + 1e-6);
    if (items < 1) continue;
    inquiry.governors[d] = kDataGovernor;
    if (items == launched) continue;
    inquiry.misfits.push_back({.kind = Misfit::kOffData,
                               .ratio = items / launched,
                               .certain = true,
                               .dimension = d,
                               .groups = std::floor(items / side),
                               .items = items});
  }
}

Inquiry Inquire(const LaunchProblem& problem, const std::vector<Knob>& knobs,
                const LaunchSpec& launch, const Survey& survey) {
  Inquiry inquiry{problem, knobs, launch, survey};
  JudgeLimits(inquiry);
  JudgeQuotients(inquiry);
  if (!survey.cut_short) {
    JudgeRows(inquiry);
    JudgeSpareKnob(inquiry);
  }
  return inquiry;
}

}  // namespace clgauge::drive
