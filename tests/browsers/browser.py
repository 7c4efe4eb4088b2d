"""A browser under Selenium. Its calls block, so they run beside the loop that the server is on."""

import asyncio
import functools
import os
from pathlib import Path

from selenium.common import exceptions
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 45
_REDRAWN = (
    exceptions.StaleElementReferenceException,
    exceptions.ElementNotInteractableException,
    exceptions.ElementClickInterceptedException,
)
_COLUMNS = """return [..."12345678"].map((pile) => [...document
    .querySelectorAll(`#table [data-pile="${pile}"] .card`)].map((c) => c.dataset.card))"""
_NAMED = """const [selector, name] = arguments;
    return [...document.querySelectorAll(selector)].find((element) =>
        element.checkVisibility() && !element.disabled
        && element.innerText.trim().startsWith(name))"""
_AFTER_A_FRAME = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
_NOTE_ERRORS = """window.errors = [];
    addEventListener("error", ({message}) => errors.push(message));
    addEventListener("unhandledrejection", ({reason}) => errors.push(`${reason}`));
    addEventListener("securitypolicyviolation", (event) => errors.push(event.violatedDirective))"""


def _in_a_thread(method):
    @functools.wraps(method)
    def call(*arguments, **options):
        return asyncio.to_thread(method, *arguments, **options)

    return call


class Browser:
    def __init__(self, name, driver):
        self.name = name
        self.driver = driver
        self._run = driver.execute_script

    def _until(self, condition, what):
        wait = WebDriverWait(self.driver, PATIENCE, 0.05, _REDRAWN)
        try:
            return wait.until(lambda _: condition())
        except exceptions.TimeoutException:
            raise AssertionError(f"No {what} in:\n{self._text()}") from None

    def _text(self):
        return self._run("return document.body.innerText").casefold()

    def _grip(self, pile, count=1):
        """A point on the visible strip of the card that is `count` from a pile's end."""
        cards = self.driver.find_elements(By.CSS_SELECTOR, f'#table [data-pile="{pile}"] .card')
        box = cards[-count].rect
        return round(box["x"] + box["width"] / 2), round(box["y"] + 7)

    @_in_a_thread
    def open(self, url):
        self.driver.get(url)
        self._run(_NOTE_ERRORS)

    @_in_a_thread
    def run(self, script):
        return self._run(script)

    @_in_a_thread
    def errors(self):
        """What scripts have thrown since the page loaded."""
        return self._run("return window.errors ?? []")

    @_in_a_thread
    def resize(self, width, height):
        """The page's own size. A window has a least width, which is more than a phone's."""
        frame = self._run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_size(width + frame[0], height + frame[1])

    @_in_a_thread
    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            # WebKit would otherwise hand over an earlier frame.
            self.driver.execute_async_script(_AFTER_A_FRAME)
            self.driver.save_screenshot(Path(folder) / f"{name}-{self.name}.png")

    @_in_a_thread
    def sees(self, text):
        self._until(lambda: text.casefold() in self._text(), repr(text))

    @_in_a_thread
    def stops_seeing(self, text):
        self._until(lambda: text.casefold() not in self._text(), f"end to {text!r}")

    @_in_a_thread
    def shows(self, columns):
        wanted = [list(column) for column in columns]
        self._until(lambda: self._run(_COLUMNS) == wanted, wanted)

    @_in_a_thread
    def press(self, name):
        def click():
            button = self._run(_NAMED, "button, summary", name)
            return button and button.click() is None

        self._until(click, f"button {name!r}")

    @_in_a_thread
    def fill(self, label, text):
        found = self._until(lambda: self._run(_NAMED, "label", label), f"field {label!r}")
        self._run("return arguments[0].control", found).send_keys(text)

    @_in_a_thread
    def type(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    @_in_a_thread
    def point(self, source, target=None, *, count=1):
        """Tap a pile's end, or drag it to another's."""
        actions = ActionChains(self.driver, duration=30).w3c_actions
        pointer = actions.pointer_action.move_to_location(*self._grip(source, count)).pointer_down()
        if target:
            x, y = self._grip(target)
            pointer.move_to_location(x, y + 30).move_to_location(x, y + 10)
        pointer.pointer_up()
        actions.perform()
