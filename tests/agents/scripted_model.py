"""A stand-in for four model APIs on loopback. It plays back a list of answers and tool calls."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SUMMARY = "The work so far, in short"
OUTPUT_TOKENS = 10


class Turn(NamedTuple):
    """What the model does next: say `text`, or call `tool`."""

    text: str = ""
    tool: str = ""
    arguments: dict | str = ""
    namespace: str = ""
    input_tokens: int = 100


class ScriptedModel:
    def __init__(self, is_side_request):
        self.is_side_request = is_side_request  # titles and summaries, which use up no turn
        self.turns = []
        self.requests = []
        self._replies = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def play(self, turns):
        self.turns = [Turn(turn) if isinstance(turn, str) else turn for turn in turns]
        self.requests = []

    def answer(self, body):
        """The next turn, and a number that no other reply has."""
        self._replies += 1
        request = json.dumps(body, ensure_ascii=False)
        if self.is_side_request(body, request):
            return Turn(f"<summary>{SUMMARY}</summary>"), self._replies
        self.requests.append(request)
        turn = self.turns.pop(0) if self.turns else Turn("The script has ended.")
        return turn, self._replies


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if endpoint not in _ENDPOINTS:
            self.send_error(404)
            return
        content = _ENDPOINTS[endpoint](*self.server.model.answer(body)).encode()
        self.send_response(200)
        is_json = content.startswith(b"{")
        self.send_header("Content-Type", "application/json" if is_json else "text/event-stream")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _event(kind, **fields):
    return f"event: {kind}\n{_data({'type': kind, **fields})}"


def _data(fields):
    return f"data: {json.dumps(fields)}\n\n"


def _anthropic(turn, number):
    usage = {"input_tokens": turn.input_tokens, "output_tokens": OUTPUT_TOKENS}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "scripted"}
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": turn.text}
    if turn.tool:
        block = {"type": "tool_use", "id": f"t{number}", "name": turn.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
    reason = "tool_use" if turn.tool else "end_turn"
    return (
        _event("message_start", message=message | {"content": [], "usage": usage})
        + _event("content_block_start", index=0, content_block=block)
        + _event("content_block_delta", index=0, delta=delta)
        + _event("content_block_stop", index=0)
        + _event("message_delta", delta={"stop_reason": reason}, usage=usage)
        + _event("message_stop")
    )


def _openai_responses(turn, number):
    item = {"id": f"i{number}", "status": "completed"}
    call = {"call_id": f"t{number}", "name": turn.tool}
    if turn.namespace:
        call["namespace"] = turn.namespace
    if not turn.tool:
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        item |= {"type": "message", "role": "assistant", "content": content}
    elif isinstance(turn.arguments, str):
        item |= {"type": "custom_tool_call", **call, "input": turn.arguments}
    else:
        item |= {"type": "function_call", **call, "arguments": json.dumps(turn.arguments)}
    usage = {
        "input_tokens": turn.input_tokens,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": turn.input_tokens + OUTPUT_TOKENS,
    }
    response = {"id": f"r{number}", "status": "completed", "output": [item], "usage": usage}
    return (
        _event("response.created", response={"id": response["id"]})
        + _event("response.output_item.done", output_index=0, item=item)
        + _event("response.completed", response=response)
    )


def _openai_chat(turn, number):
    delta = {"role": "assistant", "content": turn.text}
    if turn.tool:
        function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
        call = {"index": 0, "id": f"t{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if turn.tool else "stop"}
    usage = {
        "prompt_tokens": turn.input_tokens,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": turn.input_tokens + OUTPUT_TOKENS,
    }
    chunk = {"id": f"c{number}", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    return _data(chunk | {"choices": [choice], "usage": usage}) + "data: [DONE]\n\n"


def _gemini(turn):
    part = {"text": turn.text}
    if turn.tool:
        part = {"functionCall": {"name": turn.tool, "args": turn.arguments}}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": turn.input_tokens,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": turn.input_tokens + OUTPUT_TOKENS,
        },
    }


_ENDPOINTS = {
    "messages": _anthropic,
    "responses": _openai_responses,
    "completions": _openai_chat,
    "generateContent": lambda turn, _: json.dumps(_gemini(turn)),
    "streamGenerateContent": lambda turn, _: _data(_gemini(turn)),
}
