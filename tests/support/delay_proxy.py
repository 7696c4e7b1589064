"""A proxy on loopback that makes a server seem far away. It runs in a process of its own."""

import asyncio
import contextlib
import multiprocessing
import socket

from tests.support.doubles import PATIENCE

_CONTEXT = multiprocessing.get_context("spawn")


class DelayProxy:
    """Adds `delay` seconds to each round trip, by holding every reply back for that long."""

    def __init__(self, port, delay=0.0):
        self._target, self._delay = port, _CONTEXT.Value("d", delay, lock=False)

    def __enter__(self):
        ports = _CONTEXT.Queue()
        self._process = _CONTEXT.Process(target=_run, args=(self._target, self._delay, ports), daemon=True)
        self._process.start()
        self.url = f"redis://127.0.0.1:{ports.get(timeout=PATIENCE)}/0"
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.join()

    def set_delay(self, seconds):
        self._delay.value = seconds


def _run(target, delay, ports):
    async def connect(client_reader, client_writer):
        with contextlib.suppress(OSError), contextlib.closing(client_writer):
            server_reader, server_writer = await asyncio.open_connection("127.0.0.1", target)
            await asyncio.gather(
                _forward(client_reader, server_writer, lambda: 0),
                _forward(server_reader, client_writer, lambda: delay.value),
            )

    async def serve():
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = await asyncio.start_server(connect, sock=listener)
        ports.put(listener.getsockname()[1])
        await server.serve_forever()

    asyncio.run(serve())


async def _forward(reader, writer, delay):
    loop, held = asyncio.get_running_loop(), asyncio.Queue()

    async def release():
        while (item := await held.get()) is not None:
            await asyncio.sleep(item[0] - loop.time())
            writer.write(item[1])
        writer.close()

    releasing = asyncio.create_task(release())
    with contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            held.put_nowait((loop.time() + delay(), data))
    held.put_nowait(None)
    await releasing
