#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/support/expect_error.h"
#include "tests/support/program_spans.h"

namespace phaselens {
namespace {

using test::ProgramSpans;

// One pass of 10 ms: a stem, twelve layers of two kernels, and a head.
void add_network(ProgramSpans& program, double start) {
  const auto run = [&](const char* kernel) {
    program.launch(start, kernel, start + 0.05, 0.25);
    start += 0.35;
  };
  run("embed");
  for (int layer = 0; layer < 12; ++layer) {
    run("attention");
    run("mlp");
  }
  run("classify");
}

TEST(StepFinder, PassesThroughANetworkAreStepsAndItsLayersAreNot) {
  for (const int passes : {1, 2, 3, 7}) {
    ProgramSpans program;
    for (int pass = 0; pass < passes; ++pass) add_network(program, 10 * pass);
    EXPECT_EQ(program.summary().frames, passes);
  }
}

TEST(StepFinder, ACostThatRecursIsNoStartUp) {
  ProgramSpans program;
  for (int step = 0; step < 20; ++step) {
    program.host("cudaMalloc", 10 * step, 7, Phase::setup).correlation = 1000 + step;
    program.launch(10 * step + 7, "blur", 10 * step + 7, 3);
  }
  const Summary summary = program.summary();
  EXPECT_EQ(summary.frames, 20);
  EXPECT_EQ(summary.findings.at(0).id, "allocation");
  EXPECT_NEAR(summary.findings[0].best_case_ms, 3, 1e-6);
  EXPECT_TRUE(test::mentions(summary.caveats.at(0), {"repeats 20 times", "cudaMalloc"}));
}

TEST(StepFinder, WhatComesBeforeTheLoopIsTheFirstStepsWarmUp) {
  ProgramSpans program;
  program.host("cudaFree", 0, 500, Phase::setup).correlation = 1;
  program.launch(500, "fill", 500, 1);
  for (int step = 0; step < 6; ++step) add_network(program, 510 + 10 * step);
  const Summary summary = program.summary();
  EXPECT_EQ(summary.steady.frames, 5);
  EXPECT_NEAR(summary.first_frame_ms, 520, 1e-6);
  EXPECT_NEAR(summary.steady.frame_ms.median, 10, 1e-6);
  EXPECT_TRUE(test::mentions(summary.findings.at(0).message, {"The first step", "cudaFree"}));
}

TEST(StepFinder, WhatComesAfterTheLoopIsSaidToBeLeftOut) {
  ProgramSpans program;
  for (int step = 0; step < 6; ++step) add_network(program, 10 * step);
  program.host("save", 60, 500);
  const Summary summary = program.summary();
  EXPECT_LE(summary.wall_ms, 60);
  EXPECT_TRUE(test::mentions(summary.caveats.back(), {"last 501 ms", "no step"}));
}

TEST(StepFinder, TheSameKernelInBurstsIsOneStepForEachBurst) {
  ProgramSpans program;
  for (int i = 0; i < 60; ++i) {
    const int step = i / 10;
    program.launch(i + 30 * step, "relax", i + 30 * step, 0.5);
  }
  EXPECT_EQ(program.summary().frames, 6);
}

TEST(StepFinder, TimeBetweenRepeatedRangesIsPartOfTheSteps) {
  ProgramSpans program;
  for (int step = 0; step < 5; ++step) {
    program.host("imread", 10 * step, 2, Phase::decode);
    program.range(fmt::format("infer {}", step), 10 * step + 2, 8);
    program.launch(10 * step + 2, "gemm", 10 * step + 2, 8);
  }
  const Summary summary = program.summary();
  EXPECT_EQ(summary.frames, 5);
  EXPECT_NEAR(summary.steady.phases_ms[Phase::decode], 2, 1e-6);
}

TEST(StepFinder, TheCallThatFindsALoaderEmptyIsNoStep) {
  ProgramSpans program;
  for (int step = 0; step <= 4; ++step) {
    program.host("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 20 * step, 10, Phase::decode);
    if (step < 4) add_network(program, 20 * step + 10);
  }
  EXPECT_EQ(program.summary().frames, 4);
}

TEST(StepFinder, WorkLaunchedBeforeTheRecordBelongsToNoStep) {
  ProgramSpans program;
  program.device("replay", 0, 2).correlation = 7;
  for (int step = 0; step < 4; ++step) {
    program.mark_step(0.1 * step, 0.1);
    program.launch(0.1 * step + 0.01, "replay", 2 + step, 1);
  }
  const Summary summary = program.summary();
  EXPECT_EQ(program.profile().spans.at(0).step, kNoStep);
  EXPECT_NEAR(summary.steady.frame_ms.mean, 1, 1e-6);
  EXPECT_NEAR(summary.totals.kernel_ms, 6, 1e-6);
  EXPECT_TRUE(test::mentions(summary.caveats.at(0), {"after the launch of 1 kernel"}));
}

TEST(StepFinder, RandomLoopsWithJitterLoggingAndACutAreCountedToWithinOne) {
  std::mt19937 random(18);
  const auto pick = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<std::string> body{"load", "stem"};
    const int kinds = pick(1, 6);
    for (int i = kinds * pick(1, 8); i > 0; --i) body.push_back(fmt::format("layer_{}", i % kinds));
    body.emplace_back("head");
    const int steps = pick(6, 40);
    const int cut = pick(0, static_cast<int>(body.size()) - 1);
    ProgramSpans program;
    double now = 0;
    for (int i = cut; i < steps * std::ssize(body); ++i) {
      program.launch(now, body[i % body.size()], now + 0.02, 0.05);
      now += 0.01 * pick(8, 30);
      if (pick(0, 50) == 0) program.host("gc", now - 0.03, 0.02);
    }
    EXPECT_NEAR(program.summary().frames, steps, 1) << trial;
  }
}

}  // namespace
}  // namespace phaselens
