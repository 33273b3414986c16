#include "base/threads.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <thread>

#include "base/clock.hpp"
#include "base/host_state.hpp"
#include "base/machine.hpp"

namespace fftlift {
namespace {

constexpr const char* kThreadName = "fftlift";

struct ThreadStatus {
  std::string name;
  bool ended = true;
};

// The file reads "id (name) state ...".
ThreadStatus status_of(const std::filesystem::path& task) {
  std::string line;
  std::getline(std::ifstream(task / "stat"), line, '\0');
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(") ");
  if (close == std::string::npos) return {"", false};
  return {line.substr(open + 1, close - open - 1), line[close + 2] == 'Z' || line[close + 2] == 'X'};
}

// The driver's are cuda-EvtHandlr, and cuda with a long number.
bool is_library_thread(std::string_view name) {
  const bool numbered = name.starts_with("cuda0") && name.find_first_not_of("0123456789abcdef", 4) == name.npos;
  return name.substr(0, name.find('-')) == kThreadName || name == "cuda-EvtHandlr" || numbered;
}

}  // namespace

bool start_thread(const char* suffix, std::function<void()> body) {
  const cpu_set_t cores = allowed_cores();
  const BlockedSignals blocked;
  try {
    std::thread([name = std::string(kThreadName) + suffix, body = std::move(body), cores] {
      sched_setaffinity(0, sizeof cores, &cores);
      prctl(PR_SET_NAME, name.c_str());
      std::fesetenv(FE_DFL_ENV);
      body();
    }).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

LibraryThreadName::LibraryThreadName() {
  prctl(PR_GET_NAME, saved_.data());
  prctl(PR_SET_NAME, kThreadName);
}

LibraryThreadName::~LibraryThreadName() { prctl(PR_SET_NAME, saved_.data()); }

bool program_threads_have_ended() {
  const ThreadStatus main = status_of("/proc/self");
  if (!main.ended) return false;
  std::error_code unreadable;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    const auto [name, ended] = status_of(task);
    // The program's threads inherit its name, whatever that is.
    if (!ended && (name == main.name || !is_library_thread(name))) return false;
  }
  return !unreadable;
}

// The kernel knows where each thread's list of robust mutexes is. glibc keeps that in the thread's descriptor, and the
// function that the thread was started with a little further on. A thread may end meanwhile, so that memory is read as
// a file.
int count_threads_started_in(Index code_begin, Index code_end) {
  std::ifstream memory("/proc/self/mem", std::ios::binary);
  int count = 0;
  std::error_code unreadable;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    Index list = 0;
    std::size_t list_bytes = 0;
    std::array<Index, 128> words{};
    if (syscall(SYS_get_robust_list, std::stoi(task.path().filename()), &list, &list_bytes) != 0) continue;
    memory.clear();
    memory.seekg(list).read(reinterpret_cast<char*>(words.data()), sizeof words);
    if (std::ranges::any_of(words, [&](Index word) { return word >= code_begin && word < code_end; })) ++count;
  }
  return count;
}

void sleep_on(std::atomic<std::uint32_t>& word, std::uint32_t value, double seconds, std::uint32_t group) {
  double whole = 0;
  const double fraction = std::modf(seconds_now() + seconds, &whole);
  const timespec deadline{static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, value, &deadline, nullptr, group);
}

void wake_sleepers(std::atomic<std::uint32_t>& word, std::uint32_t group) {
  syscall(SYS_futex, &word, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr, group);
}

}  // namespace fftlift
