#include "core/profile/call_tree.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/profile/python_names.h"
#include "core/profile/short_names.h"
#include "tests/support/program_spans.h"

namespace phaselens {
namespace {

using test::ProgramSpans;
using Lines = std::vector<std::string>;

Lines table_of(const ProgramSpans& program, Interval window = CallTree::kAlways) {
  CallTree tree;
  tree.add(program.profile().spans, window);
  Lines lines;
  for (const HostRow& row : tabulate_host(tree))
    lines.push_back(fmt::format("{} {} {:g} {:g}", row.name.text(), row.count, row.total_ms, row.self_ms));
  return lines;
}

TEST(HostTable, RanksBySelfTimeAndCountsRecursionOnce) {
  ProgramSpans program;
  program.host("main", 0, 100);
  program.host("walk", 10, 60);
  program.host("walk", 20, 40);
  program.host("leaf", 25, 5);
  program.host("leaf", 80, 10);
  program.device("kernel", 0, 100);
  EXPECT_EQ(table_of(program), (Lines{"walk 2 60 55", "main 1 100 30", "leaf 2 15 15"}));
  EXPECT_EQ(table_of(program, {ProgramSpans::time(65), ProgramSpans::time(87)}),
            (Lines{"main 0 22 10", "leaf 1 7 7", "walk 0 5 5"}));
}

TEST(HostTable, SelfTimesAddUpToWhatSpansCoverHoweverTheyOverlap) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 50; ++trial) {
    // Each reaches past the start of the next, as a range does past the function that opens it.
    ProgramSpans program;
    double start = 0;
    double end = 0;
    for (int i = 0; i < 30; ++i) {
      const auto duration = static_cast<double>(2 + random() % 40);
      program.host(fmt::format("f{}", random() % 5), start, duration);
      end = std::max(end, start + duration);
      start += static_cast<double>(random() % 3);
    }
    double self = 0;
    for (const HostRow& row : program.summary().host) {
      EXPECT_GE(row.self_ms, 0);
      self += row.self_ms;
    }
    EXPECT_NEAR(self, end, 1e-6);
  }
}

TEST(PythonNames, TheUsersOwnFilesAreToldFromLibrariesInEachProfilersSpelling) {
  for (const char* name : {"train.py(12): step", "models/api.py(3): f", "api.py(3): f",
                           "step (/home/a/train.py:12)", "infer.py:14 run", "<ipython-input-3-ab>(5): f"})
    EXPECT_TRUE(is_users_line(name)) << name;
  for (const char* name :
       {"torch/nn/modules/module.py(1): f", "threading.py(9): wait", "pjit.py:250 cache_miss",
        "f (/opt/v/lib/python3.11/site-packages/a/b.py:1)", "aten::mm", "<built-in function len>"})
    EXPECT_FALSE(is_users_line(name)) << name;
}

TEST(ShortNames, KeepWhatTellsKernelsApart) {
  EXPECT_EQ(
      plain_kernel_name("void at::native::(anonymous namespace)::reduce<(int)4, at::Sum<float>>(int, T2)"),
      "reduce<4, Sum<float>>");
  const Lines names{"gemm_f32f32_tilesize64x256_stage3_execute_kernel",
                    "gemm_f32f32_tilesize64x256_stage3_split_k", "short"};
  const Lines shown = shorten_apart(names, 24);
  EXPECT_NE(shown[0].find("exec"), std::string::npos);
  EXPECT_NE(shown[1].find("split"), std::string::npos);
  EXPECT_EQ(shown[2], "short");
}

}  // namespace
}  // namespace phaselens
