// fftlift inside a program that uses CUDA itself, on a real GPU. Each test needs a process of its own.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fftlift.h>
#include <fftw3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <complex>
#include <csignal>
#include <cstdio>
#include <numbers>
#include <vector>

#include "support/catch.hpp"

namespace {

using Complex = std::complex<float>;

void skip_without_gpu() {
  if (access("/dev/nvidiactl", F_OK) == 0) return;
  std::puts("SKIPPED: this test needs a GPU");
  constexpr int skipped = 77;
  std::exit(skipped);
}

fftlift_statistics statistics() {
  fftlift_statistics now;
  fftlift_get_statistics(&now, sizeof now);
  return now;
}

// An in-place transform of one wave, whose spectrum is a single peak.
class Wave {
 public:
  explicit Wave(int n = 1 << 20) : n_(n), plan_(fftwf_plan_dft_1d(n, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE)) {}
  ~Wave() { fftwf_destroy_plan(plan_); }
  Wave(const Wave&) = delete;
  Wave& operator=(const Wave&) = delete;

  std::size_t bytes() const { return n_ * sizeof(Complex); }
  int engine() const { return fftlift_plan_engine(plan_); }

  std::vector<Complex> next_input() {
    peak_ = (peak_ + 1) % n_;
    std::vector<Complex> input(n_);
    for (long j = 0; j < n_; ++j)
      input[j] = Complex(std::polar(1.0 / n_, 2 * std::numbers::pi * double(j * peak_ % n_) / n_));
    return input;
  }

  void execute(void* array) {
    fftwf_execute_dft(plan_, static_cast<fftwf_complex*>(array), static_cast<fftwf_complex*>(array));
  }

  bool is_spectrum(const Complex* values) const {
    for (int k = 0; k < n_; ++k) {
      if (!(std::abs(values[k] - Complex(k == peak_ ? 1 : 0)) < 1e-5F)) return false;
    }
    return true;
  }

  bool is_right_on_host(Complex* array) {
    std::ranges::copy(next_input(), array);
    execute(array);
    return is_spectrum(array);
  }

  // The input arrives late on the default stream, so that running out of order would show.
  bool is_right_on_device(void* array) {
    void* staged = nullptr;
    REQUIRE(cudaMalloc(&staged, bytes()) == cudaSuccess);
    REQUIRE(cudaMemcpy(staged, next_input().data(), bytes(), cudaMemcpyDefault) == cudaSuccess);
    cudaLaunchHostFunc(
        nullptr, [](void*) { usleep(20000); }, nullptr);
    cudaMemcpyAsync(array, staged, bytes(), cudaMemcpyDefault, nullptr);
    const auto before = statistics();
    execute(array);
    const auto after = statistics();
    std::vector<Complex> result(n_);
    REQUIRE(cudaMemcpy(result.data(), array, bytes(), cudaMemcpyDefault) == cudaSuccess);
    cudaFree(staged);
    return is_spectrum(result.data()) && after.gpu_executes == before.gpu_executes + 1 &&
           after.bytes_uploaded == before.bytes_uploaded;
  }

 private:
  int n_;
  fftwf_plan plan_;
  int peak_ = 0;
};

void require_own_copies_work(Complex* array, std::size_t bytes) {
  void* device = nullptr;
  REQUIRE(cudaMalloc(&device, bytes) == cudaSuccess);
  REQUIRE(cudaMemcpy(device, array + 4096, bytes - 4096 * sizeof(Complex), cudaMemcpyDefault) == cudaSuccess);
  REQUIRE(cudaMemcpy(array, device, bytes, cudaMemcpyDefault) == cudaSuccess);
  REQUIRE(cudaFree(device) == cudaSuccess);
}

TEST_CASE("cuda_after_kept_pins") {
  skip_without_gpu();
  Wave wave;
  std::vector<Complex> array(1 << 20);
  REQUIRE(wave.is_right_on_host(array.data()));
  const auto staging = statistics().pinned_bytes_held;
  for (int round = 0; round < 3; ++round) REQUIRE(wave.is_right_on_host(array.data()));
  if (statistics().pinned_bytes_held == staging) WARN("no pin was kept here, so there was none to give way");
  REQUIRE(cudaHostRegister(array.data(), wave.bytes(), 0) == cudaSuccess);
  REQUIRE(wave.is_right_on_host(array.data()));
  REQUIRE(cudaHostUnregister(array.data()) == cudaSuccess);
  for (int round = 0; round < 3; ++round) REQUIRE(wave.is_right_on_host(array.data()));
  require_own_copies_work(array.data(), wave.bytes());
  REQUIRE((statistics().pinned_bytes_held == staging && statistics().gpu_executes == 8));
}

TEST_CASE("cuda_before_first_transform") {
  skip_without_gpu();
  REQUIRE(cudaSetDevice(0) == cudaSuccess);
  REQUIRE(cudaMemset(nullptr, 0, 1) == cudaErrorInvalidValue);
  CUcontext before = nullptr;
  const auto current_context =
      reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  current_context(&before);
  struct sigaction handlers[NSIG] = {};
  for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, nullptr, &handlers[signal]);

