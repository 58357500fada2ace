"""Plays SQL Server on loopback, as far as its protocol, TDS 7.4, goes. It runs no SQL: a test gives each answer."""

import contextlib
import socketserver
import ssl
import struct
import threading
from dataclasses import dataclass, field

COLLATION = bytes.fromhex("0904d00034")  # Latin1_General_CI_AS
LOGIN, PRELOGIN, ATTENTION, REPLY = 16, 18, 6, 4


def short_text(text):
    return bytes([len(text)]) + text.encode("utf-16-le")


def token(kind, body):
    return struct.pack("<BH", kind, len(body)) + body


def done(status=0):
    return struct.pack("<BHHQ", 0xFD, status, 0, 0)


def error(message):
    text = struct.pack("<H", len(message)) + message.encode("utf-16-le")
    return token(0xAA, struct.pack("<IBB", 50000, 1, 16) + text + b"\0\0" + bytes(4)) + done(2)


@dataclass
class Column:
    name: str
    type_info: bytes
    value: bytes  # With its length.
    null: bytes = b"\0"


def small(name, type_info, value):
    return Column(name, bytes(type_info), bytes([len(value)]) + value)


def sized(name, kind, size, value, collation=COLLATION):
    return Column(name, struct.pack("<BH", kind, size) + collation, struct.pack("<H", len(value)) + value, b"\xff\xff")


def long_text(name, text):
    data = text.encode("utf-16-le")
    chunks = struct.pack("<I", len(data)) + data if data else b""
    return Column(name, b"\xe7\xff\xff" + COLLATION, struct.pack("<Q", len(data)) + chunks + bytes(4), b"\xff" * 8)


def result(columns, has_rows=True, ending=None):
    """One row of the columns' values, and one of NULLs."""
    described = (struct.pack("<IH", 0, 1) + each.type_info + short_text(each.name) for each in columns)
    rows = b"\xd1" + b"".join(each.value for each in columns) + b"\xd1" + b"".join(each.null for each in columns)
    return struct.pack("<BH", 0x81, len(columns)) + b"".join(described) + rows * has_rows + (ending or done())


@dataclass
class SqlServer:
    certificate: tuple
    password: str
    answer: object = None  # Takes a batch's text, and gives tokens or None.
    port: int = 0
    batches: list = field(default_factory=list)
    databases: list = field(default_factory=list)


class _Session(socketserver.BaseRequestHandler):
    tls = None

    def take(self, size):
        data = b""
        while len(data) < size:
            try:
                part = self.tls.read(size - len(data)) if self.tls else self.request.recv(size - len(data))
            except ssl.SSLWantReadError:
                if not (part := self.request.recv(65536)):
                    raise EOFError from None
                self.incoming.write(part)
                continue
            if not part:
                raise EOFError
            data += part
        return data

    def receive(self):
        body, status = b"", 0
        while not status & 1:
            kind, status, size = struct.unpack(">BBH4x", self.take(8))
            body += self.take(size - 8)
        return kind, body

    def send(self, body, kind=REPLY):
        for at in range(0, len(body), 4000):
            part = body[at : at + 4000]
            packet = struct.pack(">BBH4x", kind, at + 4000 >= len(body), len(part) + 8) + part
            if self.tls:
                self.tls.write(packet)
            self.request.sendall(self.outgoing.read() if self.tls else packet)

    def begin_tls(self):
        """Its handshake travels inside packets."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.load_cert_chain(*self.server.played.certificate)
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = context.wrap_bio(self.incoming, self.outgoing, server_side=True)
        while not self.tls:
            self.incoming.write(self.receive()[1])
            with contextlib.suppress(ssl.SSLWantReadError):
                tls.do_handshake()
            self.send(self.outgoing.read(), PRELOGIN)
            self.tls = tls if tls.version() else None

    def log_in(self):
        played, (_, login) = self.server.played, self.receive()

        def part(at):
            start, count = struct.unpack_from("<HH", login, at)
            return login[start : start + 2 * count]

        password = bytes((each ^ 0xA5) << 4 & 0xF0 | (each ^ 0xA5) >> 4 for each in part(44)).decode("utf-16-le")
        if password != played.password:
            self.send(error(f"Login failed for user '{part(40).decode('utf-16-le')}'."))
            raise EOFError
        played.databases.append(part(68).decode("utf-16-le"))
        accepted = token(0xAD, b"\x01\x74\0\0\x04" + short_text("Microsoft SQL Server") + b"\x10\0\0\0")
        self.send(token(0xE3, b"\x07\x05" + COLLATION + b"\0") + accepted + done())

    def handle(self):
        played = self.server.played
        with contextlib.suppress(EOFError, OSError):
            self.receive()
            self.send(bytes.fromhex("00000b0006 0100110001 ff 100000000000 03"))  # It insists on TLS.
            self.begin_tls()
            self.log_in()
            while True:
                kind, body = self.receive()
                if kind == ATTENTION:
                    self.send(done(0x20))
                    continue
                played.batches.append(body[struct.unpack_from("<I", body)[0] :].decode("utf-16-le"))
                self.send(played.answer(played.batches[-1]) or done())


@contextlib.contextmanager
def playing(played):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.played, server.daemon_threads, played.port = played, True, server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield played
        server.shutdown()
