// The stand-in must refuse what CUDA refuses, and leave undone what CUDA may leave undone.

#include <algorithm>

#include "tests/support/expect_error.h"
// After the others, whose names its own would hide.
#include "tests/cuda/standin/include/cuda_runtime_api.h"
#include "tests/cuda/standin/intrinsics.h"
#include "tests/cuda/standin/sanitizer.h"
#include "tests/cuda/standin/standin.h"

namespace phaselens::standin {
namespace {

using test::mentions;
using Words = std::array<int, 64>;

void count_up(int* out) { out[threadIdx.x] = static_cast<int>(threadIdx.x); }

template <bool kHasBarrier>
void read_next(int* out) {
  __shared__ Words words;
  declare_shared(&words, sizeof words);
  words[threadIdx.x] = static_cast<int>(threadIdx.x);
  if (kHasBarrier) __syncthreads();
  out[threadIdx.x] = words[(threadIdx.x + 1) % 64];
}

void use_the_warp(int* out) {
  const int thread = static_cast<int>(threadIdx.x);
  const std::array results{__shfl_sync(~0U, thread, 3, 8),
                           __shfl_up_sync(~0U, thread, 5),
                           __shfl_up_sync(~0U, thread, 11),
                           __shfl_down_sync(~0U, thread, 5),
                           __shfl_down_sync(~0U, thread, 6, 16),
                           __shfl_xor_sync(~0U, thread, 16),
                           static_cast<int>(__ballot_sync(~0U, thread < 35)),
                           __syncthreads_count(thread % 4)};
  if (thread == 42) std::ranges::copy(results, out);
}

void return_before_barrier(int* /*out*/) {
  if (threadIdx.x < 60) __syncthreads();
}

void part_at_barriers(int* /*out*/) {
  if (threadIdx.x < 32) __syncthreads();
  if (threadIdx.x >= 32) __syncthreads();
}

void miss_a_shuffle(int* /*out*/) {
  if (threadIdx.x != 7) __syncwarp();
  __syncthreads();
}

void take_49_kilobytes(int* /*out*/) {
  __shared__ std::array<char, 49 << 10> bytes;
  declare_shared(&bytes, sizeof bytes);
}

class StandIn : public testing::Test {
 protected:
  void SetUp() override {
    for (cudaStream_t* stream : {&first_, &second_}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
    cudaMalloc(&device_, sizeof(Words));
    cudaMallocHost(reinterpret_cast<void**>(&pinned_), sizeof(Words));
  }
  void TearDown() override {
    cudaFree(device_);
    cudaFreeHost(pinned_);
    for (cudaStream_t stream : {first_, second_}) cudaStreamDestroy(stream);
  }

  template <auto Function>
  cudaError_t launch(dim3 grid = 1, dim3 block = 64, void* memory = nullptr) {
    static constexpr HostKernel kKernel = host_kernel<Function>("the_kernel", 64);
    if (memory == nullptr) memory = device_;
    void* argument = static_cast<void*>(&memory);
    return cudaLaunchKernel(&kKernel, grid, block, &argument, 0, first_);
  }

  template <auto Function>
  std::string fault_of() {
    launch<Function>();
    std::string words = cudaGetErrorString(cudaStreamSynchronize(first_));
    EXPECT_NE(launch<count_up>(), cudaSuccess) << "a fault spoils the context";
    TearDown();
    SetUp();
    return words;
  }

  void upload(const Words& words, cudaStream_t stream) {
    EXPECT_EQ(cudaMemcpyAsync(device_, &words, sizeof words, cudaMemcpyHostToDevice, stream), cudaSuccess);
  }

  Words download() {
    Words words{};
    EXPECT_EQ(cudaMemcpyAsync(&words, device_, sizeof words, cudaMemcpyDeviceToHost, first_), cudaSuccess);
    return words;
  }

  static bool is_poison(int word) { return std::isnan(std::bit_cast<float>(word)); }

  const InPlaceOfCuda in_place_{Schedule{}};
  cudaStream_t first_ = nullptr;
  cudaStream_t second_ = nullptr;
  void* device_ = nullptr;
  Words* pinned_ = nullptr;
};

TEST_F(StandIn, AMissingBarrierShowsPoisonInEitherOrder) {
  EXPECT_TRUE(std::ranges::all_of(download(), is_poison));
  for (const auto& [order, misreads] : {std::pair{ThreadOrder::forward, 63}, {ThreadOrder::backward, 1}}) {
    current_schedule().threads = order;
    launch<read_next<true>>();
    const Words right = download();
    for (int i = 0; i < 64; ++i) EXPECT_EQ(right[i], (i + 1) % 64);
    launch<read_next<false>>(2);
    EXPECT_EQ(std::ranges::count_if(download(), is_poison), misreads);
  }
}

TEST_F(StandIn, ShufflesAndVotesStayInTheirWarp) {
  upload({}, first_);
  launch<use_the_warp>();
  EXPECT_EQ(download(), (Words{43, 37, 42, 47, 42, 58, 0b111, 48}));
}

TEST_F(StandIn, NamesAKernelThatBreaksTheRules) {
  EXPECT_TRUE(mentions(fault_of<return_before_barrier>(), {"the_kernel", "60 of 64", "standin_test.cpp:"}));
  EXPECT_TRUE(mentions(fault_of<part_at_barriers>(), {"32 of 64"}));
  EXPECT_TRUE(mentions(fault_of<miss_a_shuffle>(), {"0xffffff7f", "shuffle"}));
  EXPECT_TRUE(mentions(fault_of<take_49_kilobytes>(), {"50176 bytes of shared memory"}));
}

TEST_F(StandIn, FindsAWritePastAnAllocation) {
  const auto overrun = [&] {
    launch<count_up>(1, 64, static_cast<int*>(device_) + 1);
    return cudaStreamSynchronize(first_);
  };
#if STANDIN_HAS_ASAN
  EXPECT_DEATH(overrun(), "heap-buffer-overflow");
#else
  EXPECT_TRUE(mentions(cudaGetErrorString(overrun()), {"the_kernel wrote outside", "256 bytes"}));
#endif
}

TEST_F(StandIn, RefusesLaunchesAndCopiesPastTheLimits) {
  for (const dim3 grid : {dim3(0), dim3(1, 0), dim3(1, 65536), dim3(1U << 31)})
    EXPECT_EQ(launch<count_up>(grid), cudaErrorInvalidConfiguration);
  for (const unsigned threads : {0, 65, 1025})
    EXPECT_EQ(launch<count_up>(1, threads), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch<count_up>(1, 64, pinned_), cudaErrorIllegalAddress);

  std::array<int, 65> more{};
  EXPECT_EQ(cudaMemcpyAsync(device_, &more, sizeof more, cudaMemcpyHostToDevice, first_),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(&pinned_->back(), device_, 8, cudaMemcpyDeviceToHost, first_),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(pinned_, device_, 8, cudaMemcpyHostToDevice, first_), cudaErrorInvalidValue);
  void* vast = nullptr;
  EXPECT_EQ(cudaMalloc(&vast, Heap::kCapacity), cudaErrorMemoryAllocation);

  EXPECT_EQ(launch<count_up>({1, 65535}, 1), cudaSuccess);
  EXPECT_EQ(download()[0], 0);
}

TEST_F(StandIn, ReadsPinnedBytesLateAndPageableOnesAtOnce) {
  Words pageable{};
  for (Words* words : {pinned_, &pageable}) {
    words->fill(1);
    upload(*words, first_);
    words->fill(2);
    EXPECT_EQ(download()[0], words == pinned_ ? 2 : 1);
  }
  cudaMemcpyAsync(pinned_, device_, sizeof(Words), cudaMemcpyDeviceToHost, first_);
  EXPECT_EQ(pinned_->front(), 2);
  cudaStreamSynchronize(first_);
  EXPECT_EQ(pinned_->front(), 1);
}

TEST_F(StandIn, OnlyAnEventOrdersTwoStreams) {
  cudaEvent_t uploaded = nullptr;
  cudaEventCreate(&uploaded);
  for (const Schedule& schedule : all_schedules()) {
    current_schedule() = schedule;
    const bool copies_lead =
        schedule.streams == StreamPolicy::early || schedule.streams == StreamPolicy::copies_first;
    for (const bool is_ordered : {false, true}) {
      upload({-1}, second_);
      cudaEventRecord(uploaded, second_);
      EXPECT_EQ(cudaEventQuery(uploaded), copies_lead ? cudaSuccess : cudaErrorNotReady) << schedule.name();
      if (is_ordered) cudaStreamWaitEvent(first_, uploaded, 0);
      launch<count_up>();
      for (cudaStream_t stream : {first_, second_}) cudaStreamSynchronize(stream);
      EXPECT_EQ(download()[0], is_ordered || copies_lead ? 0 : -1) << schedule.name();
    }
    launch<count_up>();
    upload({-1}, second_);
    cudaStreamSynchronize(second_);
    const bool kernels_lead =
        schedule.streams == StreamPolicy::early || schedule.streams == StreamPolicy::kernels_first;
    EXPECT_EQ(download()[0], kernels_lead ? -1 : 0) << schedule.name();
  }
  cudaEventDestroy(uploaded);
}

}  // namespace
}  // namespace phaselens::standin
