// The main function of clgauge::main. If a program defines its own, the linker does not use this
// one.
#include "support/cli/main.h"

int main(int argc, char** argv) { clgauge::Main(argc, argv); }
