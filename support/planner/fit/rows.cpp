// Misfits with the rows of buffers, such as those of `a[y * n + x]`.
#include <algorithm>
#include <cmath>
#include <map>

#include "support/planner/fit/misfit.h"
#include "support/planner/fit/pitches.h"

namespace clgauge::drive {
namespace {

// A stencil reads this far into the next row, and is none the worse for a benchmark.
constexpr double kHaloShare = 1.125;
// A scalar below this is a chunk or a number of channels rather than the side of a matrix.
constexpr double kLeastMatrixSide = 128;
// An offset beyond its row has no ratio. This one outweighs the race that it may avoid.
constexpr double kOutsideRatio = 32;

// Makes the launch reach `more` bytes further along `motion`, and never beyond.
void Stretch(const Inquiry& inquiry, const Motion& motion, double more, Misfit& misfit) {
  const size_t d = motion.dimension;
  misfit.dimension = d;
  const double groups = inquiry.Groups(d) + more / motion.per_group;
  misfit.groups = std::floor(groups + 1e-9);
  misfit.items = groups * static_cast<double>(inquiry.launch.local[d]);
}

Misfit MisfitOfRow(const Inquiry& inquiry, const Pitch& pitch, Misfit::Kind kind, double more) {
  Misfit misfit{.kind = kind,
                .ratio = (pitch.span + more) / pitch.span,
                .knobs = KnobSet{1} << pitch.knob | pitch.span_knobs};
  if (pitch.along) Stretch(inquiry, *pitch.along, more, misfit);
  misfit.settings = {
      {pitch.knob, std::ceil(inquiry.survey.values[pitch.knob] - more / pitch.per_unit)}};
  return misfit;
}

void JudgeOverlap(Inquiry& inquiry, const Pitch& pitch) {
  if (pitch.span <= pitch.bytes || pitch.first_row < 0) return;
  // Where the pitch also bounds the ids, loads beyond a row are its halo, or mirror its end.
  const KnobSet bounds = pitch.along             ? inquiry.governors[pitch.along->dimension]
                         : pitch.span_knobs == 0 ? inquiry.Governors()
                                                 : 0;
  if (!pitch.is_written && (bounds >> pitch.knob & 1) != 0) return;
  // Windows that slide by less than their width, and taps that are spread, are meant to overlap.
  const bool slides = !pitch.along || pitch.bytes < pitch.along->per_group;
  if (slides && !pitch.is_written && inquiry.knobs[pitch.knob].given &&
      !(pitch.along && pitch.across))
    return;
  const double margin = 2 * pitch.margin < pitch.bytes / 4 ? 2 * pitch.margin : 0;
  Misfit misfit = MisfitOfRow(inquiry, pitch, Misfit::kOverlap, pitch.bytes - margin - pitch.span);
  misfit.certain =
      pitch.in_one_site && !pitch.follows_data &&
      (pitch.is_written || (pitch.along && pitch.site_span > kHaloShare * pitch.bytes));
  // A test that bounds the dimension has the last word, unless it lets these stores through.
  if (misfit.dimension && inquiry.governors[*misfit.dimension] != 0 &&
      !(pitch.is_written && inquiry.survey.beyond[*misfit.dimension].distant.stored)) {
    misfit.dimension.reset();
  }
  inquiry.misfits.push_back(std::move(misfit));
}

// The bytes of a row that the launch leaves out, but for a border as wide as the first.
double Shortfall(const Inquiry& inquiry, const Pitch& pitch) {
  const double border = pitch.margin < pitch.bytes / 8 ? pitch.margin : 0;
  const double lacking = pitch.bytes - 2 * border - pitch.span;
  if (lacking < pitch.along->per_item) return 0;
  // Who reads every other element may well read every other row, so that the pitch seems double.
  const auto element = static_cast<double>(
      inquiry.problem.kernel.signature.parameters[pitch.region - 1].element.size);
  const bool thins = pitch.per_unit > element && pitch.along->per_item > element;
  const double reach = pitch.along->per_group * inquiry.Groups(pitch.along->dimension);
  if (thins && !pitch.is_written && reach == inquiry.survey.values[pitch.knob] * element) return 0;
  return lacking;
}

// Where no test bounds a dimension, the rows that it runs along do.
void JudgeHoles(Inquiry& inquiry, const std::vector<Pitch>& pitches, size_t d) {
  std::map<size_t, const Pitch*> fullest;
  for (const Pitch& pitch : pitches) {
    if (!pitch.along || pitch.along->dimension != d || pitch.follows_data || !pitch.in_one_site ||
        pitch.first_row < -2 ||
        (pitch.span > 2 * pitch.bytes && !pitch.across && !pitch.is_written &&
         pitch.bytes < pitch.along->per_group)) {
      continue;
    }
    const Pitch*& known = fullest[pitch.knob];
    const auto rank = [&](const Pitch& p) {
      return std::pair(!p.is_written, Shortfall(inquiry, p) / p.bytes);
    };
    if (known == nullptr || rank(pitch) < rank(*known)) known = &pitch;
  }
  const bool bounded = inquiry.governors[d] != 0;
  for (const auto& [knob, pitch] : fullest) {
    const double lacking = Shortfall(inquiry, *pitch);
    const bool is_the_bound = (inquiry.governors[d] >> knob & 1) != 0;
    if (!bounded) inquiry.governors[d] |= KnobSet{1} << knob;
    if (lacking == 0 || (bounded && (is_the_bound || pitch->bytes < 2 * pitch->span))) continue;
    Misfit misfit = MisfitOfRow(inquiry, *pitch, Misfit::kUncovered, lacking);
    // A row that is read may be a window of a wider one, if others are filled.
    const bool others_fit = std::any_of(fullest.begin(), fullest.end(), [&](const auto& other) {
      return other.second->is_written && Shortfall(inquiry, *other.second) == 0;
    });
    misfit.certain = !bounded && !others_fit;
    if (!misfit.certain) misfit.dimension.reset();
    inquiry.misfits.push_back(std::move(misfit));
  }
}

// Where nothing at all bounds a dimension, a scalar that the kernel ignores was meant for it, or
// else the matrix is square.
void JudgeRowCount(Inquiry& inquiry, const std::vector<Pitch>& pitches, size_t d) {
  const Pitch* pitch = nullptr;
  for (const Pitch& other : pitches) {
    if (!other.across || other.across->dimension != d || other.follows_data) continue;
    // A share of the scalar, as when each group takes n / groups elements, is no side.
    const ElementType& element =
        inquiry.problem.kernel.signature.parameters[other.region - 1].element;
    if (element.fields.empty() ||
        other.per_unit < static_cast<double>(SizeOf(element.fields[0].scalar)))
      continue;
    if (pitch == nullptr ||
        std::pair(other.is_written, other.bytes) > std::pair(pitch->is_written, pitch->bytes))
      pitch = &other;
  }
  if (pitch == nullptr) return;
  const double border = pitch->first_row >= 0 && pitch->first_row < 8 ? pitch->first_row : 0;
  double wanted = pitch->bytes / pitch->per_unit - 2 * border;
  Misfit misfit{.knobs = KnobSet{1} << pitch->knob};
  const bool is_a_side = (inquiry.Governors() & misfit.knobs) != 0;
  const auto spare = SpareKnob(inquiry);
  const bool is_stated = spare && inquiry.knobs[*spare].given;
  if (is_stated) {
    wanted = inquiry.survey.values[*spare] - 2 * border;
    misfit.knobs = KnobSet{1} << *spare;
  } else if (spare && pitch->rows > 2 &&
             inquiry.survey.values[*spare] != pitch->rows + 2 * border) {
    inquiry.misfits.push_back({.ratio = 2,
                               .knobs = KnobSet{1} << *spare,
                               .settings = {{*spare, pitch->rows + 2 * border}}});
  }
  if (inquiry.governors[d] == kDataGovernor) return;
  if (!is_stated && !is_a_side &&
      !(inquiry.knobs[pitch->knob].given && wanted >= kLeastMatrixSide)) {
    return;
  }
  inquiry.governors[d] |= misfit.knobs;
  const double more = (wanted - pitch->rows) * pitch->bytes;
  if (wanted < 1 || (more >= 0 && more < std::max(pitch->across->per_item, pitch->bytes))) return;
  misfit.ratio = wanted / pitch->rows;
  Stretch(inquiry, *pitch->across, more, misfit);
  inquiry.misfits.push_back(std::move(misfit));
}

// A scalar that only picks a row or a column should pick one that exists.
void JudgeOffsets(Inquiry& inquiry, const std::vector<Pitch>& pitches) {
  KnobSet sizes = 0;
  for (const Pitch& pitch : pitches) sizes |= KnobSet{1} << pitch.knob;
  KnobSet outside = 0;
  for (const auto& [key, site] : inquiry.survey.sites) {
    if (!inquiry.IsBuffer(site.region)) continue;
    const size_t region = site.region;
    const Slope& slope = site.runs[0].slope;
    const auto element =
        static_cast<double>(inquiry.problem.kernel.signature.parameters[region - 1].element.size);
    ForEachBit(slope.Knobs() & ~sizes & ~GivenKnobs(inquiry.knobs), [&](size_t k) {
      const double rate = slope.PerKnob(k);
      const double value = inquiry.survey.values[k];
      const bool past_the_row = std::any_of(pitches.begin(), pitches.end(), [&](const Pitch& p) {
        return p.region == region && rate < p.bytes && rate * value >= p.bytes;
      });
      const KnobSet known = sizes | inquiry.survey.compared;
      bool far_row = false;
      ForEachBit((known >> k & 1) == 0 && rate >= 8 * element ? slope.Knobs() & known : 0,
                 [&](size_t side) { far_row |= 2 * value >= inquiry.survey.values[side]; });
      outside |= KnobSet{value > 2 && (past_the_row || far_row)} << k;
    });
  }
  ForEachBit(outside, [&](size_t k) {
    inquiry.misfits.push_back(
        {.ratio = kOutsideRatio, .settings = {{k, 2}, {k, inquiry.Groups(0)}}});
  });
}

}  // namespace

void JudgeRows(Inquiry& inquiry) {
  std::map<size_t, std::vector<const Site*>> buffers;
  for (const auto& [key, site] : inquiry.survey.sites) {
    if (inquiry.IsBuffer(site.region)) buffers[site.region].push_back(&site);
  }
  const size_t dimensions = inquiry.launch.global.size();
  std::vector<Pitch> pitches;
  for (const auto& [region, sites] : buffers) {
    const std::vector<Pitch> found = FindPitches(inquiry.survey, sites, dimensions);
    pitches.insert(pitches.end(), found.begin(), found.end());
  }
  for (const Pitch& pitch : pitches) JudgeOverlap(inquiry, pitch);
  for (size_t d = 0; d < dimensions; ++d) JudgeHoles(inquiry, pitches, d);
  for (const auto& [region, sites] : buffers) JudgeLoops(inquiry, sites);
  JudgeDatasets(inquiry);
  for (size_t d = 0; d < dimensions; ++d) {
    if ((inquiry.governors[d] & ~kDataGovernor) == 0) JudgeRowCount(inquiry, pitches, d);
  }
  JudgeOffsets(inquiry, pitches);
}

}  // namespace clgauge::drive
