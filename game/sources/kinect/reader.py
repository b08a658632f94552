"""The subprocess that reads the sensor: `python -m game.sources.kinect.reader bodies|images`.

The runtime buffers only its latest frame. A thread in the game would wait for the GIL after each of the 20 calls per
frame, and would drop frames whenever rendering is slow. A subprocess drops none, and isolates the game from a driver
that hangs or crashes.

The reader writes pickled frames and problem strings to standard output, and exits when that pipe is closed.
"""

import os
import pickle
import sys
import time
from contextlib import closing, suppress
from queue import Empty, Queue
from threading import Event, Thread
from typing import BinaryIO

from game.sources.kinect import messages
from game.sources.kinect.device import KinectDevice
from game.sources.kinect.monitor import FRAME_TIMEOUT_S, REOPEN_TIMEOUT_S, DeviceMonitor
from game.sources.kinect.supervisor import BUFFER_SIZES

POLL_INTERVAL_S = 0.003
HEARTBEAT_INTERVAL_S = 0.2  # A problem is resent at this interval, so that a closed pipe is detected without frames.
HANG_TIMEOUT_S = 2.0  # With neither a frame nor a heartbeat for this long, a call into the runtime has hung.


def _read_device(stream: str, queue: Queue[object], stop_event: Event) -> None:
    """Enqueue frames and problems until `stop_event` is set or the device needs reopening, then enqueue None."""
    try:
        with closing(KinectDevice(read_images=stream == "images")) as device:
            monitor, last_heartbeat_s = DeviceMonitor(device, time.monotonic()), 0.0
            while not monitor.needs_reopening and not stop_event.is_set():
                now_s = time.monotonic()
                for frame in monitor.read_frames(now_s):
                    queue.put(frame)
                if monitor.problem and now_s - last_heartbeat_s > HEARTBEAT_INTERVAL_S:
                    queue.put(monitor.problem)
                    last_heartbeat_s = now_s
                time.sleep(POLL_INTERVAL_S)
    except Exception as error:  # This process has no console, so every error must be reported through the pipe.
        queue.put(messages.DEVICE_ERROR.format(cause=error))
    queue.put(None)


def _send_messages(queue: Queue[object], pipe: BinaryIO) -> None:
    """Write `queue` to `pipe` until None is dequeued or the queue stays empty for `REOPEN_TIMEOUT_S`."""
    idle_s, timeout_message = 0.0, messages.STARTING
    while idle_s < REOPEN_TIMEOUT_S:
        try:
            message = queue.get(timeout=HANG_TIMEOUT_S)
            idle_s, timeout_message = 0.0, messages.NO_FRAMES
        except Empty:
            message = timeout_message
            idle_s += HANG_TIMEOUT_S
        if message is None:
            return
        pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
        pipe.flush()


def main(stream: str) -> None:
    """Forward `stream`, "bodies" or "images", to standard output."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Keep driver output out of the pickle stream.
    queue: Queue[object] = Queue(BUFFER_SIZES[stream])
    stop_event = Event()
    device_thread = Thread(target=_read_device, args=(stream, queue, stop_event), daemon=True)
    device_thread.start()
    with suppress(OSError), pipe:
        _send_messages(queue, pipe)
    stop_event.set()
    device_thread.join(FRAME_TIMEOUT_S)


if __name__ == "__main__":
    main(sys.argv[1])
