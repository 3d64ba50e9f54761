"""A client for the tests of the server."""

import http.client
import json
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from support import Case

STACKS = "main;parse;lex 30\nmain;parse 10\nmain;emit 20\n"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def read_reply(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return Reply(reply.status, reply.headers, reply.read())


class ServerCase(Case):
    def start(self, *arguments, **options):
        self.server, url = self.serve(*arguments, **options)
        self.port = urlsplit(url).port

    def start_with_stacks(self, *arguments):
        self.start(*arguments, self.write("stacks.folded", STACKS))

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=120))

    def request(self, target, method="GET", body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, target, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def api(self, route, method="GET", body=None, status=200):
        reply = self.request(f"/api/v1/{route}", method, body)
        self.assertEqual(reply.status, status, reply.body)
        return reply.json

    def post(self, route, body=None, status=200):
        return self.api(route, "POST", body, status)

    def flat(self, parameters=""):
        """The flat value of each function that has one."""
        rows = self.api(f"top?{parameters}")["rows"]
        return {row["name"]: row["flat"] for row in rows if row["flat"]}

    def profile_when(self, holds, index=0):
        """Follows the workspace until `holds` is true of that profile's status."""
        revision = 0
        for _ in range(200):
            workspace = self.api(f"workspace?after={revision}")
            if holds(workspace["profiles"][index]):
                return workspace["profiles"][index]
            self.assertNotEqual(workspace["revision"], revision, workspace)
            revision = workspace["revision"]
        self.fail(f"it never came to that: {workspace}")
