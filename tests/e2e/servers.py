"""Loopback servers for the tests of fetching."""

import contextlib
import http.server
import select
import socket
import socketserver
import ssl
import subprocess
import threading


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        self.close_connection = True
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        self.server.respond(self)

    do_GET = do_POST = do_CONNECT = serve

    def reply(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def stall(self):
        """Says nothing more until the client leaves."""
        self.rfile.read(1)

    def tunnel_to(self, port):
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        with socket.create_connection(("127.0.0.1", port)) as far:
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 60)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                other[ready[0]].sendall(data)

    def log_message(self, *_):
        pass


class SocksHandler(Handler):
    """Asks for a login, and then answers in the place of whichever host is wanted."""

    def handle(self):
        def counted():
            return self.rfile.read(self.rfile.read(1)[0])

        self.rfile.read(1)
        if 2 not in counted():
            self.wfile.write(b"\5\xff")
            return
        self.wfile.write(b"\5\2")
        self.rfile.read(1)
        self.login = counted(), counted()
        self.wfile.write(b"\1\0")
        self.rfile.read(4)
        self.wanted = counted(), int.from_bytes(self.rfile.read(2))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, respond, family, address):
        self.address_family = family
        self.respond = respond
        self.requests = []
        super().__init__(address, Handler)

    @property
    def port(self):
        return self.server_address[1]

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def handle_error(self, *_):
        pass  # clients hang up on purpose


def start_server(case, respond, tls=None, family=socket.AF_INET, address=("127.0.0.1", 0)):
    """Answers each request with `respond(request)` until the test ends."""
    server = Server(respond, family, address)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    case.addCleanup(server.server_close)
    case.addCleanup(server.shutdown)
    return server


@contextlib.contextmanager
def refusing_address():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def make_certificate(folder, name, subject_names, issuer=None):
    """Writes NAME.pem and its NAME.key. With no issuer, it is self-signed."""
    options = f"-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}-holder"
    files = f"-keyout {name}.key -out {name}.pem -addext subjectAltName={subject_names}"
    if issuer:
        files += f" -CA {issuer}.pem -CAkey {issuer}.key"
    command = ["openssl", "req", *options.split(), *files.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def tls_context(folder, name, client=None):
    """A server's settings. With `client`, it demands that certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / f"{name}.pem", folder / f"{name}.key")
    if client:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(folder / f"{client}.pem")
    return context
