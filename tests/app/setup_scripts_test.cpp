// What ./run does on machines unlike this one. Each program that it would ask is a mock.

#include <filesystem>

#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens::test {
namespace {

namespace fs = std::filesystem;

class MockMachine : public testing::Test {
 protected:
  void mock(const std::string& name, const std::string& script) const {
    fs::permissions(folder_.write(name, "#!/bin/bash\ncd \"${0%/*}\"\n" + script + '\n'),
                    fs::perms::owner_all);
  }

  Finished on_it(std::vector<std::string> command) const {
    command.insert(command.begin(), {"env", "-i", "PATH=" + folder_.path() + ":/usr/bin:/bin",
                                     "XDG_CACHE_HOME=" + folder_.path()});
    return run(command);
  }

  // The mocks that change a machine write their arguments there.
  std::string calls() const { return read_file(calls_); }

  TempFolder folder_;
  std::string calls_ = folder_.write("calls", "");
};

class Dependencies : public MockMachine {
 protected:
  // Each line of `offers` is a package and its version, or "(none)". All others are installed, and new.
  Finished install(const std::string& offers) const {
    folder_.write("offers", offers + '\n');
    mock("dpkg-query",
         R"sh(for p in "${@:4}"; do grep -q "^$p " offers || echo "$p 99 install ok installed"; done)sh");
    mock("apt-cache", R"sh(awk '{ print $1 ":\n  Candidate: " $2 }' offers)sh");
    mock("apt-get", R"sh(echo "$*" >>calls)sh");
    mock("sudo", R"sh(exec "$@")sh");
    return on_it({source_file("packaging/dependencies.sh"), "build", "window"});
  }

  void SetUp() override {
    if (!fs::exists("/usr/bin/dpkg")) GTEST_SKIP() << "dpkg compares the versions";
  }
};

TEST_F(Dependencies, AnOldSystemIsToldWhatIsTooOldAndNothingIsInstalled) {
  const Finished done = install(
      "g++ 4:11.2.0-1ubuntu1\nlibavformat-dev 7:4.4.2-0ubuntu0.22.04.1\nliblzf-dev (none)\nccache 4.5");
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(mentions(done.err, {"g++ is 11.2.0, and 12 or later", "libavformat-dev is 4.4.2, and 5.1",
                                  "liblzf-dev is not offered"}));
  EXPECT_FALSE(mentions(done.err, {"command line alone"}));
  EXPECT_EQ(calls(), "update -qq\n");
}

TEST_F(Dependencies, WhereOnlyQtIsOldTheCommandLineIsOffered) {
  const Finished done = install("qt6-base-dev 6.2.4+dfsg-2");
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(mentions(done.err, {"qt6-base-dev is 6.2.4, and 6.4", "-DPHASELENS_UI=OFF ./run"}));
}

TEST_F(Dependencies, SvgPluginsAreInstalledOnlyWhereTheyAreAPackage) {
  EXPECT_EQ(install("qt6-svg-plugins (none)").status, 0);
  EXPECT_EQ(calls(), "");
  EXPECT_EQ(install("qt6-svg-plugins 6.8.2-3\ng++ 4:14.2.0-1").status, 0);
  EXPECT_TRUE(calls().ends_with("--no-install-recommends g++ qt6-svg-plugins\n")) << calls();
}

class Nvcc : public MockMachine {
 protected:
  // What cmake/Nvcc.cmake decides, given what compiling does and what nvidia-smi does.
  std::string choose(const std::string& compile, const std::string& cards,
                     const std::string& all_cards = "OFF") const {
    mock("nvcc",
         "case $1 in\n--version) echo 'Cuda compilation tools, release 12.6, V12.6.85' ;;\n"
         "--list-gpu-code) printf 'sm_%s\\n' 75 50 80 86 90 ;;\n*) " +
             compile + " ;;\nesac");
    mock("nvidia-smi", cards);
    folder_.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(trial NONE)\ninclude(\"" +
                                        source_file("cmake/Nvcc.cmake") +
                                        "\")\nmessage(STATUS cuda=${PHASELENS_HAS_CUDA})\n");
    const Finished done = on_it({"cmake", "-G", "Ninja", "-S", folder_.path(), "-B", folder_ / "build",
                                 "-DPHASELENS_CUDA=ON", "-DPHASELENS_ALL_CARDS=" + all_cards});
    EXPECT_EQ(done.status, 0) << done.err;
    return done.out;
  }
};

TEST_F(Nvcc, OneThatCannotCompileIsLeftOutWithItsReasonUntilItCan) {
  EXPECT_TRUE(mentions(
      choose("echo 'mathcalls.h(79): error: exception specification is incompatible'; exit 2", "echo 8.6"),
      {"without the cuda device", "(CUDA 12.6) cannot compile here: mathcalls.h(79): error: exc",
       "cuda=OFF"}));
  EXPECT_TRUE(mentions(choose("true", "echo 8.6"), {"cuda=ON"}));
}

TEST_F(Nvcc, BuildsForTheCardsThatAreThereOrElsePtxAlone) {
  EXPECT_TRUE(mentions(choose("true", "echo 8.9; echo 7.5; echo 8.6"),
                       {"architectures: 86-real;75-real;50-virtual\n"}));
  EXPECT_TRUE(mentions(choose("true", "echo 12.0"), {"architectures: 50-virtual\n"}));
  EXPECT_TRUE(mentions(choose("true", "echo 'NVML library version: 580.6'; exit 18"),
                       {"architectures: 50-virtual\n"}));
  EXPECT_TRUE(mentions(choose("true", "echo 8.6", "ON"),
                       {"architectures: 50-real;75-real;80-real;86-real;90-real;50-virtual\n"}));
}

using CudaAdvice = MockMachine;

TEST_F(CudaAdvice, NamesTheToolkitThatSuitsTheCardTheDriverAndGlibc) {
  const auto advice = [&](const std::string& card, const std::string& glibc) {
    mock("nvidia-smi", "echo '" + card + "'");
    mock("getconf", "echo glibc " + glibc);
    return on_it({source_file("packaging/cuda_advice.sh")}).out;
  };
  EXPECT_TRUE(mentions(advice("GeForce RTX 4090, 8.9, 580.65.06", "2.41"),
                       {"RTX 4090", "Install CUDA Toolkit 13", "OpenCL"}));
  EXPECT_TRUE(mentions(advice("GeForce GTX 1080, 6.1, 580.65.06", "2.36"), {"Toolkit 12,"}));
  EXPECT_TRUE(mentions(advice("Tesla T4, 7.5, 470.82", "2.36"), {"Update the driver to 525"}));
  EXPECT_TRUE(
      mentions(advice("Tesla T4, 7.5, 550.163.01", "2.41"), {"glibc 2.41", "driver to 580", "Toolkit 13"}));
  EXPECT_TRUE(mentions(advice("GeForce GTX 1080, 6.1, 580.65.06", "2.41"), {"container"}));
}

class OnnxRuntimeScript : public MockMachine {
 protected:
  void SetUp() override {
    mock("nvidia-smi", "echo No devices were found");
    mock_pip("true");
  }

