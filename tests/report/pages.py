"""Ways to read a page without a browser."""

import base64
import html
import json
import re

import numpy as np

RECKLESS = {"leverage": 2000, "stop_out": 0, "loss_cut": 0}  # Nothing saves such an account.


def prose(page):
    """What a reader sees without the scripts."""
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def data_of(page, element):
    return json.loads(re.search(rf'id="{element}"[^>]*>\s*<script[^>]*>(.*?)</script>', page)[1])


def numbers(packed):
    return np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])


def lines_named(page, name):
    timeline = data_of(page, "timeline")
    traces = [trace for trace in timeline["data"] if trace.get("name") == name]
    return [numbers(timeline["arrays"][trace["y"]]) for trace in traces]


def listed(page, element):
    """A listing's texts, by heading."""
    head = re.search(rf'id="{element}".*?<thead>(.*?)</thead>', page, re.DOTALL)[1]
    headings = re.findall("<button>(.*?)</button>", head)
    return dict(zip(headings, (texts for texts, _ in data_of(page, element)), strict=True))


def chart_in(page, section):
    figure = re.search(rf'<section class="{section}">.*?<script[^>]*>(.*?)</script>', page, re.S)
    return json.loads(figure[1])
