"""Headless Chromium, for the tests of the marking page."""

import os
import shutil
import time

DRIVER, CHROMIUM = shutil.which("chromedriver"), shutil.which("chromium")
FLAGS = [
    "headless",
    "disable-gpu",
    "disable-dev-shm-usage",
    "no-proxy-server",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
    "disable-sync",
    "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def chromium():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # Chromium's own sandbox cannot start as root, which is how containers run the tests.
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS + ["no-sandbox"] * as_root:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(DRIVER))


def wait_for(browser, script, seconds=60):
    deadline = time.monotonic() + seconds
    while not browser.execute_script(f"return {script}"):
        assert time.monotonic() < deadline, script
        time.sleep(0.02)


def press(browser, *keys):
    """Send the keys as fast as they will go, and wait until the page has acted on them all."""
    from selenium.webdriver import ActionChains

    ActionChains(browser, duration=0).send_keys(*keys).perform()
    wait_for(browser, "document.body.ariaBusy === 'false'")


def visit(browser, address):
    browser.get(address)
    wait_for(browser, "document.body.ariaBusy === 'false'")


def text(browser, selector):
    """What the first such element shows or holds, or None."""
    script = "const e = document.querySelector(arguments[0]); return e && (e.value ?? e.innerText)"
    return browser.execute_script(script, selector)


def resize(browser, width, height, scheme="light"):
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
