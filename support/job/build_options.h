// Parses the value of --cl_build_opt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clgauge::drive {

// Splits the options at spaces outside double quotes, and drops the quotes.
std::vector<std::string> OptionWords(const std::string& build_options);

// The values of one kind of build option: "-D" gives {"N=4"} for both -DN=4 and -D N=4.
std::vector<std::string> OptionValues(const std::string& build_options, std::string_view option);

}  // namespace clgauge::drive
