// An OpenCL layer that makes a good driver behave like a bad one:
//   OPENCL_LAYERS=build/test/libfaulty_driver.so FAULTY_LAUNCH=half build/bench_all
// Variables named FAULTY_* choose the faults; each source file lists its own. These apply to all:
//   FROM=text     No fault until a program's options or a context's device's name hold the text.
//   WHEN=rule     Which occasions are struck: every:N, once:N (the Nth), after:N or percent:N.
//                 Each kernel and each buffer counts its own, unless COUNT=together.
//   KERNELS=a,b   Only these kernels are struck; with SPARE=a,b, all others.
//   LOG=file      Gets a line for each fault, and for each thing that a benchmark should not do.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstdint>
#include <string>

namespace clgauge::faulty {

using Table = cl_icd_dispatch;
// The real driver, with no faults.
const Table& Real();

// The text of FAULTY_`name`, or "".
std::string Setting(const std::string& name);
double Number(const std::string& name, double otherwise);
// The N of a setting such as "every:N".
double Parameter(const std::string& setting);
void Log(const std::string& line);

// Shows the layer some text, which may be the one that FROM awaits.
void Notice(const std::string& text);
bool Armed();
// Counts an occasion for `subject`, and says whether WHEN picks it.
bool Strikes(const void* subject);
// The subject's address now belongs to a new object.
void Forget(const void* subject);
std::string NameOf(cl_kernel kernel);
bool IsTarget(cl_kernel kernel);

// Answers a clGet*Info call.
cl_int Answer(const std::string& bytes, size_t size, void* value, size_t* size_out);
template <typename T>
std::string BytesOf(const T& value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Each replaces some entries of the table, and calls those that it found there.
void InstallCompiler(Table& table);
void InstallClocks(Table& table);
void InstallLaunches(Table& table);
void InstallCells(Table& table);
void InstallGuards(Table& table);
void InstallMemory(Table& table);
void InstallPrograms(Table& table);
void InstallDevices(Table& table);
void InstallCalls(Table& table);

}  // namespace clgauge::faulty
