"""Every call makes its hash table on the host and copies it. The cure makes it once, on the device.

phaselens record -- python allocation.py [--cured]
"""

import sys

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
SOURCE = """kernel void splat(global int* table, int frame) {
  table[get_global_id(0) * 251] = frame;
}"""
splat = cl.Kernel(cl.Program(context, SOURCE).build(), "splat")
SLOTS, PIXELS = 1 << 23, 1 << 15
kept = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * SLOTS)

for frame in range(60):
    if "--cured" in sys.argv:
        table = kept
    else:
        table = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(SLOTS, np.int32))
    splat(queue, (PIXELS,), None, table, np.int32(frame))
    queue.finish()
first = np.empty(1, np.int32)
cl.enqueue_copy(queue, first, table)
print(f"The table holds frame {first[0]}")
