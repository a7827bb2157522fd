"""Ten tiny reductions each wait for the host. The cure launches them as one, and waits once.

phaselens record -- python round_trip.py [--cured]
"""

import sys

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
SOURCE = """kernel void count_active(global const int* masks, global int* counts) {
  int level = get_global_id(0), count = 0;
  for (int i = 0; i < 64; ++i) count += masks[64 * level + i];
  counts[level] = count;
}"""
count_active = cl.Kernel(cl.Program(context, SOURCE).build(), "count_active")
LEVELS = 10
masks = cl.Buffer(context, cl.mem_flags.READ_ONLY, 4 * 64 * LEVELS)
on_device = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * LEVELS)
counts = np.empty(LEVELS, np.int32)

for frame in range(1000):
    cl.enqueue_fill_buffer(queue, masks, np.array([frame % 2], np.int32), 0, 4 * 64 * LEVELS)
    if "--cured" in sys.argv:
        count_active(queue, (LEVELS,), (1,), masks, on_device)
        cl.enqueue_copy(queue, counts, on_device)
        continue
    for level in range(LEVELS):
        count_active(queue, (1,), (1,), masks, on_device, global_offset=(level,))
        cl.enqueue_copy(queue, counts, on_device)
print(f"{counts.sum()} blocks are active")
