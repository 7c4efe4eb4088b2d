"""Hosts in network namespaces, whose packets to each other can be dropped or delayed.

The caller moves into a new namespace too, which is the router between them and has no way out.
The namespaces have no names, so they end with their last process and leave nothing behind.
"""

import asyncio
import contextlib
import ctypes
import fcntl
import functools
import ipaddress
import os
import shutil
import socket
import struct
import subprocess
from collections import deque
from pathlib import Path

from tests.support.processes import Host

_CLONE_NEWNET = 0x40000000
_TUNSETIFF = 0x400454CA
_IFF_TUN_NO_PI = 0x1001
_TUN = Path("/dev/net/tun")
_SLOW_LANE = "slow"
_SLOW_TABLE = "100"


@functools.cache
def obstacle():
    """Why this machine cannot have such a network, if it cannot."""
    if os.geteuid() != 0:
        return "network namespaces need root"
    if not (all(map(shutil.which, ("ip", "nsenter", "unshare"))) and _TUN.exists()):
        return f"network namespaces need iproute2, util-linux and {_TUN}"
    veth = ["ip", "link", "add", "name", "near", "type", "veth", "peer", "name", "far"]
    trial = subprocess.run(["unshare", "--net", *veth], capture_output=True, text=True, check=False)
    return f"network namespaces do not work: {trial.stderr.strip()}" if trial.returncode else None


class Network:
    """Enter it before opening any socket or starting any process that is to use it."""

    def __init__(self):
        self._subnets = ipaddress.ip_network("10.0.0.0/16").subnets(new_prefix=30)
        self._links = {}
        self._delays = {}

    async def __aenter__(self):
        with contextlib.ExitStack() as stack:
            stack.enter_context(_new_namespace())
            for name, value in {"ip_forward": 1, "conf/all/rp_filter": 0}.items():
                _set_ipv4(name, value)
            _set_ipv4("conf/default/rp_filter", 0)
            self._tun = os.open(_TUN, os.O_RDWR | os.O_NONBLOCK)
            stack.callback(os.close, self._tun)
            fcntl.ioctl(
                self._tun, _TUNSETIFF, struct.pack("16sH22x", _SLOW_LANE.encode(), _IFF_TUN_NO_PI)
            )
            await _ip(
                "link set lo up",
                f"link set {_SLOW_LANE} up",
                f"route add default dev {_SLOW_LANE} table {_SLOW_TABLE}",
            )
            loop = asyncio.get_running_loop()
            loop.add_reader(self._tun, self._hold_packet)
            stack.callback(loop.remove_reader, self._tun)
            stack.callback(self._delays.clear)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        self._stack.close()

    async def add_host(self):
        with _new_namespace():
            namespace = _open_namespace()
        self._stack.callback(os.close, namespace)
        path, link = f"/proc/{os.getpid()}/fd/{namespace}", f"to{len(self._links)}"
        router, address = next(self._subnets).hosts()
        host = Host(str(address), ("nsenter", f"--net={path}"))
        self._links[host] = link
        await _ip(
            f"link add name {link} type veth peer name eth0 netns {path}",
            f"address add {router}/30 dev {link}",
            f"link set {link} up",
        )
        await _ip(
            "link set lo up",
            f"address add {address}/30 dev eth0",
            "link set eth0 up",
            f"route add default via {router}",
            prefix=host.prefix,
        )
        return host

    def dropping(self, senders, receivers):
        """Packets in that direction vanish, and neither end is told."""
        return self._routing(senders, receivers, "priority 1 blackhole")

    @contextlib.asynccontextmanager
    async def partition(self, some, others):
        async with self.dropping(some, others), self.dropping(others, some):
            yield

    @contextlib.asynccontextmanager
    async def delaying(self, senders, receivers, seconds):
        """Packets in that direction come late. Those still on their way at the end are lost.

        They wait in this process, behind a TUN device, since not every kernel has netem.
        """
        pairs = [(sender.address, receiver.address) for sender in senders for receiver in receivers]
        self._delays |= {pair: (seconds, deque()) for pair in pairs}
        try:
            async with self._routing(senders, receivers, f"priority 2 table {_SLOW_TABLE}"):
                yield
        finally:
            for pair in pairs:
                del self._delays[pair]

    @contextlib.asynccontextmanager
    async def _routing(self, senders, receivers, action):
        rules = [
            f"iif {self._links[sender]} to {receiver.address} {action}"
            for sender in senders
            for receiver in receivers
        ]
        await _ip(*(f"rule add {rule}" for rule in rules))
        try:
            yield
        finally:
            await _ip(*(f"rule delete {rule}" for rule in rules))

    def _hold_packet(self):
        packet = os.read(self._tun, 65536)
        pair = socket.inet_ntoa(packet[12:16]), socket.inet_ntoa(packet[16:20])
        if delay := self._delays.get(pair):
            seconds, line = delay
            line.append(packet)
            asyncio.get_running_loop().call_later(seconds, self._release_packet, pair, delay)

    def _release_packet(self, pair, delay):
        if self._delays.get(pair) is delay:
            os.write(self._tun, delay[1].popleft())


@contextlib.contextmanager
def _new_namespace():
    """Move this thread, and what it starts, for the length of the block."""
    home = _open_namespace()
    try:
        _call_libc("unshare", _CLONE_NEWNET)
        try:
            yield
        finally:
            _call_libc("setns", home, _CLONE_NEWNET)
    finally:
        os.close(home)


def _open_namespace():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


def _call_libc(name, *arguments):
    """`os` has these calls only from Python 3.12."""
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), name)


def _set_ipv4(name, value):
    Path("/proc/sys/net/ipv4", name).write_text(str(value))


async def _ip(*commands, prefix=()):
    process = await asyncio.create_subprocess_exec(
        *prefix, "ip", "-batch", "-", stdin=subprocess.PIPE, stderr=subprocess.PIPE
    )
    _, complaint = await process.communicate("\n".join([*commands, ""]).encode())
    assert process.returncode == 0, complaint.decode()
