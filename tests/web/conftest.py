"""A visitor who fills in and sends the forms that the pages really hold."""

import io
import re
from html.parser import HTMLParser
from urllib.parse import urljoin

import pytest
from werkzeug.datastructures import MultiDict

from evidence.web.app import create_app
from evidence.web.settings import Settings


class Document(HTMLParser):
    """What a browser makes of a response: its text, links, tables and the last form's controls."""

    def __init__(self, response):
        super().__init__()
        self.status, self.url, self.html = response.status_code, response.request.url, response.text
        self.tags, self.links, self.rows, self.images, self.invalid = set(), [], [], [], set()
        self.controls, self.buttons, self.action = [], [], None
        self._words, self._open = [], []
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.add(tag)
        self._words.append("" if tag in ("a", "b") else " ")
        if "aria-invalid" in given:
            self.invalid.add(given["name"])
        if tag == "form":
            self.controls, self.buttons, self.action = [], [], given.get("action", "")
        elif tag == "img":
            self.images.append(given["src"])
        elif tag == "tr":
            self.rows.append([])
        elif tag == "option" and "selected" in given:
            self.controls[-1][1] = given["value"]
        elif tag == "input" and given.get("type") in ("checkbox", "radio"):
            value = given.get("value", "on") if "checked" in given else None
            self.controls.append([given["name"], value])
        elif tag in ("input", "select", "textarea"):
            self.controls.append([given["name"], given.get("value", "")])
        if tag in ("a", "button", "td", "textarea"):
            self._open.append((tag, given, len(self._words)))

    def handle_data(self, data):
        self._words.append(data)

    def handle_endtag(self, tag):
        if self._open and self._open[-1][0] == tag:
            _, given, start = self._open.pop()
            text = "".join(self._words[start:])
            if tag == "a":
                self.links.append((text, given["href"]))
            elif tag == "button":
                self.buttons.append((text, given.get("name"), given.get("value")))
            elif tag == "td":
                self.rows[-1].append(text)
            else:
                self.controls[-1][1] = text

    def value(self, name):
        return next(value for key, value in self.controls if key == name)

    def column(self, at):
        return [row[at] for row in self.rows if row]


class Visitor:
    def __init__(self, **settings):
        self.client = create_app(Settings(**settings)).test_client()

    def open(self, address):
        self.page = Document(self.client.get(address, follow_redirects=True))
        return self.page

    def follow(self, text):
        return self.open(next(href for words, href in self.page.links if words == text))

    def enter(self, **typed):
        """Enter in a field presses the form's first button."""
        return self.press(self.page.buttons[0][0], **typed)

    def press(self, button, **typed):
        """Type into the controls of these names (a list where they repeat), and press a button."""
        controls = [list(control) for control in self.page.controls]
        for name, values in typed.items():
            named = [control for control in controls if control[0] == name]
            assert named, f"The page has no control {name}"
            for control, value in zip(named, values if isinstance(values, list) else [values]):  # noqa: B905
                control[1] = value
        [pressed] = [(name, value) for text, name, value in self.page.buttons if text == button]
        data = MultiDict()
        for name, value in [*controls, pressed]:
            if isinstance(value, tuple):
                data.add(name, (io.BytesIO(value[1]), value[0]))
            elif name and value is not None:
                data.add(name, re.sub(r"\r?\n", "\r\n", str(value)))
        address = urljoin(self.page.url, self.page.action).partition("#")[0]
        headers = {"Sec-Fetch-Site": "same-origin"}
        self.page = Document(
            self.client.post(address, data=data, headers=headers, follow_redirects=True)
        )
        return self.page


@pytest.fixture
def serve():
    """Start pages with any settings on the test's own ledger, and visit them."""
    return Visitor


@pytest.fixture
def visitor(sample):
    return Visitor()


@pytest.fixture
def newcomer(ledger):
    """A visitor to an empty ledger."""
    ledger.init()
    return Visitor()
