#include "nashcert/number/memory.hpp"

#include <pthread.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <utility>

#include "nashcert/number/flint.hpp"

namespace nashcert {
namespace {

/// A heap allocation that counts against the process's memory limits but is never written, so it
/// uses no physical pages.
class MemoryReserve {
 public:
  /// Allocates the reserve as one block, or as small blocks if the heap is fragmented. Returns
  /// false if both fail.
  bool try_allocate() noexcept {
    const std::scoped_lock lock(mutex_);
    if (blocks_[0] == nullptr) blocks_[0] = std::malloc(blocks_.size() * block_bytes);
    for (size_t i = blocks_[0] == nullptr ? 0 : blocks_.size(); i < blocks_.size(); ++i) {
      blocks_[i] = std::malloc(block_bytes);
      if (blocks_[i] != nullptr) continue;
      free_blocks();
      return false;
    }
    is_reserve_released = false;
    return true;
  }

  void release() noexcept {
    const std::scoped_lock lock(mutex_);
    free_blocks();
    is_reserve_released = true;
  }

 private:
  void free_blocks() noexcept {
    for (void*& block : blocks_) std::free(std::exchange(block, nullptr));
  }

  static constexpr size_t block_bytes = 1U << 15U;
  std::array<void*, 1024> blocks_{};
  std::mutex mutex_;
};

constinit MemoryReserve memory_reserve;
void (*out_of_memory_handler)() = nullptr;

/// The key whose destructor frees a thread's FLINT caches. It runs after the destructors of
/// thread-local numbers, which refill those caches.
pthread_key_t flint_cleanup_key;

template <class Allocate>
void* allocate_with_reserve(const Allocate& allocate) {
  if (void* block = allocate()) return block;
  memory_reserve.release();
  if (void* block = allocate()) return block;
  if (out_of_memory_handler != nullptr) out_of_memory_handler();
  throw std::bad_alloc();
}

template <class Allocate>
void* allocate_for_flint(const Allocate& allocate) {
  if (pthread_getspecific(flint_cleanup_key) == nullptr)
    pthread_setspecific(flint_cleanup_key, &flint_cleanup_key);
  return allocate_with_reserve(allocate);
}

void install_gmp_allocators() {
  void* (*current_allocate)(size_t) = nullptr;
  void* (*current_reallocate)(void*, size_t, size_t) = nullptr;
  void (*current_free)(void*, size_t) = nullptr;
  void* (*default_allocate)(size_t) = nullptr;
  mp_get_memory_functions(&current_allocate, &current_reallocate, &current_free);
  mp_set_memory_functions(nullptr, nullptr, nullptr);
  mp_get_memory_functions(&default_allocate, nullptr, nullptr);
  if (current_allocate != default_allocate) {
    return mp_set_memory_functions(current_allocate, current_reallocate, current_free);
  }
  mp_set_memory_functions(
      [](size_t size) { return allocate_with_reserve([&] { return std::malloc(size); }); },
      [](void* block, size_t, size_t size) {
        return allocate_with_reserve([&] { return std::realloc(block, size); });
      },
      nullptr);
}

}  // namespace

std::atomic<bool> is_reserve_released = false;

void set_out_of_memory_handler(void (*handler)()) { out_of_memory_handler = handler; }

void preallocate_exception_state() {
  [[maybe_unused]] const volatile int exception_count = std::uncaught_exceptions();
}

void restore_memory_reserve() {
  flint_cleanup();
  if (!memory_reserve.try_allocate()) throw std::bad_alloc();
}

void install_allocators() noexcept {
  memory_reserve.try_allocate();
  install_gmp_allocators();
  if (pthread_key_create(&flint_cleanup_key, [](void*) { flint_cleanup(); }) != 0) return;
  __flint_set_memory_functions(
      [](size_t size) { return allocate_for_flint([&] { return std::malloc(size); }); },
      [](size_t count, size_t size) {
        return allocate_for_flint([&] { return std::calloc(count, size); });
      },
      [](void* block, size_t size) {
        // realloc with size 0 would free the block and return null, which signals a failure here.
        return allocate_for_flint([&] { return std::realloc(block, size == 0 ? 1 : size); });
      },
      [](void* block) { std::free(block); });
}

}  // namespace nashcert
