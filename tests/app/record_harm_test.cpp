// `record` must never harm the program.

#include <csignal>
#include <filesystem>
#include <thread>

#include "core/capture/capture_log.h"
#include "core/media/texture_clip.h"
#include "tests/support/recording_programs.h"

namespace phaselens::test {
namespace {

using nlohmann::json;

class RecordHarm : public RecordingPrograms {
 protected:
  // With `mark(name)`, which emits a range as NVTX would.
  std::vector<std::string> script(const std::string& body) const {
    return {python(), folder_.write("program.py",
                                    "import nvtx, os, signal, sys, time\n"
                                    "def mark(name): nvtx.push_range(name); nvtx.pop_range()\n" +
                                        body)};
  }

  static void wait_for_output(const Process& process) {
    for (int tries = 0; tries < 6000 && process.output_so_far().empty(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  int count_of(const std::string& name) const {
    const json host = summary()["host"];
    const auto row = std::ranges::find(host, json(name), [](const json& each) { return each["name"]; });
    return row != host.end() ? (*row)["count"].get<int>() : 0;
  }
};

TEST_F(RecordHarm, InputOutputAndStatusAreTheProgramsAndTheEnvironmentIsNotKept) {
  std::vector<std::string> command =
      recording({"sh", "-c", "cat; echo warned >&2; exit 7"}, {"--out", folder_ / "run.phaselens"});
  command.insert(command.begin(), {"env", "TOKEN=hunter2secret", "sh", "-c", "echo fed | \"$@\"", "sh"});
  done_ = run(command);
  EXPECT_EQ(done_.status, 7);
  EXPECT_EQ(done_.out, "fed\n");
  EXPECT_TRUE(done_.err.starts_with("warned\n"));
  EXPECT_TRUE(mentions(done_.err, {"Seen     nothing", "ended with status 7"}));
  const std::string saved = read_file(folder_ / "run.phaselens");
  EXPECT_TRUE(mentions(saved, {"sh -c 'cat; echo warned >&2; exit 7'"}));
  EXPECT_FALSE(mentions(saved, {"hunter2secret"}));
}

TEST_F(RecordHarm, AProgramThatCannotStartGetsAShellsStatusAndCostsNoRecording) {
  const std::string earlier = folder_.write("run.phaselens", "earlier");
  EXPECT_EQ(run(recording({"no-such-program"}, {"--out", earlier})).status, 127);
  EXPECT_EQ(run(recording({folder_.write("plain.txt", "")})).status, 126);
  EXPECT_EQ(read_file(earlier), "earlier");
}

TEST_F(RecordHarm, PythonSeesNothingOfUs) {
  folder_.write("threading.py", "raise SystemExit('shadowed')");
  const std::vector<std::string> command{
      kDebiansPython, folder_.write("look.py", "import sys\nprint(dir(), sys.path, sys.argv)\n1 / 0\n")};
  const Finished plain = run(command);
  record(command);
  EXPECT_EQ(done_.out, plain.out);
  EXPECT_TRUE(done_.err.starts_with(plain.err));
  EXPECT_EQ(done_.status, plain.status);
}

TEST_F(RecordHarm, PythonsObjectsAreFreedWhenAndWhereTheyWouldBe) {
  record({kDebiansPython, folder_.write("objects.py", R"(import threading, time
for _ in range(16): threading.Thread(target=time.sleep, args=(99,), daemon=True).start()
main, alive, late, elsewhere = threading.get_ident(), 0, 0, 0
class Local:
    def __del__(self): global alive; alive -= 1
class Cycle:
    def __init__(self): self.me = self
    def __del__(self): global elsewhere; elsewhere += threading.get_ident() != main
def work():
    global alive; local = Local(); alive += 1
    for _ in range(200): Cycle()
for _ in range(5000): work(); late += alive
print(late, elsewhere)
)")});
  EXPECT_EQ(done_.out, "0 0\n");
  EXPECT_GT(summary()["program"]["python_samples"], 0);
}

TEST_F(RecordHarm, PythonsDevelopmentModeStillExitsCleanly) {
  record({kDebiansPython, "-X", "dev", "-c", "pass"});
  EXPECT_EQ(done_.status, 0);
  EXPECT_TRUE(mentions(done_.err, {"lines were not seen"}));
}

TEST_F(RecordHarm, EachOfTwoLibavsInAProcessKeepsItsOwnCallers) {
  SKIP_WITHOUT_PYTHON_PACKAGES();
  const std::string video = write_clip(folder_ / "clip.mp4", {{160, 120}}, 5);
  std::vector<std::string> command = script(
      "import ctypes, ctypes.util, cv2\nctypes.CDLL(ctypes.util.find_library('avformat'), "
      "ctypes.RTLD_GLOBAL)\n"
      "video = cv2.VideoCapture(sys.argv[1])\nwhile video.read()[0]: pass\n");
  command.push_back(video);
  EXPECT_EQ(record(command)["program"]["decoded_frames"], 5);
  EXPECT_EQ(done_.status, 0);
}

TEST_F(RecordHarm, SignalsReachIt) {
  constexpr const char* kWaiting = R"(import signal, sys, time
signal.signal(int(sys.argv[1]), lambda *_: sys.exit(42))
print()
time.sleep(60))";
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    Process process(recording({kDebiansPython, "-u", "-c", kWaiting, std::to_string(signal)}));
    wait_for_output(process);
    process.send(signal);
    EXPECT_EQ(process.wait().status, 42) << signal;
  }
}

TEST_F(RecordHarm, WhatAKilledProgramAndItsForkDidIsKept) {
  SKIP_WITHOUT_PYTHON_PACKAGES();
  record(script(
      "mark('before')\nif os.fork() == 0:\n    mark('in the child'); os._exit(0)\nos.wait()\nmark('after')\n"
      "os.kill(os.getpid(), signal.SIGKILL)\n"));
  EXPECT_EQ(done_.status, 128 + SIGKILL);
  EXPECT_FALSE(summary()["complete"]);
  for (const char* name : {"before", "in the child", "after"}) EXPECT_EQ(count_of(name), 1) << name;
}

TEST_F(RecordHarm, WhenTheRecorderFallsBehindTheProgramRunsOnAndTheLossIsCounted) {
  SKIP_WITHOUT_PYTHON_PACKAGES();
  const json summary = record(
      script(
          "os.kill(os.getppid(), signal.SIGSTOP)\ntime.sleep(0.2)\nfor _ in range(10_000): mark('x' * 1000)\n"
          "os.kill(os.getppid(), signal.SIGCONT)\n"),
      {"--steps", "period"});
  EXPECT_EQ(done_.status, 0);
  EXPECT_GE(summary["program"]["dropped_events"].get<int>() + count_of(std::string(1000, 'x')), 10'000);
  EXPECT_TRUE(mentions(done_.err, {"Dropped, and missing from every figure"}));
}

TEST_F(RecordHarm, ItOutlivesARecorderThatIsKilled) {
  SKIP_WITHOUT_PYTHON_PACKAGES();
  const std::string proof = folder_ / "finished";
  std::vector<std::string> command = recording(
      script("mark('a')\nos.kill(os.getppid(), signal.SIGKILL)\nfor _ in range(10_000): mark('x' * 1000)\n"
             "open('" +
             proof + "', 'w')\n"));
  command.insert(command.begin(), {"env", "TMPDIR=" + folder_.path()});
  EXPECT_EQ(run(command).status, 128 + SIGKILL);
  for (int tries = 0; tries < 6000 && !std::filesystem::exists(proof); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_TRUE(std::filesystem::exists(proof));
}

TEST_F(RecordHarm, AnEndlessProgramIsEndedWhenItsTimeIsUp) {
  record({"sleep", "600"}, {"--duration", "0.2"});
  EXPECT_EQ(done_.status, 0);
  EXPECT_TRUE(mentions(done_.err, {"It was stopped"}));
}

TEST(CaptureLog, KeepsOnlyTheNewestEventsButCountsAll) {
  CaptureLog log(100);
  for (int i = 0; i < 1000; ++i) log.add(1, {.kind = wire::Kind::frame, .start = i}, "frame");
  Capture capture;
  log.copy_to(capture, 1000);
  ASSERT_EQ(capture.events.size(), 100U);
  EXPECT_EQ(capture.events.front().bytes, 900);
  EXPECT_EQ(capture.facts.forgotten, 900);
  EXPECT_EQ(capture.facts.count(wire::Kind::frame), 1000);
}

}  // namespace
}  // namespace phaselens::test
