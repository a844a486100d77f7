"""The memory tool in the SDK's tool runner, against a stand-in for the API on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import fake_token, memory

anthropic = pytest.importorskip("anthropic")

from memfile.integrations.anthropic import MemoryTool  # noqa: E402


def converse(tool, commands):
    """Play a model that sends `commands`, one a turn. Returns the requests that it got."""
    requests = []

    class Api(BaseHTTPRequestHandler):
        def do_POST(self):
            turn = len(requests)
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            uses = [
                {"type": "tool_use", "id": f"use_{turn}", "name": "memory", "input": command}
                for command in commands[turn : turn + 1]
            ]
            message = {
                "id": f"message_{turn}",
                "type": "message",
                "role": "assistant",
                "model": "stand-in",
                "content": uses or [{"type": "text", "text": "Done."}],
                "stop_reason": "tool_use" if uses else "end_turn",
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(message).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            with anthropic.Anthropic(api_key="unused", base_url=url, max_retries=0) as client:
                client.beta.messages.tool_runner(
                    model="stand-in",
                    max_tokens=100,
                    messages=[{"role": "user", "content": "Remember this."}],
                    tools=[tool],
                ).until_done()
        finally:
            server.shutdown()
    return requests


def results_in(requests):
    blocks = [request["messages"][-1]["content"][0] for request in requests[1:]]
    return [(block.get("is_error", False), block["content"]) for block in blocks]


def test_all_six_commands(folder):
    old, new = "/memories/drinks.md", "/memories/user/drinks.md"
    requests = converse(
        MemoryTool(folder.path),
        [
            {"command": "view", "path": "/memories"},
            {"command": "create", "path": old, "file_text": "Likes black coffee\n"},
            {"command": "str_replace", "path": old, "old_str": "black "},
            {"command": "insert", "path": old, "insert_line": 0, "insert_text": "# Drinks"},
            {"command": "rename", "old_path": old, "new_path": new},
            {"command": "view", "path": new},
            {"command": "delete", "path": "/memories/user"},
        ],
    )
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert results_in(requests) == [
        (False, text)
        for text in (
            "Here're the files and directories up to 2 levels deep in /memories, "
            "excluding hidden items and node_modules:\n0B\t/memories",
            f"File created successfully at: {old}",
            "The memory file has been edited.\n     1\tLikes coffee",
            f"The file {old} has been edited.",
            f"Successfully renamed {old} to {new}",
            f"Here's the content of {new} with line numbers:\n"
            "     1\t# Drinks\n     2\tLikes coffee",
            "Successfully deleted /memories/user",
        )
    ]
    assert [path.name for path in folder.path.iterdir()] == [".memfile"]


def test_refusals_reach_the_model_with_their_reasons(folder):
    folder.write("MEMORY.md", memory())
    token = fake_token()
    refused = {
        "secret": {"command": "create", "path": "/memories/k.txt", "file_text": token},
        "Only a person": {"command": "delete", "path": "/memories/MEMORY.md"},
        "not inside /memories": {"command": "view", "path": "/memoriesb.md"},
        "`file_text`: Field required": {"command": "create", "path": "/memories/a.md"},
    }
    results = results_in(converse(MemoryTool(folder.path), list(refused.values())))
    for reason, (is_error, text) in zip(refused, results, strict=True):
        assert is_error and reason in text and token not in text
    assert folder.read() == memory()
