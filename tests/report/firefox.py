"""Firefox as Debian builds it, which Playwright cannot drive, through WebDriver BiDi."""

import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

_PATIENCE = 60  # Seconds.


class Tab:
    """`faults` gathers the errors that its pages log."""

    def __init__(self, socket):
        self.socket, self.sent, self.faults, self.context = socket, 0, [], None

    def command(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(_PATIENCE))).get("id") != self.sent:
            if message["params"].get("level") == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.command("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def back(self):
        self.command("browsingContext.traverseHistory", context=self.context, delta=-1)

    def evaluate(self, expression):
        """Once the page has loaded."""
        loaded = "new Promise(go => document.readyState == 'complete' ? go() : (onload = go))"
        answer = self.command(
            "script.evaluate",
            expression=f"{loaded}.then(() => JSON.stringify({expression}))",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"].get("value", "null"))

    def click(self, selector):
        element = f"document.querySelector({selector!r})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.evaluate(f"{element}.getBoundingClientRect()")
        spot = {"x": int(box["x"] + 5), "y": int(box["y"] + box["height"] / 2)}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {
            "type": "pointer",
            "id": "mouse",
            "actions": [spot | {"type": "pointerMove"}, *press],
        }
        self.command("input.performActions", context=self.context, actions=[mouse])


@contextmanager
def firefox_tab(program, profile):
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{address[0]}/session", proxy=None) as socket:
                tab = Tab(socket)
                tab.command("session.new", capabilities={})
                tab.command("session.subscribe", events=["log.entryAdded"])
                tab.context = tab.command("browsingContext.create", type="tab")["context"]
                yield tab
        finally:
            process.terminate()
