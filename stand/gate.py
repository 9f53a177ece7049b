"""Passes each port of a closed stand's gate on to one node's SSH. Runs in the gate container.

The arguments are the ports. The lab writes each node's address into a file named after its port.
"""

import contextlib
import socket
import sys
import threading

ADDRESSES = "/var/tmp"


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments).start()


def copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def relay(client, port):
    with client, contextlib.suppress(OSError):
        with open(f"{ADDRESSES}/{port}") as file:
            address = file.read()
        with socket.create_connection((address, 22), timeout=10) as node:
            node.settimeout(None)
            for side in (client, node):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            in_background(copy, client, node)
            copy(node, client)


def serve(port):
    server = socket.create_server(("", port))
    while True:
        in_background(relay, server.accept()[0], port)


for argument in sys.argv[1:]:
    in_background(serve, int(argument))
