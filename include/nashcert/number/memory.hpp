/// @file
/// Out-of-memory handling for GMP and FLINT.
///
/// Neither library can recover from a failed allocation. On a failure, a memory reserve is
/// released so that the current operation can finish. The next require_memory() then allocates the
/// reserve again, or throws std::bad_alloc if it cannot.

#pragma once

#include <atomic>

namespace nashcert {

/// Allocates the reserve, installs the allocators, and makes each thread free FLINT's caches on
/// exit. It runs at program start, and keeps any GMP allocators that the program has installed.
void install_allocators() noexcept;

/// Sets the function to call if an allocation still fails after the reserve is released.
/// @param handler A function that terminates the process. If it is null, std::bad_alloc is
///   thrown through the libraries' C code, which is not exception-safe.
void set_out_of_memory_handler(void (*handler)());

/// Allocates this thread's exception state. Otherwise the thread's first exception allocates it,
/// and aborts the process if memory is exhausted.
void preallocate_exception_state();

/// True from the release of the reserve until it is allocated again.
extern std::atomic<bool> is_reserve_released;

/// Frees FLINT's caches and allocates the reserve again.
/// @throws std::bad_alloc if the reserve cannot be allocated.
void restore_memory_reserve();

/// Restores the reserve if it has been released.
/// @throws std::bad_alloc if the reserve cannot be allocated.
inline void require_memory() {
  if (is_reserve_released.load(std::memory_order_relaxed)) [[unlikely]] {
    restore_memory_reserve();
  }
}

}  // namespace nashcert
