// Interrupts, suspensions, and the ways in which a process ends itself.
#pragma once

namespace clgauge {

// Whether it is Ctrl-C's signal, SIGTERM or SIGHUP.
bool IsInterrupt(int signal);

// From now on an interrupt only sets PendingInterrupt(). The process then has a few seconds to
// finish its output and call DieBy. After that it is killed anyway, in case a full pipe blocks it.
void DeferInterrupts();
// The interrupt that has arrived, or 0.
int PendingInterrupt();
[[noreturn]] void DieBy(int signal);

// Removes the crash handlers that a driver has installed. LLVM's handlers ignore the first signal.
void LetCrashesKill();

// How often the process has been continued, as after Ctrl-Z, since the first call.
int TimesResumed();

// Flushes the standard streams and exits without the drivers' own clean-up, which can hang or
// crash after a fault. Sanitized builds exit normally, so that leaks are reported.
[[noreturn]] void ExitNow(int status);

}  // namespace clgauge