  Wave wave;
  std::vector<Complex> array(1 << 20);
  for (int round = 0; round < 4; ++round) REQUIRE(wave.is_right_on_host(array.data()));
  CUcontext after = nullptr;
  current_context(&after);
  REQUIRE((after == before && statistics().gpu_executes == 4));
  REQUIRE(cudaGetLastError() == cudaErrorInvalidValue);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction now = {};
    sigaction(signal, nullptr, &now);
    REQUIRE(now.sa_handler == handlers[signal].sa_handler);
  }
  require_own_copies_work(array.data(), wave.bytes());
  REQUIRE(cudaHostRegister(array.data(), wave.bytes(), 0) == cudaSuccess);
}

TEST_CASE("arrays_on_the_gpu") {
  skip_without_gpu();
  // Planned, and run on the host, before CUDA is in the process.
  Wave tiny(8);
  std::vector<Complex> host(8);
  REQUIRE((tiny.is_right_on_host(host.data()) && tiny.is_right_on_host(host.data())));
  Wave large;
  for (Wave* wave : {&tiny, &large}) {
    std::array<void*, 3> arrays{};
    REQUIRE(cudaMalloc(&arrays[0], wave->bytes() + 4) == cudaSuccess);
    REQUIRE(cudaMallocManaged(&arrays[1], wave->bytes()) == cudaSuccess);
    REQUIRE(cudaMallocAsync(&arrays[2], wave->bytes(), nullptr) == cudaSuccess);
    for (void* array : arrays) REQUIRE(wave->is_right_on_device(array));
    REQUIRE(wave->is_right_on_device(static_cast<float*>(arrays[0]) + 1));
    REQUIRE(wave->engine() == FFTLIFT_GPU);
  }
  void* pinned = nullptr;
  REQUIRE(cudaMallocHost(&pinned, large.bytes()) == cudaSuccess);
  REQUIRE(large.is_right_on_host(static_cast<Complex*>(pinned)));
}

TEST_CASE("device_reset") {
  skip_without_gpu();
  Wave wave;
  std::vector<Complex> array(1 << 20);
  for (int round = 0; round < 3; ++round) {
    REQUIRE(wave.is_right_on_host(array.data()));
    void* device = nullptr;
    REQUIRE(cudaMalloc(&device, wave.bytes()) == cudaSuccess);
    REQUIRE(wave.is_right_on_device(device));
    REQUIRE(cudaDeviceReset() == cudaSuccess);
    if (round == 1) fftlift_release_memory();
  }
  REQUIRE((statistics().gpu_executes == 6 && statistics().gpu_failures == 0));
}

TEST_CASE("gpu_memory_full") {
  skip_without_gpu();
  std::vector<Complex> array(1 << 22);
  Wave settled(1 << 22);
  REQUIRE((settled.is_right_on_host(array.data()) && settled.engine() == FFTLIFT_GPU));
  fftlift_release_memory();
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 20; bytes /= 2) {
    for (void* taken = nullptr; cudaMalloc(&taken, bytes) == cudaSuccess;) continue;
  }
  REQUIRE((settled.is_right_on_host(array.data()) && settled.engine() == FFTLIFT_CPU));
  Wave fresh(3 << 20);
  REQUIRE((fresh.is_right_on_host(array.data()) && fresh.engine() == FFTLIFT_CPU));
}

}  // namespace
