"""A stopwatch around a launch misses the kernel. The cure waits for the device before it stops.

phaselens record -- python timer.py [--cured]
"""

import sys
import time

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
SOURCE = """kernel void complete_depth(global float* depth) {
  float value = get_global_id(0);
  for (int i = 0; i < 400; ++i) value = sqrt(value + i);
  depth[get_global_id(0)] = value;
}"""
complete_depth = cl.Kernel(cl.Program(context, SOURCE).build(), "complete_depth")
depth = np.empty(32_768, np.float32)
on_device = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, depth.nbytes)

times = []
for _ in range(30):
    start = time.perf_counter()
    complete_depth(queue, depth.shape, None, on_device)
    if "--cured" in sys.argv:
        queue.finish()
    times.append(time.perf_counter() - start)
    cl.enqueue_copy(queue, depth, on_device)
print(f"The network takes {1000 * np.median(times):.2f} ms")
