"""The page in headless Chromium. No page may log anything, or ask for anything but itself."""

import atexit
import functools
import sys

import tap
from browser import CHROMIUM, Browser
from runs import DEADLOCK, HOSTILE, HOSTILE_PATH, HOSTILE_SCRIPT, JULIA, LESSONS, LONG_RUN
from runs import ROOT, RunTest

STEP_THROUGH = """Array.from({length: Number(position.max) + 1}, () => {
    const text = document.getElementById("sentence").textContent;
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
    return text;
})"""


@functools.cache
def shared_browser():
    browser = Browser()
    atexit.register(browser.close)
    return browser


class Page(RunTest):
    def open(self, status, command, *arguments, **screen):
        self.stillpoint(status, command, "--html=page.html", *arguments)
        self.page = shared_browser()
        self.page.open(self.folder / "page.html", **screen)
        self.assertEqual(
            self.page.evaluate("document.body.dataset.ready"), "true", self.page.problems
        )

    def tearDown(self):
        if hasattr(self, "page"):
            self.page.evaluate("0")
            self.assertEqual(self.page.problems, [])
            self.assertEqual(self.page.requests, [(self.folder / "page.html").as_uri()])

    def story(self):
        """Steps through the whole run by keyboard."""
        self.page.press("Home")
        sentences = self.page.evaluate(STEP_THROUGH)
        self.assertEqual(self.page.text("#count"), f"{len(sentences)} of {len(sentences)}")
        self.assertNotRegex("\n".join(sentences), r"undefined|null|NaN|\n\n")
        return "\n".join(sentences)

    def test_a_deadlock_shows_its_cycle_its_story_and_its_fix(self):
        self.open(3, "run", *DEADLOCK)
        self.assertEqual(self.page.text("#verdict"), "deadlock")
        self.assertEqual(self.page.texts(".node.cycle b"), ["task 1", "task 2"])
        self.assertEqual(len(self.page.texts(".edge.cycle")), 2)
        self.assertIn("cuMemAlloc_v2", self.page.text(".line:has(.advice)"))
        story = self.story()
        for sentence in (
            "cuOccupancyMaxPotentialBlockSize calls back, and task 2 runs script code, while it",
            "Inside cuMemAlloc_v2, task 1 waits for rwlock 1, which task 2 holds",
            "Task 2 asks the world to stop, while it holds rwlock 1. It must wait for task 1",
            "Fix: tag cuMemAlloc_v2",
        ):
            self.assertIn(sentence, story)
        # The steps alone arrive at the cycle that the diagnosis proved, and only at their end.
        self.page.press("ArrowLeft")
        self.assertEqual(self.page.texts(".node.cycle b"), ["task 1", "task 2"])
        self.page.press("ArrowLeft")
        self.assertEqual(self.page.texts(".node.cycle"), [])

    def test_the_assertion_shows_its_thread_and_line(self):
        self.open(4, "run", LESSONS / "assertion.jl")
        self.assertIn("libmissing.get_property", self.page.text(".line.current"))
        self.assertEqual(self.page.texts(".node.cycle b"), ["task 1"])
        self.assertRegex(self.story(), r"(?s)enters a manual safe region.*breaks the protocol")

    def test_a_clean_run_shows_its_collection_and_output(self):
        self.open(0, "run", LESSONS / "stop_the_world.jl")
        story = self.story()
        self.assertRegex(story, r"(?s)The world has stopped.*ends the full collection")
        self.assertIn("Task 1 prints “the treasure of Ada is safe”", story)
        self.assertEqual(story.count("reaches a safepoint and parks"), 2)
        self.assertEqual(self.page.texts(".cycle"), [])
        self.assertIn("1 collection", self.page.text("#statistics"))
        self.page.press("[")
        self.assertIn("asks the world to stop", self.page.text("#sentence"))

    def test_check_explore_and_replay_have_pages(self):
        script = LESSONS / "finding_faults.jl"
        for status, *command in (
            (6, "check", script),
            (3, "explore", "--save=saved", script),
            (3, "replay", "saved"),
        ):
            self.open(status, *command)
            self.assertEqual(len(self.page.texts(".node.cycle")), 2)
            self.assertIn("pthread_mutex_lock", self.page.text(".line:has(.advice)"))
            self.assertIn("Fix: tag pthread_mutex_lock", self.story())
            self.tearDown()

    def test_watch_has_a_page(self):
        if not JULIA:
            self.skipTest("there is no julia in $JULIA or PATH")
        self.open(
            3,
            "watch",
            "--timeout=60",
            "--",
            JULIA,
            "-t4",
            ROOT / "tests/scenarios/a_mutex_broken.jl",
        )
        self.assertEqual(len(self.page.texts(".node.cycle")), 2)
        self.assertIn("nat_post_then_lock_unlock", self.page.text(".line:has(.advice)"))
        self.assertIn("asks the world to stop", self.story())

    def test_runs_with_little_to_show_have_pages(self):
        self.open(2, "run", "-e", "x = (")
        self.assertEqual(self.page.text("#verdict"), "refused")
        self.tearDown()
        self.open(2, "replay", self.save("bad.schedule", "{}"))
        self.tearDown()
        self.open(1, "run", "-e", 'error("it broke")')
        self.assertIn("it broke", self.page.text("#output"))
        self.assertEqual(self.page.texts(".line"), ['error("it broke")'])

    def test_zoom_hover_click_and_theme(self):
        self.open(4, "run", LESSONS / "assertion.jl", scheme="dark")
        box = self.page.evaluate(
            "document.getElementById('chart').getBoundingClientRect().toJSON()"
        )
        x, y = box["x"] + 100, box["y"] + 42
        self.page.point(x, y)
        self.assertRegex(self.page.text("#tooltip:not([hidden])"), r"^unsafe\n[\d.]+ .?s")
        self.page.press("+")
        self.page.point(x + 1, y)
        self.assertRegex(self.page.text("#tooltip:not([hidden])"), r"^GC-safe\n")
        self.page.press("0")
        self.page.click(x, y)
        self.assertRegex(self.page.text("#count"), "^1 of")
        paper = "getComputedStyle(document.body).backgroundColor"
        self.assertEqual(self.page.evaluate(paper), "rgb(20, 23, 27)")
        self.page.evaluate("document.getElementById('theme').click()")
        self.assertEqual(self.page.evaluate(paper), "rgb(255, 255, 255)")

    def test_a_phone_needs_no_sideways_scrolling(self):
        self.open(3, "run", *DEADLOCK, width=360, height=740)
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)

    def test_hostile_text_stays_text(self):
        self.save(HOSTILE_PATH, "\ufeff" + HOSTILE_SCRIPT.replace("\n", "\r\n"))
        self.open(4, "run", HOSTILE_PATH)
        self.assertEqual(self.page.evaluate("document.scripts.length"), 2)
        self.assertEqual(self.page.text("#script"), HOSTILE_PATH)
        self.assertEqual(self.page.texts(".line")[:2], HOSTILE_SCRIPT.splitlines()[:2])
        self.assertIn(HOSTILE, self.page.text("#output"))
        self.assertIn(HOSTILE_PATH, self.page.text("#diagnosis"))
        self.assertIn(HOSTILE, self.story())

    def test_a_million_events_open_and_keep_the_stuck_threads(self):
        self.open(3, "run", self.save("long.jl", LONG_RUN))
        self.assertRegex(self.page.text("#count"), r"of 1,04\d,\d{3}$")
        self.assertIn("were dropped", self.page.text("#notes"))
        self.assertEqual(self.page.texts(".node b"), ["task 1", "task 2"])
        for key in "0t[":
            self.page.press(key)
        self.assertIn("asks the world to stop", self.page.text("#sentence"))


if __name__ == "__main__":
    if not CHROMIUM:
        print("1..0 # SKIP there is no chromium in $CHROMIUM or PATH")
        sys.exit(77)
    tap.main()
