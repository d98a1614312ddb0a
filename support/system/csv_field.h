// Text as a field of a CSV file.
#pragma once

#include <string>

namespace clgauge {

// A spreadsheet treats a field that starts with one of these characters as a formula, even in
// quotes. A leading apostrophe prevents that.
inline std::string AsSpreadsheetText(const std::string& text) {
  return text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text;
}

inline std::string QuotedCsvField(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : AsSpreadsheetText(text)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// In quotes only where they are needed.
inline std::string CsvField(const std::string& text) {
  return text.find_first_of(",\"\r\n") == std::string::npos ? AsSpreadsheetText(text)
                                                            : QuotedCsvField(text);
}

}  // namespace clgauge
