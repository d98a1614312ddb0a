#include "support/measure/session.h"

#include <utility>

#include "kernels/harness.cl.h"

namespace clgauge {

Session::Session(const Device& device, Settings settings, std::function<void()> on_progress)
    : Context(device, settings.max_memory),
      settings_(std::move(settings)),
      on_progress_(std::move(on_progress)),
      harness_(Program({kernels::harness, {{"TALLIES", kTallies}}})),
      audit_(AuditClocks(*this, harness_)),
      random_(settings_.seed) {}

void Session::BeginCase() {
  random_.seed(settings_.seed);
  unadvertised_.clear();
}

std::vector<float> Session::RandomNonZero(size_t count, int limit) {
  std::vector<float> values = Random<float>(count, 1 - limit, limit);
  for (float& value : values) value -= value <= 0 ? 1 : 0;
  return values;
}

size_t Session::Require(const Feature& feature) {
  if (!features_.contains(feature.name)) {
    try {
      features_.emplace(feature.name, TryFeature(*this, feature));
    } catch (const Skip& skip) {
      if (skip.kind != SkipKind::kUnsupported) throw;
      features_.emplace(feature.name, skip);
    }
    Progress();
  }
  const auto& verdict = features_.at(feature.name);
  if (const Skip* skip = std::get_if<Skip>(&verdict)) throw Skip(*skip);
  if (!feature.advertised) unadvertised_.insert(feature.name);
  return std::get<size_t>(verdict);
}

std::string Session::RequireType(const std::string& type) {
  if (IsOptionalType(type)) Require(OptionalType(device(), type));
  return TypePragma(type);
}

}  // namespace clgauge
