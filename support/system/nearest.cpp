#include "support/system/nearest.h"

#include <algorithm>
#include <numeric>

#include "support/system/text.h"

namespace clgauge {
namespace {

constexpr size_t kShortestPart = 3;
constexpr size_t kMostSlips = 3;

// The edit distance. One slip (a typo) adds, drops or changes a letter, or swaps two adjacent
// letters.
size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> last = row;
  std::vector<size_t> before_last = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string NearestName(const std::string& typed, const std::vector<std::string>& names) {
  const std::string word = Lowercase(typed);
  size_t too_many = std::min(word.size() / 3, kMostSlips) + 1;
  std::string nearest;
  std::string holder;
  for (const std::string& name : names) {
    if (word.size() > name.size() + kMostSlips) continue;
    const std::string lower = Lowercase(name);
    if (const size_t slips = EditDistance(word, lower); slips < too_many) {
      too_many = slips;
      nearest = name;
    }
    const bool holds = word.size() >= kShortestPart && lower.find(word) != std::string::npos;
    if (holds && (holder.empty() || name.size() < holder.size())) holder = name;
  }
  // Prefer a name that is one typo away, then a name that contains the word, then one with several
  // typos.
  return holder.empty() || (too_many <= 1 && !nearest.empty()) ? nearest : holder;
}

}  // namespace clgauge
