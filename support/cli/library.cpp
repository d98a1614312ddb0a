#include "support/cli/library.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "support/measure/google_benchmark.h"
#include "support/system/text.h"
#include "support/system/usage_error.h"

namespace clgauge {
namespace {

class ListingReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return false; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

// This flag is for benchmarks that run Google Benchmark's own loop. A DeviceBenchmark reads
// Settings instead.
std::string MinTimeFlag(const RepetitionFlags& flags) {
#ifdef CLGAUGE_BENCHMARK_1_7
  // Release 1.7 has no "Nx" form.
  const double seconds = flags.iterations == 1U ? 0 : flags.min_seconds;
  return fmt::format("--benchmark_min_time={}", seconds);
#else
  return flags.iterations ? fmt::format("--benchmark_min_time={}x", *flags.iterations)
                          : fmt::format("--benchmark_min_time={}s", flags.min_seconds);
#endif
}

// Pass every flag that an environment variable could set, so that Google Benchmark uses only our
// values.
void InitializeLibrary(const RepetitionFlags& flags, bool list) {
  // Static, because the library keeps a pointer to the first word.
  static std::vector<std::string> words;
  words = {"clgauge", MinTimeFlag(flags),
           "--benchmark_min_warmup_time=0",  // A warm-up would measure each device case twice.
           "--benchmark_out=", "--benchmark_perf_counters=", "--benchmark_format=console",
           "--benchmark_out_format=json", "--benchmark_color=false",
           // Our reporters drop repetitions themselves, since they must still show a failed one.
           "--benchmark_report_aggregates_only=false", "--benchmark_display_aggregates_only=false",
           "--benchmark_time_unit=" + flags.time_unit,
           fmt::format("--benchmark_list_tests={}", list),
           fmt::format("--benchmark_repetitions={}", flags.count),
           fmt::format("--benchmark_enable_random_interleaving={}", flags.interleave)};
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  int argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data());
}

// Lets '$' match the end of a name as the console shows it, without "/manual_time". A '$' that is
// escaped or inside brackets is left alone.
std::string WithOptionalSuffix(const std::string& filter) {
  static const std::regex pieces(R"(\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|[\s\S])");
  std::string result;
  for (std::sregex_iterator it(filter.begin(), filter.end(), pieces), end; it != end; ++it) {
    result += it->str() == "$" ? "(/manual_time)?$" : it->str();
  }
  return result;
}

// A regular expression for exactly `names`. Common prefixes are written once, because std::regex
// cannot hold thousands of whole names.
std::string Alternatives(const std::set<std::string>& names) {
  static const std::regex special(R"([.[\\()*+?{|^$])");
  std::map<std::string, std::set<std::string>> rests_by_start;
  for (const std::string& name : names) {
    const size_t cut = std::min(name.find('/', 1), name.size());
    rests_by_start[name.substr(0, cut)].insert(name.substr(cut));
  }
  std::vector<std::string> choices;
  choices.reserve(rests_by_start.size());
  for (const auto& [start, rests] : rests_by_start) {
    const std::string literal = std::regex_replace(start, special, R"(\$&)");
    choices.push_back(start.empty() ? "$" : literal + Alternatives(rests));
  }
  return choices.size() == 1 ? choices.front() : fmt::format("({})", fmt::join(choices, "|"));
}

}  // namespace

std::vector<std::string> ListBenchmarks(const std::string& filter) {
  std::ostringstream names;
  std::ostringstream errors;
  ListingReporter reporter;
  reporter.SetOutputStream(&names);
  reporter.SetErrorStream(&errors);
  InitializeLibrary({}, true);
  benchmark::RunSpecifiedBenchmarks(&reporter, WithOptionalSuffix(filter));
  const std::string complaint = errors.str();
  if (complaint.starts_with("Could not compile")) {
    throw UsageError(fmt::format("--benchmark_filter '{}' is not a regular expression:{}", filter,
                                 SplitList(complaint.substr(complaint.find(':') + 1), '\n')[0]));
  }
  return SplitList(names.str(), '\n');
}

std::string FilterFor(const std::vector<std::string>& names) {
  return "^" + Alternatives({names.begin(), names.end()});
}

void RunBenchmarks(const std::vector<std::string>& names, const RepetitionFlags& flags,
                   benchmark::BenchmarkReporter& reporter) {
  // Discards the library's remarks, such as that a family has very many cases.
  std::ostringstream remarks;
  reporter.SetErrorStream(&remarks);
  InitializeLibrary(flags, false);
  benchmark::RunSpecifiedBenchmarks(&reporter, FilterFor(names));
}

}  // namespace clgauge
