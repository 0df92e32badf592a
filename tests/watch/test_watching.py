"""The real command, with a real browser on its page."""

import os
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from bayesfig.build import lock
from browser import chromium, needs_chromium, opened, top_of
from helpers import ENVIRONMENT, jobs_in
from playwright.sync_api import expect
from projects import manifest, start, states
from waiting import WAITS, wait_for

pytestmark = pytest.mark.slow
expect.set_options(timeout=120_000)

LESSON = """\
figures:
  first: {kind: posterior, model: coin, size: [4, 6], caption: A coin.}
  second: {kind: posterior, model: coin, size: [4, 6], title: Old words, caption: A coin again.}
  third: {kind: posterior, model: coin, size: [4, 8], caption: A coin once more.}
"""


class Watch:
    def __init__(self, process, log):
        self.process = process
        self.address = process.stdout.readline().split()[-1]
        self._log = log
        self._read = 0

    def until(self, words="Up to date."):
        """Return what the terminal has shown since the last call, once that includes these words."""
        wait_for(lambda: words in self._log.read_text()[self._read :], 180)
        shown = self._log.read_text()[self._read :]
        self._read += len(shown)
        return shown

    def interrupt(self):
        """Press Ctrl-C, which must leave no process and no lock."""
        started = psutil.Process(self.process.pid).children(recursive=True)
        assert started
        os.killpg(self.process.pid, signal.SIGINT)
        assert self.process.wait(60) == 0
        assert "Traceback" not in self._log.read_text()
        wait_for(lambda: not any(map(is_running, started)), 5)
        lock.take().close()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def watching(folder):
    log = folder / "watch.log"  # It lies in the project, where it must not be taken for a save.
    options = {"env": ENVIRONMENT, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with log.open("w") as errors, subprocess.Popen(["bayesfig", "watch"], stderr=errors, **options) as process:
        try:
            yield Watch(process, log)
        finally:
            process.kill()


def save_by_renaming(path, old, new):
    text = path.read_text()
    assert old in text
    path.with_suffix(".new").write_text(text.replace(old, new))
    path.rename(path.with_suffix(".old"))
    path.with_suffix(".new").rename(path)


@needs_chromium
def test_the_open_gallery_follows_each_save_and_keeps_its_place(folder):
    start(folder.path).write("lessons/one.yaml", LESSON.replace("size: [4, 8]", "sise: [4, 8]"))
    folder.edit("data:\n", "include: lessons/one.yaml\ndata:\n")
    lesson = folder / "lessons/one.yaml"
    with watching(folder) as watch, chromium() as browser, opened(browser, watch.address) as page:
        mistakes = page.locator("#mistakes")
        expect(mistakes).to_contain_text("lessons/one.yaml, line 4")
        save_by_renaming(lesson, "sise", "size")
        watch.until()
        expect(page.locator("#figures-second")).to_have_attribute("data-state", "current")
        expect(mistakes).to_be_hidden()

        page.fill("#search", "coin")
        page.click("#figures-second summary")
        page.locator("#figures-second").evaluate("article => scrollTo(0, article.offsetTop + 40)")
        place = top_of(page, "#figures-second")
        picture = page.locator("#figures-second img")
        old = picture.get_attribute("src")

        def assert_place_is_kept():
            assert top_of(page, "#figures-second") == pytest.approx(place, abs=1)
            assert page.input_value("#search") == "coin"
            assert page.locator("#tables-t").is_hidden()
            assert page.locator("#figures-second pre").is_visible()

        save_by_renaming(lesson, "Old words", "New words")
        assert jobs_in(watch.until()) == {("figure", "second")}
        expect(picture).not_to_have_attribute("src", old)
        expect(page.locator("#figures-second h3")).to_contain_text("New words")
        picture.evaluate("image => image.decode()")
        assert_place_is_kept()

        save_by_renaming(lesson, "figures:\n", "figures:\n  above: {kind: diagram, model: coin}\n")
        assert jobs_in(watch.until()) == {("figure", "above")}
        expect(page.locator("#figures-above")).to_have_attribute("data-state", "current")
        assert_place_is_kept()

        folder.write("d.csv", "heads\n1\n1\n1\n")
        expect(page.locator("#figures-f")).to_contain_text("The mean is 0.800.")
        assert ("fit", "own") not in jobs_in(watch.until())

        folder.write("helper.py", "\nRATE = 1 / 0\n")
        expect(mistakes).to_contain_text("helper.py, line 2: ZeroDivisionError")
        folder.write("helper.py", "RATE = 2\n")
        assert ("table", "t") in jobs_in(watch.until())
        expect(mistakes).to_be_hidden()
        assert_place_is_kept()

        watch.interrupt()
        expect(page.locator("#activity")).to_contain_text("has stopped")
    assert not states(folder)
    assert "Nothing to be done" in folder.run()
    folder.run("--report", "report.zip")


def test_saves_during_a_build_and_builds_beside_it(folder):
    start(folder.path).write("look.mplstyle", "lines.linewidth: 1\n").write("slow.py", WAITS)
    folder.edit("formats: [svg]", "formats: [svg], theme: {style_file: look.mplstyle}")
    folder.run()
    with watching(folder) as watch:
        assert not jobs_in(watch.until())

        # Snakemake remembers other inputs for this table and for the gallery.
        folder.edit("summary, model: own}", "summary, model: coin}\n  u: {kind: summary, model: own}")
        assert jobs_in(watch.until()) == {("table", "t"), ("table", "u")}
        assert "Nothing to be done" in folder.run()

        drawn = (folder / "results/figures/f.svg").read_bytes()
        with lock.take():
            folder.write("look.mplstyle", "axes.linewidth: 3\n")
            with pytest.raises(AssertionError):
                wait_for(lambda: states(folder), 1.5)
        assert ("figure", "f") in jobs_in(watch.until())
        assert (folder / "results/figures/f.svg").read_bytes() != drawn

        # A save ends the job that it makes pointless, which would otherwise take minutes.
        folder.edit("own.py", "slow.py")
        wait_for((folder / "pid").exists)
        worker = psutil.Process(int((folder / "pid").read_text()))
        folder.edit("slow.py", "own.py")
        wait_for(lambda: not is_running(worker), 60)
        assert "Failed" not in watch.until()
        assert not states(folder)

        (folder / "pid").unlink()
        folder.edit("own.py", "slow.py")
        wait_for((folder / "pid").exists)
        watch.interrupt()
    assert states(folder).keys() == {"models-own", "tables-u"}
    assert "tables/u.csv" not in manifest(folder)
