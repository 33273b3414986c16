// The library's own threads. They take none of the program's signals, and never keep its process alive.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>

#include "base/index.hpp"

namespace fftlift {

// Starts a detached thread, named "fftlift" and then `suffix`, on the cores that helpers may use. False if the system
// refuses.
bool start_thread(const char* suffix, std::function<void()> body);

// Threads that other libraries start in this scope inherit the name of one of ours.
class LibraryThreadName {
 public:
  LibraryThreadName();
  ~LibraryThreadName();
  LibraryThreadName(const LibraryThreadName&) = delete;
  LibraryThreadName& operator=(const LibraryThreadName&) = delete;

 private:
  std::array<char, 16> saved_{};
};

// Whether the main thread has called pthread_exit, and every thread that is left is ours or CUDA's.
bool program_threads_have_ended();

// The threads whose first function lies between these addresses. 0 if it cannot be told.
int count_threads_started_in(Index code_begin, Index code_end);

// Sleeps while `word` holds `value`, for at most this long. It may also return early. A sleeper wakes only for calls
// whose `group` has a bit in common with its own.
void sleep_on(std::atomic<std::uint32_t>& word, std::uint32_t value, double seconds, std::uint32_t group = ~0U);
void wake_sleepers(std::atomic<std::uint32_t>& word, std::uint32_t group = ~0U);

}  // namespace fftlift
