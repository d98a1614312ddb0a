// Keeps a run going when a driver crashes, hangs or calls exit(), which it can do in any call.
//
// The supervisor loads no driver. It writes the outputs, while a child, the case process, runs the
// cases and sends their rows. If that process dies in the second of three cases, the supervisor
// writes a failed row for the second case, and starts a new process for the third.
#pragma once

#include "support/cli/options.h"
#include "support/system/file.h"

namespace clgauge {

// Returns the exit status. After an interrupt it completes the outputs, and dies by that signal.
int Supervise(const Options& options, OutputFile standard_output);

}  // namespace clgauge
