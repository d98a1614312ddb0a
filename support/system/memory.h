// Host memory: how much there is, and page-aligned blocks of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace clgauge {

// Bytes that this process could take without swapping, within its control group's limit.
uint64_t AvailableHostMemory();

// Zeroed, page-aligned memory that is unmapped when its last owner is destroyed. Throws
// std::bad_alloc.
std::shared_ptr<std::byte> AllocatePages(size_t bytes);

// Hands freed heap memory back to the system.
void TrimHeap();

// Makes malloc keep freed memory. This is for a process that allocates large blocks repeatedly,
// where getting new pages costs more than filling them.
void KeepFreedMemory();

}  // namespace clgauge
