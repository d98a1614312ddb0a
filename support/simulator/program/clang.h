// Runs clang on a source as the driver sees it, within limits.
#pragma once

#include <string>

#include "support/simulator/messages.h"

namespace clgauge::drive {

// What is missing and how to get it, or "".
std::string AbsenceOfClang();

Compilation CompileWithClang(const CompileJob& job);

}  // namespace clgauge::drive