  void mock_pip(const std::string& ending) const {
    mock("python3", R"sh([[ $3 == install ]] || exit 0
echo "$*" >>calls
until [[ $1 == --target ]]; do shift; done
mkdir -p "$2/onnxruntime/capi" && touch "$2/onnxruntime/capi/libonnxruntime.so.1.24.2"
)sh" + ending);
  }

  bool system_has_one() const { return fs::exists("/usr/local/lib/libonnxruntime.so"); }

  std::string script_ = source_file("packaging/onnx_runtime.sh");
  std::string fetched_ = folder_ / "phaselens/onnxruntime-cpu";
};

TEST_F(OnnxRuntimeScript, FetchesOnceAndOnlyWhereItIsWanted) {
  if (system_has_one()) GTEST_SKIP() << "there is one in /usr/local";
  on_it({"PHASELENS_ONNX=0", script_});
  EXPECT_EQ(calls(), "");
  on_it({script_});
  const std::string first = calls();
  EXPECT_TRUE(mentions(first, {"pip install", "onnxruntime==1."}));
  EXPECT_TRUE(
      mentions(on_it({script_, "--find"}).out, {"onnxruntime-cpu/onnxruntime/capi/libonnxruntime.so"}));
  EXPECT_EQ(on_it({script_}).err, "");
  EXPECT_EQ(calls(), first);
}

TEST_F(OnnxRuntimeScript, AFailedFetchLeavesNothingAndHoldsUpNoBuild) {
  if (system_has_one()) GTEST_SKIP() << "there is one in /usr/local";
  mock_pip("echo no connection >&2; false");
  const Finished done = on_it({script_});
  EXPECT_EQ(done.status, 0);
  EXPECT_TRUE(mentions(done.err, {"That failed", fetched_ + ".log"}));
  EXPECT_EQ(read_file(fetched_ + ".log"), "no connection\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_ / "phaselens"), {}), 1);
  EXPECT_EQ(on_it({script_}).err, "");
}

TEST_F(OnnxRuntimeScript, TheCommandLineFetchesOnRequestAndKeepsWhatItHadIfThatFails) {
  const std::string program = built_program("phaselens");
  const Finished done = on_it({program, "models", "runtime"});
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(done.out, fetched_ + "/onnxruntime/capi/libonnxruntime.so.1.24.2\n");
  EXPECT_TRUE(mentions(on_it({program, "models", "runtime", "--gpu"}).out, {"/onnxruntime-gpu/"}));
  EXPECT_TRUE(mentions(calls(), {"onnxruntime-gpu[cuda,cudnn]"}));
  mock_pip("false");
  EXPECT_EQ(on_it({program, "models", "runtime"}).status, 1);
  EXPECT_TRUE(fs::exists(fetched_ + "/onnxruntime/capi/libonnxruntime.so.1.24.2"));
}

TEST_F(OnnxRuntimeScript, AdvisesTheGpuBuildWhereThereIsACardAndNoneYet) {
  fs::create_directory(folder_ / "lib");
  folder_.write("lib/libonnxruntime.so", "");
  const auto advice = [&] { return on_it({"ONNXRUNTIME_ROOT=" + folder_.path(), script_}).err; };
  EXPECT_EQ(advice(), "");
  mock("nvidia-smi", "echo GPU 0: Tesla T4");
  EXPECT_TRUE(mentions(advice(), {"GPU build", "onnx_runtime.sh --gpu"}));
  folder_.write("lib/libonnxruntime_providers_cuda.so", "");
  EXPECT_EQ(advice(), "");
}

}  // namespace
}  // namespace phaselens::test
