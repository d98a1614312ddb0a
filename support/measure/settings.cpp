#include "support/measure/settings.h"

#include <charconv>

#include "support/system/process.h"
#include "support/system/usage_error.h"

namespace clgauge {

Settings SettingsFromEnvironment() {
  Settings settings;
  if (const std::string ramp = EnvironmentValue("CLGAUGE_CLOCK_RAMP"); !ramp.empty()) {
    const char* end = ramp.data() + ramp.size();
    double& seconds = settings.clock_ramp_seconds;
    if (std::from_chars(ramp.data(), end, seconds).ptr != end || !(seconds >= 0 && seconds <= 60)) {
      throw UsageError("CLGAUGE_CLOCK_RAMP takes 0 to 60 seconds, not '" + ramp + "'");
    }
  }
  const std::string ignore = EnvironmentValue("CLGAUGE_IGNORE_BUSY");
  if (!ignore.empty() && ignore != "0" && ignore != "1") {
    throw UsageError("CLGAUGE_IGNORE_BUSY takes 0 or 1, not '" + ignore + "'");
  }
  settings.ignores_busy = ignore == "1";
  return settings;
}

}  // namespace clgauge
