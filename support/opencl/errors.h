// The ways in which work ends without a figure.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clgauge {

// The device computed or copied wrongly: the case fails.
struct WrongOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A program did not build. The message holds the cause from the build log.
struct BuildFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class SkipKind { kUnsupported, kMemory, kTime, kBusy };

// The device lacks what the case needs: no figure, and no failure.
struct Skip : std::runtime_error {
  Skip(SkipKind why, const std::string& reason) : std::runtime_error(reason), kind(why) {}
  SkipKind kind;
};

// "CL_INVALID_VALUE" for -30.
std::string ErrorName(int32_t status);

// The message of any exception; for an OpenCL error, the call and the name of its status.
std::string Describe(const std::exception& error);

// Throws cl::Error unless `status`, returned by the C function `call`, is CL_SUCCESS.
void CheckStatus(int32_t status, const char* call);

}  // namespace clgauge
