#include <gtest/gtest.h>

#include <functional>

#include "core/base/text.h"
#include "core/profile/comparison.h"
#include "tests/support/expect_error.h"
#include "tests/support/program_spans.h"

namespace phaselens {
namespace {

using test::mentions;
using test::ProgramSpans;

// Five marked steps of 10 ms.
ProgramSpans repeat(Origin origin, const std::function<void(ProgramSpans&, double start)>& add_step) {
  ProgramSpans program;
  program.origin = origin;
  for (int step = 0; step < 5; ++step) {
    program.mark_step(10 * step, 10);
    add_step(program, 10 * step);
  }
  return program;
}

Finding finding_of(const ProgramSpans& program, std::string_view id) {
  const std::vector<Finding> findings = program.summary().findings;
  const auto found = std::ranges::find(findings, id, &Finding::id);
  return found != findings.end() ? *found : Finding{"none", "", ""};
}

std::string input_advice(Origin origin, const char* loader) {
  return finding_of(repeat(origin,
                           [&](ProgramSpans& program, double start) {
                             program.host(loader, start, 7, Phase::decode);
                             program.launch(start + 7, "gemm", start + 7, 3);
                           }),
                    "input-bound")
      .fix;
}

std::string launch_advice(Origin origin, const char* call) {
  return finding_of(repeat(origin,
                           [&](ProgramSpans& program, double start) {
                             program.host(call, start, 0.1);
                             for (int i = 1; i < 40; ++i)
                               program.launch(start + i / 4.0, "k", start + i / 4.0, 0.02);
                           }),
                    "launch-bound")
      .fix;
}

bool speaks_of_pytorch(const std::string& advice) {
  return advice.find("torch") != std::string::npos || advice.find("DataLoader") != std::string::npos;
}

TEST(ProgramAdvice, FitsTheLoaderThatIsInUse) {
  EXPECT_TRUE(mentions(input_advice(Origin::pytorch, "enumerate(DataLoader)#_SingleProcessDataLoaderIter"),
                       {"num_workers above 0"}));
  EXPECT_TRUE(mentions(input_advice(Origin::pytorch, "enumerate(DataLoader)#_MultiProcessingDataLoaderIter"),
                       {"has workers"}));
  const std::string without_loader = input_advice(Origin::pytorch, "VideoCapture.read");
  EXPECT_TRUE(mentions(without_loader, {"another thread"}));
  EXPECT_FALSE(speaks_of_pytorch(without_loader));
}

TEST(ProgramAdvice, IsInTheTermsOfTheFrameworkThatTheSpansShow) {
  EXPECT_TRUE(mentions(launch_advice(Origin::nsight_systems, "aten::add"), {"reduce-overhead"}));
  EXPECT_TRUE(
      mentions(launch_advice(Origin::nsight_systems, "ExecutionContext::enqueue"), {"--useCudaGraph"}));
  EXPECT_TRUE(mentions(launch_advice(Origin::xla, "PjitFunction(f)"), {"jax.jit"}));
  EXPECT_TRUE(mentions(launch_advice(Origin::pytorch, "cudaGraphLaunch"), {"uses graphs already"}));
  const std::string plain = launch_advice(Origin::nsight_systems, "cudaEventRecord");
  EXPECT_TRUE(mentions(plain, {"fuse small kernels"}));
  EXPECT_FALSE(speaks_of_pytorch(plain));
}

TEST(ProgramAdvice, OffersHalfPrecisionOnlyWhereItIsNotInUse) {
  const auto advice = [](const char* kernel) {
    const auto step = [&](ProgramSpans& program, double start) { program.launch(start, kernel, start, 10); };
    return finding_of(repeat(Origin::pytorch, step), "kernel-bound").fix;
  };
  EXPECT_TRUE(mentions(advice("volta_sgemm_128x64"), {"torch.autocast"}));
  EXPECT_TRUE(mentions(advice("sm90_xmma_gemm_bf16bf16"), {"reduced precision already"}));
}

TEST(ProgramAdvice, NamesTheLineOfAPageableCopyAndKnowsThatOthersArePinned) {
  const Finding finding = finding_of(
      repeat(Origin::pytorch,
             [](ProgramSpans& program, double start) {
               program.host("enumerate(DataLoader)#_MultiProcessingDataLoaderIter", start, 0.1,
                            Phase::decode);
               program.launch(start + 0.1, "Memcpy HtoD (Pinned)", start + 0.2, 1, Action::upload);
               program.host("net.py(8): make_grid", start + 2, 3);
               program.launch(start + 2, "Memcpy HtoD", start + 2, 3, Action::upload).is_pageable = true;
             }),
      "pageable-copy");
  EXPECT_TRUE(mentions(finding.message, {"net.py(8): make_grid"}));
  EXPECT_TRUE(mentions(finding.fix, {"pinned already"}));
  EXPECT_FALSE(mentions(finding.fix, {"pin_memory"}));
}

TEST(ProgramFindings, NameTheUsersLineAndTheLibraryCallUnderItWithOrWithoutADevice) {
  for (const bool has_device : {true, false}) {
    const ProgramSpans program = repeat(Origin::pytorch, [&](ProgramSpans& spans, double start) {
      spans.host("infer.py(3): main", start, 9);
      spans.host("infer.py(14): build_table", start, 8);
      spans.host("numpy/lib/function_base.py(5): meshgrid", start + 1, 6);
      spans.host("<built-in method copy>", start + 2, 4);
      if (has_device) spans.launch(start + 9, "k", start + 9, 1);
    });
    const Finding finding = finding_of(program, "host-bound");
    EXPECT_EQ(program.summary().findings.at(0).id, has_device ? "host-bound" : "no-device-work");
    EXPECT_TRUE(mentions(finding.message, {"meshgrid at infer.py(14): build_table\" (6.00 ms)"}));
    EXPECT_NEAR(finding.best_case_ms, has_device ? 1 : 4, 1e-6);
  }
}

TEST(BestCase, FasterKernelsGainOnlyUntilTheHostsHiddenWorkComesOut) {
  for (const Origin origin : {Origin::pytorch, Origin::phaselens}) {
    const Finding finding = finding_of(repeat(origin,
                                              [](ProgramSpans& program, double start) {
                                                program.launch(start, "gemm", start, 10);
                                                program.host("log", start + 1, 3.99);
                                                program.host("wait", start + 5, 5, Phase::sync);
                                              }),
                                       "kernel-bound");
    EXPECT_NEAR(finding.best_case_ms, 4, 1e-6);
    EXPECT_TRUE(mentions(finding.prediction, {"Predicted", "at best 2.5 times as fast", "4.00 ms"}));
  }
}

TEST(BestCase, WithoutRoundTripsTheBusierOfHostAndDeviceIsLeft) {
  const Finding finding = finding_of(repeat(Origin::pytorch,
                                            [](ProgramSpans& program, double start) {
                                              for (int i = 0; i < 10; ++i) {
                                                program.launch(start + i, "k", start + i, 0.5);
                                                program.host("wait", start + i + 0.01, 0.69, Phase::sync);
                                              }
                                            }),
                                     "sync-stall");
  EXPECT_NEAR(finding.best_case_ms, 5, 1e-6);
}

TEST(ProgramFindings, AStopwatchMisleadsOnlyIfTheLaunchesAreOverLongBeforeTheKernels) {
  const auto timer = [](double second_launch) {
    return finding_of(repeat(Origin::pytorch,
                             [=](ProgramSpans& program, double start) {
                               program.launch(start, "a", start, 8);
                               program.launch(start + second_launch, "b", start + 8, 2);
                             }),
                      "misleading-timer");
  };
  EXPECT_TRUE(mentions(timer(0.99).message, {"1.00 ms", "10.0 ms"}));
  EXPECT_NEAR(timer(0.99).best_case_ms, 10, 1e-6);
  EXPECT_EQ(timer(7).id, "none");
}

TEST(ProgramFindings, AComparisonRepeatsEachSidesCaveats) {
  Profile before =
      repeat(Origin::pytorch, [](auto& program, double at) { program.launch(at, "k", at, 9); }).profile();
  Profile after = before;
  before.caveats = {"Stacks.", "Guessed."};
  after.caveats = {"Guessed.", "Cut."};
  EXPECT_EQ(join(compare_runs(before, after).caveats(), " "), "Before: Stacks. Both: Guessed. After: Cut.");
}

}  // namespace
}  // namespace phaselens
