#include "bench/math/accuracy.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clgauge::math {
namespace {

// The significand bits of the host's reference: 64 on x86 and 113 on Linux for Arm, but on some
// hosts only a double's 53.
constexpr int kReferenceDigits = std::numeric_limits<long double>::digits;

// The reference's own error, in ulp of `type`. The host's library is assumed to be right within 2
// ulp of long double.
double ReferenceUlp(const Type& type) { return std::ldexp(2.0, type.digits - kReferenceDigits); }

struct Miss {
  double ulp = 0;
  uint32_t point = 0;
  long double reference = 0;
};

Miss WorstMiss(const Builtin& builtin, const Grid& grid, const std::vector<uint64_t>& results) {
  const Type& type = builtin.type;
  Miss worst;
  for (uint32_t point = 0; point < results.size(); ++point) {
    if (type.IsPoison(results[point])) {
      throw WrongOutput(fmt::format("a launch was lost: result {} was not written", point));
    }
    const long double reference = builtin.function.reference(grid.X(point), grid.Y(point));
    const auto error = static_cast<double>(std::abs(type.ValueOf(results[point]) - reference));
    const double ulp = std::isnan(error)
                           ? std::numeric_limits<double>::infinity()
                           : std::ldexp(error, type.digits - 1 - std::ilogb(reference));
    if (ulp > worst.ulp) worst = {ulp, point, reference};
  }
  return worst;
}

std::string Complaint(const Builtin& builtin, const Grid& grid, const Miss& miss, uint64_t result,
                      double bound) {
  const int places = 2 + builtin.type.digits * 3 / 10;  // Enough to tell any two values apart.
  std::string input = fmt::format("x = {:.{}g}", grid.X(miss.point), places);
  if (builtin.function.TakesY()) input += fmt::format(", y = {:.{}g}", grid.Y(miss.point), places);
  return fmt::format(
      "at {}, {} is {:.{}g}, not {:.{}g}: off by {:.3g} ulp, where {} {}", input,
      builtin.Expression(), builtin.type.ValueOf(result), places, miss.reference, places + 2,
      miss.ulp, builtin.form == Form::kNative ? "the sanity limit is" : "OpenCL allows", bound);
}

std::string Note(const Builtin& builtin, double bound) {
  const Function& function = builtin.function;
  std::string note = fmt::format("x in [{}, {})", function.x.low, function.x.high);
  if (function.TakesY()) note += fmt::format(", y in [{}, {})", function.y.low, function.y.high);
  if (builtin.form != Form::kNative) note += fmt::format("; {} ulp allowed", bound);
  if (builtin.type.digits >= kReferenceDigits) note += "; the host's reference is only double";
  return note;
}

// Checks each sum from a timed launch against the sum of that row's `results`. A CPU's scalar and
// vector code may round differently, so each call may differ by `ulp_apart` from its entry in
// `results`. A lost call removes a whole bit pattern from the sum, which is always more than the
// total allowance.
Verifier RowSums(const Type& type, uint32_t rows, const std::vector<uint64_t>& results,
                 double ulp_apart) {
  std::vector<uint64_t> sums(rows);
  for (size_t point = 0; point < results.size(); ++point) sums[point % rows] += results[point];
  const uint64_t slack = std::min(static_cast<uint64_t>(std::ceil(ulp_apart)) * type.columns,
                                  *std::min_element(results.begin(), results.end()) / 2);
  return {[type, sums, slack](uint64_t offset, std::span<const std::byte> part) {
    const uint64_t first = offset / type.WordBytes();
    size_t row = first % sums.size();
    for (size_t i = 0; i < part.size() / type.WordBytes(); ++i) {
      const uint64_t sum = type.WordAt(part, i);
      if (type.Wrapped(sum - sums[row] + slack) > 2 * slack) {
        throw WrongOutput(fmt::format("element {}, a sum of {} results, is {}, not within {} of {}",
                                      first + i, type.columns, sum, slack,
                                      type.Wrapped(sums[row])));
      }
      if (++row == sums.size()) row = 0;
    }
  }};
}

}  // namespace

Accuracy Judge(const Session& session, const Builtin& builtin, const Grid& grid,
               const std::vector<uint64_t>& results) {
  const Type& type = builtin.type;
  const double bound = builtin.Bound(session.device());
  const Miss worst = WorstMiss(builtin, grid, results);
  if (worst.ulp > bound + ReferenceUlp(type)) {
    const std::string complaint = Complaint(builtin, grid, worst, results[worst.point], bound);
    if (session.unadvertised().empty()) throw WrongOutput(complaint);
    throw Skip(SkipKind::kUnsupported,
               fmt::format("{} is not advertised, and {}", type.name, complaint));
  }
  // A timed launch may take another code path, scalar or vector, than the one just measured. That
  // path's error may be as large as the measured error or the standard function's bound, whichever
  // is larger. So the loose bounds of native_ and half_ functions do not loosen the check.
  const double other_ulp =
      std::max(worst.ulp, Builtin{builtin.function, Form::kStandard, type}.Bound(session.device()));
  return {.max_ulp = worst.ulp,
          .note = Note(builtin, bound),
          .sums = RowSums(type, grid.rows(), results, worst.ulp + other_ulp)};
}

}  // namespace clgauge::math
