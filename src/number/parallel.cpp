#include "nashcert/number/parallel.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <memory>

#include "nashcert/number/precision.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Returns true if the memory limits allow all worker threads to start. oneTBB aborts if a
/// worker cannot start another worker, as under `ulimit -v`.
bool has_memory_for_threads() {
  rlimit address_space_limit{};
  rlimit data_limit{};
  getrlimit(RLIMIT_AS, &address_space_limit);
  getrlimit(RLIMIT_DATA, &data_limit);
  if (address_space_limit.rlim_cur == RLIM_INFINITY && data_limit.rlim_cur == RLIM_INFINITY)
    return true;
  // Each thread needs 72 MiB of address space for its stack and its malloc arena.
  const auto required_bytes =
      static_cast<size_t>(tbb::this_task_arena::max_concurrency()) * (72UL << 20U);
  void* trial_mapping = mmap(nullptr, required_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial_mapping != MAP_FAILED && munmap(trial_mapping, required_bytes) == 0;
}

#ifdef __SANITIZE_ADDRESS__
/// Joins the worker threads before LeakSanitizer runs, so that they free their thread-local
/// numbers. FLINT stores large integers behind tagged pointers, which LeakSanitizer cannot
/// follow.
const struct WorkerShutdown {
  ~WorkerShutdown() {
    tbb::task_scheduler_handle scheduler(tbb::attach{});
    tbb::finalize(scheduler, std::nothrow);
  }
} worker_shutdown;
#endif

}  // namespace

void set_thread_count(size_t thread_count) {
  static std::unique_ptr<tbb::global_control> thread_limit;
  thread_limit.reset();
  if (thread_count > 0) {
    thread_limit = std::make_unique<tbb::global_control>(
        tbb::global_control::max_allowed_parallelism, thread_count);
  }
}

void parallel_for_ranges(size_t count, size_t grain_size,
                         const std::function<void(size_t, size_t)>& body) {
  const DefaultFloatScope float_scope;
  if (count <= grain_size) return body(0, count);
  if (!has_memory_for_threads()) {
    for (size_t begin = 0; begin < count; begin += grain_size) {
      check_interrupt();
      body(begin, std::min(begin + grain_size, count));
    }
    return;
  }
  const long bits = working_bits();
  const femode_t caller_modes = get_caller_float_modes();
  // With an isolated context, an exception in an enclosing loop cannot silently cancel this loop.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  // Isolation stops a waiting thread from stealing unrelated tasks, which would overwrite its
  // thread-local buffers.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        tbb::blocked_range<size_t>(0, count, grain_size),
        [&](const tbb::blocked_range<size_t>& range) {
          preallocate_exception_state();
          // oneTBB runs a task under the floating-point modes that its arena captured on first use,
          // so the task sets the default modes itself.
          const DefaultFloatScope task_float_scope(caller_modes);
          const PrecisionScope scope(bits);
          check_interrupt();
          body(range.begin(), range.end());
        },
        context);
  });
}

}  // namespace nashcert
