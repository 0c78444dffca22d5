"""gpu-traces.py nsys|xspace LAUNCHES FILE: a made-up training run on two GPUs, as its profiler writes it.

Each launch is a range, two calls and a kernel or copy. The same arguments give the same events.
"""
import random
import sqlite3
import sys
from typing import Iterator, NamedTuple

KERNELS, OPERATORS, PID = 400, 60, 4242


class Launch(NamedTuple):
    number: int
    device: int
    kernel: int
    start: int  # of the range, which takes 9 us
    device_start: int
    device_end: int
    is_copy: bool


def launches(count: int) -> Iterator[Launch]:
    rng = random.Random(1)
    free = [0, 0]
    for number in range(1, count + 1):
        device, kernel, start = number % 2, int(KERNELS * rng.random() ** 3), 10**9 + number * 5000
        begin = max(free[device] + 900, start + 8000)
        free[device] = begin + 1000 + kernel * 37 % 9000 + rng.getrandbits(10)
        yield Launch(number, device, kernel, start, begin, free[device], number % 25 == 0)


def kernel_name(kernel: int) -> str:
    return f"void ops::elementwise_kernel<(int){kernel}, ops::Functor<float, float, float>>(int, T2, float *)"


def nsys(count: int, path: str) -> None:
    work = "start INTEGER, end INTEGER, deviceId, contextId, greenContextId, streamId, correlationId, globalPid"
    db = sqlite3.connect(path)
    db.executescript(f"""
        PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
        CREATE TABLE NVTX_EVENTS (start INTEGER, end INTEGER, eventType, rangeId, category, color, text, globalTid,
            endGlobalTid, textId, domainId, uint64Value, int64Value, doubleValue, uint32Value, int32Value,
            floatValue, jsonTextId, jsonText, binaryData);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INTEGER, end INTEGER, eventClass, globalTid, correlationId,
            nameId, returnValue, callchainId);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY ({work}, bytes, copyKind, deprecatedSrcId, srcKind, dstKind);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL ({work}, demangledName, shortName, mangledName, launchType,
            cacheConfig, registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ, staticSharedMemory,
            dynamicSharedMemory, localMemoryPerThread, localMemoryTotal, gridId, sharedMemoryExecuted, graphNodeId);
    """)
    calls = ["cudaStreamIsCapturing_v10000", "cudaLaunchKernel_v7000", "cudaMemcpyAsync_v3020"]
    db.executemany("INSERT INTO StringIds VALUES (?, ?)", enumerate(calls + list(map(kernel_name, range(KERNELS)))))
    process = 1 << 48 | PID << 24
    tables: dict[str, list[tuple[object, ...]]] = {
        name: [] for name in ("NVTX_EVENTS", *(f"CUPTI_ACTIVITY_KIND_{kind}" for kind in ("RUNTIME", "MEMCPY", "KERNEL")))}
    ranges, runtime, copies, kernels = tables.values()
    for it in launches(count):
        thread = process | PID + it.device
        ranges.append((it.start, it.start + 9000, 59, None, None, None, f"aten::op{it.kernel % OPERATORS}", thread,
                       None, None, 0) + (None,) * 9)
        runtime.append((it.start + 500, it.start + 900, 0, thread, 2 * it.number, 0, 0, None))
        runtime.append((it.start + 2000, it.start + 7000, 0, thread, 2 * it.number + 1, 1 + it.is_copy, 0, None))
        head = (it.device_start, it.device_end, it.device, 1, None, 7 + it.device, 2 * it.number + 1, process)
        if it.is_copy:
            copies.append(head + (1 << 20, 1, None, 1, 2))
        else:
            kernels.append(head + (3 + it.kernel,) * 3 + (1, 1, 32, 128 + it.kernel, 1, 1, 256, 1, 1, 0, 2048, 0,
                                                          94371840, it.number, 32768, None))
        if it.number % 1000 == 0 or it.number == count:
            for name, rows in tables.items():
                if rows:
                    db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)
                rows.clear()
    db.commit()


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return bytes(out)


def number(field: int, value: int) -> bytes:
    return bytes([field << 3]) + varint(value)


def message(field: int, body: bytes) -> bytes:
    return bytes([field << 3 | 2]) + varint(len(body)) + body


def event(kind: int, start: int, end: int, stats: bytes = b"") -> bytes:
    return message(4, number(1, kind + 1) + number(2, start * 1000) + number(3, (end - start) * 1000) + stats)


def plane(name: str, lines: list[tuple[str, bytearray]], kinds: list[str], stats: list[str]) -> bytes:
    parts = [message(2, name.encode())]
    parts += [message(3, number(1, i + 1) + message(2, title.encode()) + events) for i, (title, events) in enumerate(lines)]
    for field, names in (4, kinds), (5, stats):
        parts += [message(field, number(1, i) + message(2, number(1, i) + message(2, text.encode())))
                  for i, text in enumerate(names, 1)]
    return message(1, b"".join(parts))


def xspace(count: int, path: str) -> None:
    fusions = [f"fusion_{kernel}" for kernel in range(KERNELS)]
    stats = ["correlation_id", "hlo_op", "hlo_module", "kernel_details", "jit_train_step",
             "regs:32 static_shared:0 dynamic_shared:2048 grid:128,1,1 block:256,1,1 occ_pct:100"] + fusions
    details = [b"".join(message(4, number(1, stat) + number(7, value)) for stat, value in ((4, 6), (2, 7 + kernel), (3, 5)))
               for kernel in range(KERNELS)]
    threads, streams = [bytearray(), bytearray()], [bytearray(), bytearray()]
    for it in launches(count):
        correlation = message(4, number(1, 1) + number(4, it.number))
        threads[it.device] += (event(3 + it.kernel % OPERATORS, it.start, it.start + 9000) +
                               event(0, it.start + 500, it.start + 900) +
                               event(1 + it.is_copy, it.start + 2000, it.start + 7000, correlation))
        streams[it.device] += event(KERNELS if it.is_copy else it.kernel, it.device_start, it.device_end,
                                    correlation if it.is_copy else correlation + details[it.kernel])
    calls = ["Thunk::Prepare", "cuLaunchKernel", "cuMemcpyHtoDAsync"] + [f"$model.py:{i} layer" for i in range(OPERATORS)]
    with open(path, "wb") as file:
        for device, stream in enumerate(streams):
            file.write(plane(f"/device:GPU:{device}", [("Stream #1(Compute)", stream)], fusions + ["MemcpyH2D"], stats))
        file.write(plane("/host:CPU", [("python", events) for events in threads], calls, stats[:1]))


if __name__ == "__main__":
    {"nsys": nsys, "xspace": xspace}[sys.argv[1]](int(sys.argv[2]), sys.argv[3])
