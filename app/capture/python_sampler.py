"""Has the stacks of a recorded Python program sampled, and times its DataLoader's batches.

The capture library runs this before the program, in a namespace that holds `sample` and `emit_range`.
It imports only modules that are built into the interpreter, so that none of the program's files can
shadow them. Its loop makes no container, so that it never sets off the program's garbage collection.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import atexit
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:

    def emit_range(start: int, name: str) -> None: ...

    def sample(due: int) -> int:
        """Whether a thread besides the main one has moved."""
        raise NotImplementedError


INTERVAL_SECONDS = 0.005
# A sample needs the interpreter's lock. Python would hand that over only after 5 ms, or in the next
# library call, which would then be blamed for the lines before it.
PROMPT_SWITCH_SECONDS = 0.0001
# Threads that both run Python would be slowed by that, so it is undone for this many samples.
SAMPLES_AFTER_SHARING = 20

# As they were before the program could replace them.
start_thread, make_lock = _thread.start_new_thread, _thread.allocate_lock
clock, sleep = time.monotonic_ns, time.sleep


def time_batches(iterator: type) -> None:
    original = vars(iterator)["__next__"]

    def timed(self: object) -> object:
        start = clock()
        batch = original(self)
        emit_range(start, f"enumerate(DataLoader)#{type(self).__name__}.__next__")
        return batch

    iterator.__next__ = timed  # type: ignore[attr-defined]


class Sampler:
    def __init__(self) -> None:
        self.usual_switch = self.our_switch = sys.getswitchinterval()
        self.sharing = 0
        self.times_batches = False
        self.is_running = False

    def start_in_this_process(self) -> None:
        self.forking = make_lock()
        self.start()

    def start(self) -> None:
        self.stopping, self.stopped = make_lock(), make_lock()
        self.stopping.acquire()
        self.stopped.acquire()
        # The program's signals must go to its own threads.
        programs = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        try:
            start_thread(self.keep_sampling, (self.stopping, self.stopped))
            self.is_running = True
        except RuntimeError:
            pass
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, programs)

    def stop(self) -> None:
        if self.is_running:
            self.is_running = False
            self.stopping.release()
            self.stopped.acquire(timeout=1)

    def stop_for_fork(self) -> None:
        """Python warns of a fork while another thread exists, so ours is given time to go."""
        self.forking.acquire()
        self.stop()
        sleep(0.0005)

    def start_after_fork(self) -> None:
        try:
            self.start()
        finally:
            self.forking.release()

    def keep_sampling(self, stopping: _thread.LockType, stopped: _thread.LockType) -> None:
        try:
            due = clock() + int(INTERVAL_SECONDS * 1e9)
            while not stopping.acquire(True, INTERVAL_SECONDS):
                self.sharing = SAMPLES_AFTER_SHARING if sample(due) else self.sharing - 1
                self.choose_switch_interval()
                self.watch_for_data_loader()
                due = clock() + int(INTERVAL_SECONDS * 1e9)
        except Exception:  # Sampling ends, and nothing of ours is printed into the program's output.
            pass
        finally:
            stopped.release()

    def choose_switch_interval(self) -> None:
        # One that the program has set stands.
        if sys.getswitchinterval() == self.our_switch:
            sys.setswitchinterval(self.usual_switch if self.sharing > 0 else PROMPT_SWITCH_SECONDS)
            self.our_switch = sys.getswitchinterval()

    def watch_for_data_loader(self) -> None:
        module = None if self.times_batches else sys.modules.get("torch.utils.data.dataloader")
        if module is not None and "_BaseDataLoaderIter" in vars(module):
            self.times_batches = True
            time_batches(module._BaseDataLoaderIter)


if "t" in sys.abiflags:
    raise RuntimeError("without the global lock, another thread's frames cannot be read safely")
sampler = Sampler()
sampler.start_in_this_process()
atexit.register(sampler.stop)
posix.register_at_fork(
    before=sampler.stop_for_fork,
    after_in_parent=sampler.start_after_fork,
    after_in_child=sampler.start_in_this_process,
)
