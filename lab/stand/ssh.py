"""A node: a name plus SSH access. The only module that imports paramiko."""

import logging
import select
import socket
import time
from pathlib import Path
from typing import TYPE_CHECKING

from lab.base.errors import CannotMeasure
from lab.base.processes import Output

if TYPE_CHECKING:
    import paramiko

ADDRESS = "127.0.0.1"
USER = "student"
CONNECT_SECONDS = 10
OUTPUT_LIMIT = 128 << 20

# Without a handler, paramiko prints a traceback for every refused connection.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


def node_names(count: int) -> list[str]:
    return [f"node{number}" for number in range(1, count + 1)]


class NodeLost(CannotMeasure):
    pass


class Node:
    """Keeps one connection.

    node.run("stat -c %U /opt/app", seconds=10).stdout

    A command that fails is an answer; only a node that gives no answer raises.
    """

    def __init__(self, name: str, port: int, key_file: Path, host_key: str) -> None:
        self.name = name
        self.port = port
        self._key_file = key_file
        self._host_key = host_key
        self._transport: paramiko.Transport | None = None

    def connect(self, patience: float = 0) -> "paramiko.Transport":
        """Log in, retrying for `patience` seconds: a published port accepts before sshd is up."""
        import paramiko

        deadline = time.monotonic() + patience
        while not (self._transport and self._transport.is_authenticated()):
            try:
                self._log_in()
            except paramiko.AuthenticationException as error:
                raise NodeLost("stand.key_refused", node=self.name) from error
            except (OSError, EOFError, paramiko.SSHException) as error:
                self.close()
                if time.monotonic() >= deadline:
                    raise NodeLost("stand.no_answer", node=self.name) from error
                time.sleep(0.03)
        return self._transport

    def _log_in(self) -> None:
        import paramiko

        link = socket.create_connection((ADDRESS, self.port), CONNECT_SECONDS)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        transport = self._transport = paramiko.Transport(link)
        transport.banner_timeout = transport.auth_timeout = CONNECT_SECONDS
        transport.start_client(timeout=CONNECT_SECONDS)
        offered = transport.get_remote_server_key()
        if f"{offered.get_name()} {offered.get_base64()}" != self._host_key:
            self.close()
            raise NodeLost("stand.wrong_host_key", node=self.name)
        transport.auth_publickey(USER, paramiko.Ed25519Key(filename=str(self._key_file)))

    def run(self, command: str, seconds: float) -> Output:
        import paramiko

        deadline = time.monotonic() + seconds
        stdout, stderr = bytearray(), bytearray()
        try:
            with self.connect().open_session(timeout=CONNECT_SECONDS) as channel:
                channel.exec_command(command)
                channel.shutdown_write()
                # recv_exit_status has no timeout, and unread output would block the command.
                while True:
                    ended = channel.exit_status_ready() and (channel.eof_received or channel.closed)
                    if channel.recv_ready():
                        stdout += channel.recv(1 << 20)
                    elif channel.recv_stderr_ready():
                        stderr += channel.recv_stderr(1 << 20)
                    elif ended:
                        break
                    elif channel.eof_received:
                        channel.status_event.wait(0.1)
                    else:
                        select.select([channel], [], [], 0.1)
                    if time.monotonic() > deadline:
                        raise NodeLost("stand.too_slow", node=self.name, seconds=round(seconds))
                    if len(stdout) + len(stderr) > OUTPUT_LIMIT:
                        raise NodeLost("stand.flood", node=self.name)
                status = channel.recv_exit_status()
        except (OSError, EOFError, paramiko.SSHException) as error:
            raise NodeLost("stand.no_answer", node=self.name) from error
        if status < 0:  # The node died, and the output is partial.
            raise NodeLost("stand.no_answer", node=self.name)
        return Output(status, bytes(stdout), bytes(stderr))

    def close(self) -> None:
        if self._transport:
            self._transport.close()
            self._transport = None
